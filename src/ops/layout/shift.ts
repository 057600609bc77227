// Circular shifts, as one fused step for each axis.

import { MAX_UNROLLED_CHANNELS, type PixelFunction, pixelImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { AXES, type Axis, type Image, LENGTH_ALONG } from '../../image/image.js';
import { times } from '../../image/integers.js';
import { branch, laneRange, select, type Value } from '../../kernel/index.js';
import { lengthAlong, moveAlong } from './axes.js';
import { pickChannels } from './pick-channels.js';

/** Options of `shift`: how far to move along each axis, 0 by default. */
export type ShiftOptions = { readonly [A in Axis]?: number };

/** What to add to an index to find its source. Indices before the seam come from the axis's far end. */
function offsetAt(index: Value, seam: Value, length: Value): Value {
  return select(index.lt(seam), length.sub(seam), seam.neg());
}

const shifted: PixelFunction<Axis> = {
  name: 'shift',
  reads: 'moved',
  compute({ at, inputs: [image], variant: axis, number }) {
    const [seam, length] = [number('distance', 'i32'), lengthAlong(image, axis)];
    return image.at(moveAlong(at, axis, (index) => index.add(offsetAt(index, seam, length))));
  },
};

/** A run of pixels is one wide load, or two where the seam crosses it. */
const shiftedAlongRows: PixelFunction<Axis> = {
  name: 'shift',
  reads: 'bordered',
  cost: 4,
  compute(context) {
    const { at, inputs, number } = context;
    const run = laneRange(at.x);
    if (!run) return shifted.compute(context);
    const [image, seam] = [inputs[0], number('distance', 'i32')];
    const value = image.at(at.move({ x: at.x.add(offsetAt(run.low, seam, image.width)) }));
    return branch(
      run.low.lt(seam).and(run.high.ge(seam)),
      () => select(at.spread(at.x.lt(seam)), value, image.at(at.move({ x: at.x.sub(seam) }))),
      () => value,
    );
  },
};

function shiftAlong<T extends DType>(image: Image<T>, axis: Axis, steps: number): Image<T> {
  const length = image[LENGTH_ALONG[axis]];
  const distance = ((steps % length) + length) % length;
  if (axis === 'channel' && length <= MAX_UNROLLED_CHANNELS) {
    const sources = times(length, (channel) => (channel + length - distance) % length);
    return pickChannels(image, sources);
  }
  const pixelFunction = axis === 'x' ? shiftedAlongRows : shifted;
  return pixelImage(pixelFunction, { shape: image, inputs: [image], variant: axis, numbers: { distance } });
}

/** Shifts circularly, by any whole distance. Positive moves toward higher indices: [1, 2, 3] by 1 is [3, 1, 2]. */
export function shift<T extends DType>(image: Image<T>, distances: ShiftOptions): Image<T> {
  const check = new Checks('shift');
  check.image('image', image);
  const options = check.options(distances, AXES);
  return AXES.filter((axis) => options[axis] !== undefined).reduce(
    (moved, axis) => shiftAlong(moved, axis, check.integer(axis, options[axis])),
    image,
  );
}
