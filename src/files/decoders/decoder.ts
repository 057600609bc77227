// What every format's decoder takes and gives.

import type { CodePoints } from '../../formats/code-points.js';
import { bytesOfArray, newArray } from '../../image/dtype.js';
import { elementCount, type Pixels, type Shape, shapeOf } from '../../image/image.js';
import type { ByteSource } from '../source.js';

/** An image's packed elements, as bytes. */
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
  const data = newArray(shape.dtype, elementCount(shape));
  bytesOfArray(data).set(bytes);
  return { ...shape, data };
}
