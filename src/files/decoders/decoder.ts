// What every format's decoder takes and gives.

import type { CodePoints } from '../../formats/code-points.js';
import { arrayOverBytes, bytesOfArray } from '../../image/dtype.js';
import { type Pixels, type Shape, shapeOf } from '../../image/image.js';
import type { ByteSource } from '../source.js';

/** An image's packed elements, as bytes that are aligned for its dtype. */
export interface Decoded {
  readonly shape: Shape;
  readonly bytes: Uint8Array;
  /** The value of full brightness, where the file says that it is not the dtype's own. */
  readonly white?: number;
  /** An ICC profile, or a colour space's numbers. */
  readonly profile?: Uint8Array | CodePoints;
}

/** Throws if the image is too large. It is called before anything of that size is allocated. */
export type Admit = (shape: Shape) => void;

export type Decoder = (source: ByteSource, admit: Admit) => Promise<Decoded>;

export function decodedOf(pixels: Pixels): Decoded {
  return { shape: shapeOf(pixels), bytes: bytesOfArray(pixels.data) };
}

export function pixelsOf({ shape, bytes }: Decoded): Pixels {
  return { ...shape, data: arrayOverBytes(shape.dtype, bytes) };
}
