// Fills cells of the source plane from the image and its border. No other plane needs to know of edges.

import { ceilDivide, times } from '../../image/integers.js';
import { argument, clamp, constant, forRange, input, select, type Value, when } from '../../kernel/index.js';
import { indexWithin, isOutside } from '../graph/border.js';
import { consecutive } from '../index.js';
import { type Range, sweep } from './sweep.js';
import type { Cells, Tile } from './tile.js';

/** Lanes that a GPU thread gathers at an edge. More would only make its code longer, and its warp later. */
const GATHERED_LANES = 4;

interface SourceRow {
  /** Where it starts in the image. */
  readonly from: Value;
  /** Whether it is all fill. */
  readonly isFilled: Value;
  orFill(run: Value): Value;
  store(offset: Value, run: Value): void;
}

/** Cells that cross the left or right edge have a sweep of their own, so that no warp waits for a few of its threads. */
export function loadCells(tile: Tile, { columns, rows }: Cells): void {
  const { machine, dtype, channels, rule } = tile;
  const [{ plane, left }] = tile.planes;
  const { lanes } = plane;
  const firstX = tile.x.sub(left);
  const columnAt = (x: Value): Value => x.sub(firstX).shr(Math.log2(lanes));
  const first = clamp(columnAt(constant(0, 'i32')), columns.first, columns.end);
  const end = clamp(columnAt(argument('sourceWidth').mul(channels)), first, columns.end);
  const inImage = { first, end, most: columns.most };
  if (machine.schedule === 'cpu') {
    forRange(rows.first, rows.end, (row) => copyRow(tile, row, firstX, inImage));
  } else {
    sweep(machine, rows, inImage, (cellRow) => {
      const lines = times(plane.rows, (row) => sourceRow(tile, cellRow.mul(plane.rows).add(row)));
      return (column) => {
        const offset = column.mul(lanes);
        const runs = lines.map(({ from }) => input('source', dtype).load(from.add(firstX).add(offset), lanes));
        for (const [row, run] of runs.entries()) lines[row].store(offset, lines[row].orFill(run));
      };
    });
  }

  const edgeLanes = machine.schedule === 'gpu' && rule !== 'fill' ? Math.min(lanes, GATHERED_LANES) : lanes;
  const inParts = (column: Value): Value => column.mul(lanes / edgeLanes);
  const inside = inParts(end.sub(first));
  const edges = { first: inParts(columns.first), end: inParts(columns.end).sub(inside) };
  const everyRow = { first: rows.first.mul(plane.rows), end: rows.end.mul(plane.rows), most: rows.most * plane.rows };
  sweep(machine, edges, everyRow, (edge) => {
    const offset = select(edge.lt(inParts(first)), edge, edge.add(inside)).mul(edgeLanes);
    const runIn = (rule === 'fill' ? filledRun : gatheredRun)(tile, firstX.add(offset), edgeLanes);
    return (row) => {
      const { from, orFill, store } = sourceRow(tile, row);
      store(offset, orFill(runIn(from)));
    };
  });
}

function sourceRow(tile: Tile, row: Value): SourceRow {
  const [{ plane, top }] = tile.planes;
  const { memory, start, pitch } = tile.surfaceOf(0);
  const [y, height] = [tile.y.add(row).sub(top), argument('sourceHeight')];
  const imageRow = tile.batch.mul(height).add(indexWithin(y, height, tile.rule));
  const isFilled = tile.rule === 'fill' ? isOutside(y, height) : constant(0, 'bool');
  return {
    from: imageRow.mul(argument('sourcePitch').assumeMultipleOf(16)),
    isFilled,
    orFill: (run) => select(isFilled, argument('fill', tile.dtype), run),
    store: (offset, run) => memory.store(start.add(row.mul(pitch)).add(offset), plane.finish(run)),
  };
}

/** The CPU decides once for a row whether it is fill, which leaves a plain copy. */
function copyRow(tile: Tile, row: Value, firstX: Value, columns: Range): void {
  const { lanes } = tile.planes[0].plane;
  const { from, isFilled, store } = sourceRow(tile, row);
  const start = from.add(firstX);
  const storeEach = (runAt: (offset: Value) => Value) => (): void =>
    forRange(columns.first, columns.end, (column) => store(column.mul(lanes), runAt(column.mul(lanes))));
  when(
    isFilled,
    storeEach(() => argument('fill', tile.dtype).splat(lanes)),
    storeEach((offset) => input('source', tile.dtype).load(start.add(offset), lanes)),
  );
}

/** Reads the elements from `first` on, in the row that starts at `from`, as does `gatheredRun`. */
function filledRun({ dtype, channels }: Tile, first: Value, lanes: number): (from: Value) => Value {
  const outside = isOutside(consecutive(first, lanes), argument('sourceWidth').mul(channels));
  const nearest = clamp(first, 0, argument('sourcePitch').sub(lanes)).assumeMultipleOf(lanes);
  return (from) => select(outside, argument('fill', dtype), input('source', dtype).load(from.add(nearest), lanes));
}

function gatheredRun({ dtype, channels, rule, planes }: Tile, first: Value, lanes: number): (from: Value) => Value {
  const elements = consecutive(first, lanes);
  // Moving past the left margin lets an unsigned quotient round down.
  const margin = Math.max(0, ceilDivide(planes[0].left, channels));
  const raised = elements.add(margin * channels).to('u32');
  const x = raised.div(channels).to('i32').sub(margin);
  const standIns = elements.add(indexWithin(x, argument('sourceWidth'), rule).sub(x).mul(channels));
  return (from) => input('source', dtype).gather(standIns.add(from));
}
