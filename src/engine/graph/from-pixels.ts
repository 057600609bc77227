import { Checks } from '../../image/checks.js';
import { bytesOf, bytesOfArray, type DType, type DTypeOf, dtypeOfArray, type PixelArray } from '../../image/dtype.js';
import { describeShape, type Image, type Shape } from '../../image/image.js';
import { ImageNode } from './node.js';

/** Options of `fromPixels`. */
export interface PixelLayout {
  readonly width: number;
  readonly height: number;
  /** 1 by default, as is `batch`. */
  readonly channels?: number;
  readonly batch?: number;
  /** Elements from one row to the next, where rows are padded. */
  readonly rowStride?: number;
  /** Skips the copy. Leave the array alone until the evaluations that use the image have settled. */
  readonly borrow?: boolean;
}

/**
 * An image of a copy of the array, whose type gives the dtype. Channels are interleaved. What `read` gave, or an image,
 * can serve as the layout: `fromPixels(pixels.data, pixels)`.
 */
export function fromPixels<A extends PixelArray>(data: A, layout: PixelLayout): Image<DTypeOf<A>> {
  const check = new Checks('fromPixels');
  const dtype = dtypeOfArray(data);
  if (!dtype) throw check.invalid('data', 'a typed array of 8-, 16- or 32-bit integers, or of floats', data);
  const options = check.options(layout, ['width', 'height', 'channels', 'batch', 'rowStride', 'borrow']);
  const shape = {
    dtype: dtype as DTypeOf<A>,
    width: check.length('width', options.width),
    height: check.length('height', options.height),
    channels: check.length('channels', options.channels ?? 1),
    batch: check.length('batch', options.batch ?? 1),
  };
  check.withinLimit(shape);
  const rowLength = shape.width * shape.channels;
  const rowStride = check.integer('rowStride', options.rowStride ?? rowLength, { min: rowLength });
  const needed = (shape.height * shape.batch - 1) * rowStride + rowLength;
  // Without a stride, spare elements mean a wrong size or channel count.
  const isStrided = options.rowStride !== undefined;
  if (isStrided ? data.length < needed : data.length !== needed) {
    const expected = `${isStrided ? 'at least ' : ''}${needed} elements long for a ${describeShape(shape)} image`;
    throw check.invalid('data', expected, data, 'SHAPE_MISMATCH');
  }
  const borrow = check.boolean('borrow', options.borrow ?? false);
  return hostImage(shape, bytesOfArray(data), { pitchBytes: rowStride * bytesOf(dtype), borrow });
}

/** An image of bytes whose length has been checked. Data that nothing else will touch can be borrowed. */
export function hostImage<T extends DType>(
  shape: Shape<T>,
  bytes: Uint8Array,
  { pitchBytes, borrow }: { pitchBytes?: number; borrow: boolean },
): Image<T> {
  const rows = shape.height * shape.batch;
  const rowBytes = shape.width * shape.channels * bytesOf(shape.dtype);
  const pitch = pitchBytes ?? rowBytes;
  const used = bytes.subarray(0, (rows - 1) * pitch + rowBytes);
  // Mostly padding is not worth uploading, even when it may be borrowed.
  if (pitch <= 2 * rowBytes)
    return new ImageNode(shape, { kind: 'host', bytes: borrow ? used : new Uint8Array(used), pitchBytes: pitch });
  const packed = new Uint8Array(rows * rowBytes);
  for (let row = 0; row < rows; row++) packed.set(used.subarray(row * pitch, row * pitch + rowBytes), row * rowBytes);
  return new ImageNode(shape, { kind: 'host', bytes: packed, pitchBytes: rowBytes });
}
