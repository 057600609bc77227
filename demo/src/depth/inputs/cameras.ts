// A stereo webcam, which gives both views in one picture, or two ordinary ones.

import { VisitorError } from '../../page/explain.js';
import { type Source, startVideo } from './source.js';

const IN_USE = 'The camera did not start. Another program may be using it.';

const REFUSALS: Readonly<Record<string, string>> = {
  NotAllowedError: "The camera is blocked. Allow it in the browser's settings for this page, and try again.",
  NotFoundError: 'No camera was found. Plug one in, and try again.',
  OverconstrainedError: 'That camera is no longer there. Choose another.',
};

export interface CameraChoice {
  /** One or two. An empty one stands for the browser's default. */
  readonly ids: readonly string[];
  /** Stereo webcams give both views only in some of their modes. */
  readonly width: number;
  readonly height: number;
}

export async function listCameras(): Promise<MediaDeviceInfo[]> {
  return (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === 'videoinput');
}

function streamOf(id: string, { width, height }: CameraChoice): Promise<MediaStream> {
  // A browser that crops to the size asked for would cut into both views.
  const video = { width, height, resizeMode: 'none', ...(id && { deviceId: { exact: id } }) };
  return navigator.mediaDevices.getUserMedia({ video }).catch(({ name }: DOMException) => {
    throw new VisitorError(REFUSALS[name] ?? IN_USE);
  });
}

export async function openCameras(choice: CameraChoice): Promise<Source> {
  if (!isSecureContext) throw new VisitorError('Browsers give the camera only to pages on HTTPS or localhost.');
  const tracks: MediaStreamTrack[] = [];
  const pictures: HTMLVideoElement[] = [];
  const close = (): void => {
    for (const track of tracks) track.stop();
  };
  try {
    for (const id of choice.ids) {
      const srcObject = await streamOf(id, choice);
      tracks.push(...srcObject.getTracks());
      const video = await startVideo({ srcObject });
      if (!video) throw new VisitorError(IN_USE);
      pictures.push(video);
    }
  } catch (error) {
    close();
    throw error;
  }
  return { name: pictures.length > 1 ? 'two cameras' : 'the camera', pictures, close };
}
