// What to read, and the arguments that tell ffmpeg so.

import { fileArgument } from './ffmpeg.js';
import { PIXEL_FORMATS } from './pixel-formats.js';

/** ffmpeg's ways to reach a camera: on Linux, macOS and Windows, and its own test sources. */
export type CameraDriver = 'v4l2' | 'avfoundation' | 'dshow' | 'lavfi';

export const CAMERA_DRIVERS: readonly CameraDriver[] = ['v4l2', 'avfoundation', 'dshow', 'lavfi'];

/** What to ask of a camera. Whatever is left out stays as the camera has it. */
export interface CameraOptions {
  /** By default, this system's. */
  readonly driver?: CameraDriver;
  readonly width?: number;
  readonly height?: number;
  /** Frames a second. */
  readonly rate?: number;
  /** Under ffmpeg's name, such as `mjpeg` or `yuyv422`. */
  readonly format?: string;
}

export interface VideoInput {
  /** A file's path, or a camera's name. */
  readonly name: string;
  readonly camera?: CameraOptions & { readonly driver: CameraDriver };
}

const COMPRESSED = ['mjpeg', 'h264', 'hevc'];

export function decodingArguments({ name, camera }: VideoInput): string[] {
  const source = camera ? cameraArguments(name, camera) : ['-i', fileArgument(name)];
  // A layout in the list passes untouched, and any other becomes the nearest of them.
  const filters = `format=${Object.keys(PIXEL_FORMATS).join('|')},showinfo=checksum=0`;
  return [
    // A playlist may name other files, but no address.
    ...['-protocol_whitelist', 'file', '-fflags', '+discardcorrupt', ...source],
    // The capital V leaves out cover art. `passthrough` neither repeats nor drops a frame to keep a steady rate.
    ...['-map', '0:V:0', '-vf', filters, '-fps_mode', 'passthrough'],
    ...['-f', 'rawvideo', '-flush_packets', '1', 'pipe:1'],
  ];
}

function cameraArguments(name: string, { driver, width, height, rate, format }: CameraOptions): string[] {
  // A test source has no clock of its own.
  if (driver === 'lavfi') return ['-re', '-f', driver, '-i', name];
  const isCompressed = driver === 'dshow' && COMPRESSED.includes(format ?? '');
  const formatFlag = driver === 'v4l2' ? '-input_format' : isCompressed ? '-vcodec' : '-pixel_format';
  const settings = Object.entries({
    '-f': driver,
    '-video_size': width && `${width}x${height}`,
    '-framerate': rate,
    [formatFlag]: format,
    '-i': driver === 'dshow' ? `video=${name}` : name,
  });
  return settings.flatMap(([flag, value]) => (value === undefined ? [] : [flag, String(value)]));
}
