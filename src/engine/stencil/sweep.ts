// Visiting a rectangle of cells: the only part of a stencil's schedule that differs between GPUs and the CPU.

import { forRange, forStep, localIndex, type Value, when } from '../../kernel/index.js';
import type { Machine } from '../plan/machine.js';

export const GROUP_SIZE = 128;

/** From `first` up to `end`, which is at most `most` further. */
export interface Range {
  readonly first: Value;
  readonly end: Value;
  readonly most: number;
}

/** The CPU runs the outer part of `visit` once for a whole line of cells. A GPU group deals the cells to its threads. */
export function sweep(
  { schedule }: Machine,
  outer: Omit<Range, 'most'>,
  inner: Range,
  visit: (line: Value) => (column: Value) => void,
): void {
  if (schedule === 'cpu') {
    forRange(outer.first, outer.end, (line) => forRange(inner.first, inner.end, visit(line)));
    return;
  }
  forStep(localIndex(), outer.end.sub(outer.first).mul(inner.most), GROUP_SIZE, (cell) => {
    const line = cell.to('u32').div(inner.most).to('i32');
    const column = inner.first.add(cell.sub(line.mul(inner.most)));
    when(column.lt(inner.end), () => visit(outer.first.add(line))(column));
  });
}
