import { fromSource, type KeptImage, keep, toRgb } from 'foveal';
import { device } from './device.js';
import { VisitorError } from './explain.js';
import { namesOf } from './words.js';

export type Picture = ImageBitmap | HTMLVideoElement;

/** Systems give these no type, or none of an image. */
const UNTYPED_PICTURE = /\.(p[bgpf]m|tiff?|hei[cf]|dng|mpo|jps)$/i;

export function isPicture({ name, type }: File): boolean {
  return (type.startsWith('image/') && !type.includes('svg')) || UNTYPED_PICTURE.test(name);
}

export async function decode(file: File): Promise<ImageBitmap> {
  try {
    return await createImageBitmap(file);
  } catch {
    const cause = 'it is damaged, or of a kind that this browser does not read. PNG, JPEG and WebP work everywhere';
    throw new VisitorError(`${namesOf([file])} cannot be opened: ${cause}.`);
  }
}

export function firstPicture(files: readonly File[]): Promise<ImageBitmap> {
  const file = files.find(isPicture);
  if (!file) throw new VisitorError(`There is no picture in ${namesOf(files) || 'that folder'}.`);
  return decode(file);
}

export async function keepRgb(picture: Picture): Promise<KeptImage<'u8'>> {
  using rgba = await fromSource(picture, { device });
  return await keep(toRgb(rgba));
}
