// Fills cells of a source plane from its image, which may be computed on the spot, and the image's border. No other plane
// needs to know of edges.

import { ceilDivide, times } from '../../image/integers.js';
import { forRange, when } from '../../kernel/control.js';
import { clamp, constant, select, type Value } from '../../kernel/value.js';
import { indexWithin, isOutside } from '../graph/border.js';
import { consecutive, Position } from '../graph/position.js';
import type { PlacedPlane } from './layout.js';
import { type Range, sweep } from './sweep.js';
import type { BorderedImage, Cells, Tile } from './tile.js';

/** Lanes that a GPU thread gathers at an edge. More would only make its code longer, and its warp later. */
const GATHERED_LANES = 4;

interface Load extends BorderedImage, PlacedPlane {
  readonly tile: Tile;
  readonly index: number;
}

/** Gives a run for each layer, from a row of the image. */
type RunReader = (y: Value) => Value[];

interface SourceRow {
  /** The image's row that stands for it. */
  readonly y: Value;
  /** Whether it is all fill. */
  readonly isFilled: Value;
  store(offset: Value, runs: readonly Value[]): void;
  storeOrFill(offset: Value, runs: readonly Value[]): void;
}

/** Cells that cross the left or right edge have a sweep of their own, so that no warp waits for a few of its threads. */
export function loadCells(tile: Tile, index: number, source: BorderedImage, { columns, rows }: Cells): void {
  const load = { ...source, ...tile.planes[index], tile, index };
  const { machine, channels } = tile;
  const { plane, image, rule } = load;
  const { lanes } = plane;
  const firstX = tile.x.sub(load.left);
  const columnAt = (x: Value): Value => x.sub(firstX).shr(Math.log2(lanes));
  const first = clamp(columnAt(constant(0, 'i32')), columns.first, columns.end);
  const end = clamp(columnAt(image.width.mul(channels)), first, columns.end);
  const inImage = { first, end, most: columns.most };
  if (machine.schedule === 'cpu') {
    forRange(rows.first, rows.end, (row) => copyRow(load, row, firstX, inImage));
  } else {
    sweep(machine, rows, inImage, (cellRow) => {
      const lines = times(plane.rows, (row) => sourceRow(load, cellRow.mul(plane.rows).add(row)));
      return (column) => {
        const offset = column.mul(lanes);
        const read = innerRun(load, firstX.add(offset), lanes);
        for (const [row, runs] of lines.map(({ y }) => read(y)).entries()) lines[row].storeOrFill(offset, runs);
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
    const read = (rule === 'fill' ? filledRun : gatheredRun)(load, firstX.add(offset), edgeLanes);
    return (row) => {
      const { y, storeOrFill } = sourceRow(load, row);
      storeOrFill(offset, read(y));
    };
  });
}

function sourceRow({ tile, index, plane, top, image, rule, fill }: Load, row: Value): SourceRow {
  const y = tile.y.add(row).sub(top);
  const isFilled = rule === 'fill' ? isOutside(y, image.height) : constant(0, 'bool');
  const store: SourceRow['store'] = (offset, runs) => {
    for (const [layer, run] of runs.entries()) {
      const { memory, start, pitch } = tile.surfaceOf(index, layer);
      memory.store(start.add(row.mul(pitch)).add(offset), plane.finish(run));
    }
  };
  const orFill = (run: Value): Value => select(isFilled, fill, run);
  const storeOrFill: SourceRow['store'] = (offset, runs) => store(offset, runs.map(orFill));
  return { y: indexWithin(y, image.height, rule), isFilled, store, storeOrFill };
}

/** The CPU decides once for a row whether it is fill, which leaves a plain copy. */
function copyRow(load: Load, row: Value, firstX: Value, columns: Range): void {
  const { lanes, source } = load.plane;
  const { y, isFilled, store } = sourceRow(load, row);
  const storeEach = (runsAt: (offset: Value) => Value[]) => (): void =>
    forRange(columns.first, columns.end, (column) => store(column.mul(lanes), runsAt(column.mul(lanes))));
  when(
    isFilled,
    storeEach(() => times(source?.layers ?? 1, () => load.fill.splat(lanes))),
    storeEach((offset) => innerRun(load, firstX.add(offset), lanes)(y)),
  );
}

/** The elements from `x` on, which lie in the image or its padding. */
function innerRun({ tile: { channels, batch }, image }: Load, x: Value, lanes: number): RunReader {
  if (channels === 1) return (y) => image.pixel(image.rowRun({ x, y, batch }, lanes));
  return (y) => [image.at(image.rowElements({ x, y, batch }, lanes))];
}

function filledRun(load: Load, first: Value, lanes: number): RunReader {
  const { image, fill, tile } = load;
  const outside = isOutside(consecutive(first, lanes), image.width.mul(tile.channels));
  const nearest = clamp(first, 0, image.rowPixels.mul(tile.channels).sub(lanes)).assumeMultipleOf(lanes);
  return (y) => innerRun(load, nearest, lanes)(y).map((run) => select(outside, fill, run));
}

function gatheredRun({ tile: { channels, batch }, image, rule, left }: Load, first: Value, lanes: number): RunReader {
  const elements = consecutive(first, lanes);
  // Moving past the left margin lets an unsigned quotient round down.
  const margin = Math.max(0, ceilDivide(left, channels));
  const raised = elements.add(margin * channels).to('u32');
  const column = raised.div(channels).to('i32').sub(margin);
  const [x, channel] = [indexWithin(column, image.width, rule), elements.sub(column.mul(channels))];
  return (y) => {
    const pixel = batch.mul(image.height).add(y).mul(image.rowPixels).add(x);
    const at = new Position({ x, y, batch }, lanes, [channel], { pixel });
    return channels === 1 ? image.pixel(at) : [image.at(at)];
  };
}
