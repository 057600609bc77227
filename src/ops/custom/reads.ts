// Records the steps that read an image operand away from the pixel.

import type { DType } from '../../image/dtype.js';
import { type Interpolation, precisionOf } from '../geometry/weights.js';
import { arithmetic, constantStep, convert, record } from './calculate.js';
import { MAX_OFFSET } from './limits.js';
import { arithmeticType, broadcastChannels } from './promotion.js';
import { mistake, recorder } from './recorder.js';
import { constantIn, type Plane, type Step } from './step.js';

function planeOf(member: string, { action }: Step): Plane {
  if (action.op === 'read') return { operand: action.operand, channel: action.channel };
  const [got, advice] =
    action.op === 'number'
      ? ['a number operand', '']
      : ['a computed value', `; take .${member} of the image first, and compute with that`];
  throw mistake(`.${member} needs an image operand, but this is ${got}${advice}`);
}

/** Adds what `at` has already moved the image by. */
function shifted(image: Step, axis: 0 | 1, step: Step): Step {
  return image.args.length > 0 ? arithmetic('add', [step, image.args[axis]]) : step;
}

function checkOffset(name: string, offset: Step): Step {
  const { whole, isUniform } = offset;
  const value = constantIn(offset);
  if (value !== undefined && !whole) {
    throw mistake(`${name} of at must be a whole number, but got ${value}; sample reads between pixels`);
  }
  if (!whole || !isUniform) {
    throw mistake(
      `${name} of at must be made of whole constants and loop counters; sample reads at computed coordinates`,
    );
  }
  const reach = Math.max(whole.max, -whole.min);
  if (reach > MAX_OFFSET) {
    throw mistake(
      `${name} of at must be within ${MAX_OFFSET} pixels, but reaches ${reach}; sample reads at any distance`,
    );
  }
  return offset;
}

export function moved(image: Step, offsets: readonly Step[]): Step {
  const plane = planeOf('at', image);
  const args = (['dx', 'dy'] as const).map((name, axis) => {
    const offset = constantIn(offsets[axis]) === 0 ? constantStep(0) : offsets[axis];
    return convert(checkOffset(name, shifted(image, axis as 0 | 1, checkOffset(name, offset))), 'i32');
  });
  return record({ op: 'read', ...plane }, image, args.every((offset) => constantIn(offset) === 0) ? [] : args);
}

export function sampled(image: Step, point: readonly Step[], interpolation: Interpolation): Step {
  const plane = planeOf('sample', image);
  const dtype = recorder().operands[plane.operand].dtype as DType;
  const precision = arithmeticType(point) === 'f64' ? 'f64' : 'f32';
  const args = point.map((coordinate, axis) => convert(shifted(image, axis as 0 | 1, coordinate), precision));
  const type = interpolation === 'nearest' ? dtype : precisionOf(dtype);
  const channels = broadcastChannels('sample', [image, ...args]);
  return record({ op: 'sample', interpolation, ...plane }, { type, channels, isLoose: true }, args);
}

export function coordinateOf(image: Step, axis: 'x' | 'y'): Step {
  const { operand } = planeOf(axis, image);
  return shifted(
    image,
    axis === 'x' ? 0 : 1,
    record({ op: 'coordinate', operand, axis }, { type: 'f32', channels: 1 }),
  );
}

export function lengthOf(image: Step, axis: 'width' | 'height'): Step {
  return record({ op: 'length', operand: planeOf(axis, image).operand, axis }, { type: 'f32', channels: 1 });
}
