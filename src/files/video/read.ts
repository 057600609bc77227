// Films and cameras as a series of images.

import { on } from 'node:events';
import { stat } from 'node:fs/promises';
import { Worker } from 'node:worker_threads';
import { abortable } from '../../devices/abort.js';
import { Checks } from '../../image/checks.js';
import type { Image } from '../../image/image.js';
import { type FrameOptions, fromFrame } from '../../ops/frames/from-frame.js';
import { attempt, checkPath, type FilePath } from '../paths.js';
import { CAMERA_DRIVERS, type CameraDriver, type CameraOptions, type VideoInput } from './input.js';
import type { Reply, Request } from './thread.js';
import threadSource from './thread-source.js';

/** Options of `readVideo`. */
export interface VideoOptions {
  /** As in `fromFrame`. By default colour is RGB, and grey stays grey. */
  readonly to?: FrameOptions['to'];
  /** Makes the source a camera's name. A device such as `/dev/video0` is a camera without it. */
  readonly camera?: CameraOptions;
  readonly signal?: AbortSignal;
}

/** One frame of a film or a camera. */
export interface VideoFrameImage {
  /** u8, or u16 where the source has more than 8 bits. It stays valid after later frames have been read. */
  readonly image: Image<'u8' | 'u16'>;
  /** Counts from 0. A camera's skips the frames that were dropped. */
  readonly index: number;
  /** Since the first frame. */
  readonly seconds: number;
  /** The frames a second that the source claims, if it does. */
  readonly rate?: number;
}

/** Frames of a file that are decoded before they are asked for. */
const FRAMES_AHEAD = 3;

const SYSTEM_DRIVERS: Record<string, CameraDriver> = { darwin: 'avfoundation', win32: 'dshow' };

/**
 * The frames of a film or a camera, decoded by the ffmpeg on the `PATH`. A file gives every frame, as fast as they are
 * taken, and a camera gives its newest. Leaving the loop ends ffmpeg.
 */
export function readVideo(source: FilePath, options?: VideoOptions): AsyncGenerator<VideoFrameImage, void> {
  const check = new Checks('readVideo');
  const name = checkPath(check, 'source', source, "a file path or a camera's name");
  const { to, camera, signal } = check.options(options, ['to', 'camera', 'signal']);
  if (to !== undefined) check.choice('to', to, ['rgb', 'rgba', 'gray']);
  if (signal !== undefined && !(signal instanceof AbortSignal)) throw check.invalid('signal', 'an AbortSignal', signal);
  if (camera !== undefined) checkCamera(check, camera);
  return readFrames(check, name, { to, camera, signal });
}

function checkCamera(check: Checks, camera: CameraOptions): void {
  const known = ['driver', 'width', 'height', 'rate', 'format'] as const;
  const { driver, width, height, rate, format } = check.options(camera, known, 'camera');
  if (driver !== undefined) check.choice('camera.driver', driver, CAMERA_DRIVERS);
  if (width !== undefined || height !== undefined) {
    check.length('camera.width', width);
    check.length('camera.height', height);
  }
  if (rate !== undefined) check.positive('camera.rate', rate);
  if (format !== undefined && !(typeof format === 'string' && /^\w+$/.test(format))) {
    throw check.invalid('camera.format', "one of ffmpeg's names, such as 'mjpeg'", format);
  }
  if (driver === 'lavfi' && (width ?? rate ?? format) !== undefined) {
    throw check.error('INVALID_ARGUMENT', "a test source's settings go in its name, as in testsrc=size=640x240");
  }
}

async function findInput(name: string, camera: CameraOptions | undefined): Promise<VideoInput> {
  if (!camera) {
    const stats = await stat(name);
    if (stats.isDirectory()) throw new Error('it is a folder');
    if (stats.isFile() && stats.size === 0) throw new Error('it is empty');
    if (!stats.isCharacterDevice()) return { name };
  }
  return { name, camera: { ...camera, driver: camera?.driver ?? SYSTEM_DRIVERS[process.platform] ?? 'v4l2' } };
}

async function* readFrames(
  check: Checks,
  name: string,
  { to, camera, signal }: VideoOptions,
): AsyncGenerator<VideoFrameImage, void> {
  const input = await attempt(check, `read '${name}'`, () => findInput(name, camera));
  signal?.throwIfAborted();
  const thread = new Worker(threadSource, { eval: true, workerData: input, execArgv: [] });
  const exited = new Promise((resolve) => thread.once('exit', resolve));
  const replies = on(thread, 'message');
  const ask = (request: Request): void => thread.postMessage(request);
  const stop = (): void => ask('stop');
  signal?.addEventListener('abort', stop);
  try {
    for (let ahead = 0; !input.camera && ahead < FRAMES_AHEAD; ahead++) ask('next');
    for (let place = ''; ; ) {
      ask('next');
      // Only a wait keeps the program running, so one that drops the iterator can still end.
      thread.ref();
      const [{ frame, error }]: Reply[] = (await abortable(replies.next(), signal)).value;
      thread.unref();
      if (error) throw check.error('BAD_FILE', `cannot read '${name}'${place}: ${error}`);
      if (!frame) return;
      const { bytes, description, index, seconds, rate } = frame;
      place = ` past frame ${index}`;
      yield { image: fromFrame(bytes, { ...description, to, borrow: true }), index, seconds, rate };
    }
  } finally {
    signal?.removeEventListener('abort', stop);
    thread.ref();
    stop();
    await exited;
  }
}
