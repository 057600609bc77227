// Changing the pitch of an image's rows, and filling a buffer.

import { bytesOf } from '../../image/dtype.js';
import type { Shape } from '../../image/image.js';
import { ceilDivide } from '../../image/integers.js';
import { branch, forStep } from '../../kernel/control.js';
import type { Division } from '../../kernel/divisor.js';
import type { Value } from '../../kernel/value.js';
import { consecutive } from '../graph/position.js';
import { defineItemKernel } from '../plan/kernel.js';
import type { PlanBuffer, StoredImage } from '../plan/layout.js';
import * as param from '../plan/param.js';
import type { Launcher } from '../plan/steps.js';

/** An image's rows in a buffer, at any pitch. */
export interface Rows {
  readonly buffer: PlanBuffer;
  readonly pitchBytes: number;
}

export function rowsOf({ buffer, pitch, dtype }: StoredImage): Rows {
  return { buffer, pitchBytes: pitch * bytesOf(dtype) };
}

export function rowBytesOf({ width, channels, dtype }: Shape): number {
  return width * channels * bytesOf(dtype);
}

const SOURCE_ROWS = param.group({ buffer: param.input('u8'), pitchBytes: param.i32 });

/** Each item is 16 bytes of the target. */
const repackBlocks = defineItemKernel({
  name: 'repack',
  parameters: { source: SOURCE_ROWS, target: param.group({ buffer: param.output('u8'), pitchBytes: param.divisor }) },
  item(index, { source, target }) {
    const start = index.mul(16);
    const copyFrom = ({ quotient: row, remainder: column }: Division, run: number): Value =>
      source.buffer.gatherLoosely(consecutive(row.mul(source.pitchBytes).add(column), run));
    const first = target.pitchBytes.divide(start);
    const bytes = branch(
      first.remainder.add(16).to('u32').le(target.pitchBytes.value.to('u32')),
      () => copyFrom(first, 16),
      () => copyFrom(target.pitchBytes.divide(consecutive(start, 16)), 1),
    );
    target.buffer.store(start, bytes);
  },
});

/** For long rows on the CPU. Each item is a row, whose last vector may overlap the one before it. */
const repackRows = defineItemKernel({
  name: 'repack',
  parameters: {
    source: SOURCE_ROWS,
    target: param.group({ buffer: param.output('u8'), pitchBytes: param.i32 }),
    rowBytes: param.i32,
  },
  item(row, { source, target, rowBytes }) {
    const [from, to, last] = [row.mul(source.pitchBytes), row.mul(target.pitchBytes), rowBytes.sub(16)];
    const copy = (at: Value): void => target.buffer.store(to.add(at), source.buffer.load(from.add(at), 16));
    forStep(0, last, 16, copy);
    copy(last);
  },
});

export function repack(steps: Launcher, shape: Shape, source: Rows, target: Rows): void {
  const [rows, rowBytes] = [shape.height * shape.batch, rowBytesOf(shape)];
  if (steps.traits.schedule === 'cpu' && rowBytes >= 16) {
    steps.forEach(repackRows, undefined, rows, { source, target, rowBytes }, rowBytes / 4);
  } else {
    steps.forEach(repackBlocks, undefined, ceilDivide(rows * target.pitchBytes, 16), { source, target });
  }
}

const fillWords = defineItemKernel({
  name: 'fill',
  parameters: { target: param.output('u32'), word: param.u32 },
  item: (index, { target, word }) => target.store(index.mul(4), word.splat(4)),
});

export function fill(steps: Launcher, target: PlanBuffer, word: number): void {
  steps.forEach(fillWords, undefined, target.bytes / 16, { target, word }, 4);
}
