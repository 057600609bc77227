// Where the two views come from: pictures, a film or cameras.

import { VisitorError } from '../../page/explain.js';
import { decode, type Picture } from '../../page/pictures.js';
import { namesOf, type Size } from '../../page/words.js';

export interface Source {
  /** For messages. */
  readonly name: string;
  /** One that holds both views, or the left and the right. */
  readonly pictures: readonly Picture[];
  /** Those of still pictures. */
  readonly files?: readonly File[];
  close(): void;
}

const FIRST_FRAME_MS = 500;

export function sizeOf(picture: Picture): Size {
  return picture instanceof ImageBitmap ? picture : { width: picture.videoWidth, height: picture.videoHeight };
}

export function videosOf({ pictures }: Source): HTMLVideoElement[] {
  return pictures.filter((picture) => picture instanceof HTMLVideoElement);
}

export async function openStills(files: readonly File[]): Promise<Source> {
  const pictures = await Promise.all(files.map(decode));
  const close = (): void => {
    for (const picture of pictures) picture.close();
  };
  return { name: namesOf(files), pictures, files, close };
}

/** Resolves at the first frame, and gives undefined if there is none. */
export async function startVideo(
  media: { src: string } | { srcObject: MediaStream },
): Promise<HTMLVideoElement | undefined> {
  const video = document.createElement('video');
  await new Promise((resolve) => {
    const behaviour = { muted: true, loop: true, playsInline: true, controls: true };
    Object.assign(video, { ...behaviour, onloadeddata: resolve, onerror: resolve, ...media });
  });
  if (video.error || video.videoWidth === 0) return undefined;
  // A browser that is saving power may refuse, and leaves that to the visitor.
  await video.play().catch(() => undefined);
  // Until a frame has been presented, it may be copied as black.
  await new Promise((resolve) => {
    video.requestVideoFrameCallback(resolve);
    setTimeout(resolve, FIRST_FRAME_MS);
  });
  return video;
}

export async function openFilm(file: File): Promise<Source> {
  const src = URL.createObjectURL(file);
  const video = await startVideo({ src });
  const close = (): void => {
    video?.pause();
    URL.revokeObjectURL(src);
  };
  if (video) return { name: namesOf([file]), pictures: [video], close };
  close();
  throw new VisitorError(`This browser cannot play ${namesOf([file])}. Convert it to WebM, or to MP4 with H.264.`);
}
