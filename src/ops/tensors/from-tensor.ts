import { hostImage, type PixelFunction, pixelImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { bytesOfArray, type DTypeOf, dtypeOfArray, type PixelArray } from '../../image/dtype.js';
import { elementCount, type Image } from '../../image/image.js';
import { channelValue } from '../layout/axes.js';
import { checkLayout, type TensorLayout } from './layout.js';

/** Options of `fromTensor`. */
export interface FromTensorOptions {
  /** `'nchw'` by default. */
  readonly layout?: TensorLayout;
  /** Skips the copy. Leave the array alone until the evaluations that use the image have settled. */
  readonly borrow?: boolean;
}

/** From a batch in which each image's planes follow each other. */
const interleaved: PixelFunction = {
  name: 'fromTensor',
  reads: 'many',
  compute: ({ at, inputs: [planes], result }) =>
    at.join((channel) => {
      const batch = at.batch.mul(result.channels).add(channelValue(channel));
      return planes.at(at.move({ batch }).withChannels([0]));
    }),
};

/**
 * An image of a copy of a network's output, with the values as they are. `dims` has four lengths, or three without the
 * batch, or only a height and a width.
 */
export function fromTensor<A extends PixelArray>(
  data: A,
  dims: readonly number[],
  options?: FromTensorOptions,
): Image<DTypeOf<A>> {
  const check = new Checks('fromTensor');
  const dtype = dtypeOfArray(data) as DTypeOf<A> | undefined;
  if (!dtype) throw check.invalid('data', 'a typed array of 8-, 16- or 32-bit integers, or of floats', data);
  const { layout, borrow = false } = check.options(options, ['layout', 'borrow']);
  const isPlanar = checkLayout(check, layout) === 'nchw';
  check.boolean('borrow', borrow);
  if (!Array.isArray(dims) || dims.length < 2 || dims.length > 4)
    throw check.invalid('dims', '2, 3 or 4 lengths', dims);
  const lengths = Array.from(dims, (length, at) => check.length(`dims[${at}]`, length));
  const batch = lengths.length === 4 ? (lengths.shift() as number) : 1;
  const channels = lengths.length === 3 ? ((isPlanar ? lengths.shift() : lengths.pop()) as number) : 1;
  const [height, width] = lengths;
  const shape = { dtype, width, height, channels, batch };
  check.withinLimit(shape);
  if (data.length !== elementCount(shape)) {
    throw check.invalid('data', `${elementCount(shape)} long for dims [${dims.join(', ')}]`, data, 'SHAPE_MISMATCH');
  }
  if (!isPlanar || channels === 1) return hostImage(shape, bytesOfArray(data), { borrow });
  const planes = hostImage({ ...shape, channels: 1, batch: batch * channels }, bytesOfArray(data), { borrow });
  return pixelImage(interleaved, { shape, inputs: [planes] });
}
