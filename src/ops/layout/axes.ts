// One way to speak of any axis, so that an operation is written once for all four.

import { type Channel, type Extent, Position } from '../../engine/index.js';
import type { Axis } from '../../image/image.js';
import { constant, type Value } from '../../kernel/index.js';

export function channelValue(channel: Channel): Value {
  return typeof channel === 'number' ? constant(channel, 'i32') : channel;
}

export function lengthAlong(image: Extent, axis: Axis): Value {
  return { x: image.width, y: image.height, batch: image.batch, channel: constant(image.channels, 'i32') }[axis];
}

/** The position with its coordinate along one axis changed. */
export function moveAlong(at: Position, axis: Axis, change: (index: Value) => Value): Position {
  if (axis !== 'channel') return at.move({ [axis]: change(at[axis]) });
  return at.withChannels(at.channels.map((channel) => change(channelValue(channel))));
}

/** For each lane, a function of its coordinate along an axis. */
export function mapAlong(at: Position, axis: Axis, compute: (index: Value) => Value): Value {
  return axis === 'channel' ? at.join((channel) => compute(channelValue(channel))) : at.spread(compute(at[axis]));
}

/** A pixel for each lane of `x`, in an image of one row. */
export function inRow(x: Value, channels: readonly Channel[] = [0]): Position {
  const zero = constant(0, 'i32');
  return new Position({ x, y: zero, batch: zero }, x.lanes, channels);
}
