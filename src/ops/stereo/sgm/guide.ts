// The left image in 8 bits, which is the scale of the matcher's idea of an edge.

import { type PixelFunction, pixelImage } from '../../../engine/index.js';
import { type Image, shapeOf } from '../../../image/image.js';
import { constant, max } from '../../../kernel/index.js';
import { max as largest } from '../../reduce/reductions.js';

const topBits: PixelFunction = {
  name: 'stereoMatch',
  reads: 'same',
  cost: 6,
  compute({ at, inputs: [image, peak] }) {
    const spareBits = max(constant(24, 'i32').sub(peak.at(at).to('i32').leadingZeros()), 0);
    return image.at(at).shr(spareBits).saturateTo('u8');
  },
};

/** Cameras put 10 to 16 bits in a u16, so each image's brightest grey says which eight are the top ones. */
export function eightBitsLike(gray: Image): (image: Image) => Image {
  if (gray.dtype === 'u8') return (image) => image;
  const peak = largest(gray);
  return (image) => pixelImage(topBits, { shape: { ...shapeOf(image), dtype: 'u8' }, inputs: [image, peak] });
}
