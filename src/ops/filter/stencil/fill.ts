// Filling cells of a tile's planes: the source from the image and its border, and the others by their own code.

import { consecutive } from '../../../engine/index.js';
import { ceilDivide, times } from '../../../image/integers.js';
import {
  argument,
  clamp,
  constant,
  input,
  integerArguments,
  type Memory,
  output,
  select,
  type Value,
  when,
} from '../../../kernel/index.js';
import { type BorderRule, indexWithin, isOutside } from '../../border.js';
import type { PlacedPlane } from './layout.js';
import type { Machine } from './plane.js';
import { type Range, sweep } from './sweep.js';
import { Window } from './window.js';

/** Where a plane's top left element is, margins included. */
export interface Surface {
  readonly memory: Memory;
  readonly start: Value;
  readonly pitch: Value;
}

/** One tile of a launch. `x` counts elements. */
export interface Tile {
  readonly x: Value;
  readonly y: Value;
  readonly batch: Value;
  readonly machine: Machine;
  readonly channels: number;
  readonly rule: BorderRule;
  readonly planes: readonly PlacedPlane[];
  surfaceOf(index: number): Surface;
}

export interface Cells {
  readonly columns: Range;
  readonly rows: Range;
}

export function fillPlane(tile: Tile, index: number, cells: Cells): void {
  if (index === 0) fillSource(tile, cells);
  else computeCells(tile, index, cells);
}

/** Cells that cross the left or right edge have a sweep of their own, so that no warp waits for a few of its threads. */
function fillSource(tile: Tile, { columns, rows }: Cells): void {
  const { machine, channels, rule } = tile;
  const [{ plane, left, top }] = tile.planes;
  const { lanes, dtype } = plane;
  const { memory, start, pitch } = tile.surfaceOf(0);
  const source = input('source', dtype);
  const { sourceWidth, sourceHeight } = integerArguments('sourceWidth', 'sourceHeight');
  const sourcePitch = argument('sourcePitch').assumeMultipleOf(16);
  const filled = (outside: Value, run: Value): Value =>
    rule === 'fill' ? select(outside, argument('fill', dtype), run) : run;
  const rowAt = (row: Value): { from: Value; to: Value; outside: Value } => {
    const y = tile.y.add(row).sub(top);
    const from = tile.batch
      .mul(sourceHeight)
      .add(indexWithin(y, sourceHeight, rule))
      .mul(sourcePitch);
    return { from, to: start.add(row.mul(pitch)), outside: isOutside(y, sourceHeight) };
  };

  const firstX = tile.x.sub(left);
  const columnAt = (x: Value): Value => x.sub(firstX).shr(Math.log2(lanes));
  const first = clamp(columnAt(constant(0, 'i32')), columns.first, columns.end);
  const end = clamp(columnAt(sourceWidth.mul(channels)), first, columns.end);
  sweep(machine, rows, { first, end, most: columns.most }, (cellRow) => {
    const lines = times(plane.rows, (row) => rowAt(cellRow.mul(plane.rows).add(row)));
    return (column) => {
      const offset = column.mul(lanes);
      const runs = lines.map(({ from, outside }) => filled(outside, source.load(from.add(firstX).add(offset), lanes)));
      for (const [row, run] of runs.entries()) memory.store(lines[row].to.add(offset), run);
    };
  });

  const inside = end.sub(first);
  const everyRow = { first: rows.first.mul(plane.rows), end: rows.end.mul(plane.rows), most: rows.most * plane.rows };
  sweep(machine, { first: columns.first, end: columns.end.sub(inside) }, everyRow, (edge) => {
    const offset = select(edge.lt(first), edge, edge.add(inside)).mul(lanes);
    const { x, channel } = splitElements(consecutive(firstX.add(offset), lanes), channels, left);
    const elements = indexWithin(x, sourceWidth, rule).mul(channels).add(channel);
    return (row) => {
      const { from, to, outside } = rowAt(row);
      const run = filled(isOutside(x, sourceWidth), source.gather(elements.add(from)));
      memory.store(to.add(offset), filled(outside, run));
    };
  });
}

/** The pixel and the channel of elements that lie at most `margin` before a row's start. */
function splitElements(elements: Value, channels: number, margin: number): { x: Value; channel: Value } {
  if (channels === 1) return { x: elements, channel: constant(0, 'i32') };
  const before = Math.max(0, ceilDivide(margin, channels));
  const raised = elements.add(before * channels).to('u32');
  const x = raised.div(channels).to('i32').sub(before);
  return { x, channel: elements.sub(x.mul(channels)) };
}

function computeCells(tile: Tile, index: number, { columns, rows }: Cells): void {
  const { machine, channels, planes } = tile;
  const { plane, left, top } = planes[index];
  const { lanes } = plane;
  sweep(machine, rows, columns, (cellRow) => {
    const row = cellRow.mul(plane.rows);
    const windowsAt = plane.reads.map((read) => {
      const from = planes.findIndex((placed) => placed.plane === read.plane);
      const { memory, start, pitch } = tile.surfaceOf(from);
      const origin = start.add(row.add(planes[from].top - top).mul(pitch)).add(planes[from].left - left);
      const source = { memory, pitch, channels, lanes, as: read.as, prefersAligned: machine.schedule === 'gpu' };
      return (offset: Value) => new Window(source, origin.add(offset));
    });
    const isResult = index === planes.length - 1;
    const { memory, start, pitch } = isResult ? targetSurface(tile) : tile.surfaceOf(index);
    const rowStart = start.add(row.mul(pitch));
    const rowsLeft = argument('targetHeight').sub(tile.y).sub(row);
    return (column) => {
      const offset = column.mul(lanes);
      for (const [below, run] of plane.compute(windowsAt.map((windowAt) => windowAt(offset))).entries()) {
        const store = (): void => memory.store(rowStart.add(pitch.mul(below)).add(offset), run);
        if (isResult && below > 0) when(rowsLeft.gt(below), store);
        else store();
      }
    };
  });
}

function targetSurface({ x, y, batch, planes }: Tile): Surface {
  const pitch = argument('targetPitch').assumeMultipleOf(16);
  const start = batch.mul(argument('targetHeight')).add(y).mul(pitch).add(x);
  return { memory: output('target', planes[planes.length - 1].plane.dtype), start, pitch };
}
