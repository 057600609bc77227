// Changing the pitch of an image's rows, and filling a buffer.

import { bytesOf, type DType } from '../../image/dtype.js';
import type { Shape } from '../../image/image.js';
import { ceilDivide } from '../../image/integers.js';
import { branch, forRange, forStep, when } from '../../kernel/control.js';
import type { Division } from '../../kernel/divisor.js';
import type { Memory } from '../../kernel/memory.js';
import { min, type Value } from '../../kernel/value.js';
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
const TARGET_ROWS = param.group({ buffer: param.output('u8'), pitchBytes: param.i32 });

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
  parameters: { source: SOURCE_ROWS, target: TARGET_ROWS, rowBytes: param.i32 },
  item(row, { source, target, rowBytes }) {
    const [from, to, last] = [row.mul(source.pitchBytes), row.mul(target.pitchBytes), rowBytes.sub(16)];
    const copy = (at: Value): void => target.buffer.store(to.add(at), source.buffer.load(from.add(at), 16));
    forStep(0, last, 16, copy);
    copy(last);
  },
});

/**
 * For the CPU: copies `length` elements in whole vectors. That spoils the next few, which a later copy must mend, but none
 * from `end` on.
 */
export function copyShortRow(
  source: Memory,
  target: Memory,
  { from, to, length, end }: Readonly<Record<'from' | 'to' | 'length' | 'end', Value>>,
): void {
  const lanes = 16 / bytesOf(target.element as DType);
  const copyInRuns = (run: number) => (): void =>
    forStep(0, length, run, (at) => target.store(to.add(at), source.gatherLoosely(consecutive(from.add(at), run))));
  when(to.add(length).add(lanes).le(end), copyInRuns(lanes), copyInRuns(1));
}

/** For rows shorter than a vector on the CPU. */
const SHORT_ROWS_PER_ITEM = 256;

const repackShortRows = defineItemKernel({
  name: 'repack',
  parameters: { source: SOURCE_ROWS, target: TARGET_ROWS, length: param.i32, rows: param.i32 },
  item(index, { source, target, length, rows }) {
    const first = index.mul(SHORT_ROWS_PER_ITEM);
    const last = min(first.add(SHORT_ROWS_PER_ITEM), rows);
    const end = last.mul(target.pitchBytes);
    forRange(first, last, (row) => {
      const [from, to] = [row.mul(source.pitchBytes), row.mul(target.pitchBytes)];
      copyShortRow(source.buffer, target.buffer, { from, to, length, end });
    });
  },
});

export function repack(steps: Launcher, shape: Shape, source: Rows, target: Rows): void {
  const [rows, rowBytes] = [shape.height * shape.batch, rowBytesOf(shape)];
  if (steps.traits.schedule === 'gpu') {
    steps.forEach(repackBlocks, undefined, ceilDivide(rows * target.pitchBytes, 16), { source, target });
  } else if (rowBytes >= 16) {
    steps.forEach(repackRows, undefined, rows, { source, target, rowBytes }, rowBytes / 4);
  } else {
    const args = { source, target, length: rowBytes, rows };
    steps.forEach(repackShortRows, undefined, ceilDivide(rows, SHORT_ROWS_PER_ITEM), args, 8 * SHORT_ROWS_PER_ITEM);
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
