// Fills cells of a plane by running its code on the planes before it.

import { argument, output, type Value, when } from '../../kernel/index.js';
import { sweep } from './sweep.js';
import type { Cells, Surface, Tile } from './tile.js';
import { Window } from './window.js';

export function computeCells(tile: Tile, index: number, { columns, rows }: Cells): void {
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
      let below = 0;
      for (const run of plane.compute(windowsAt.map((windowAt) => windowAt(offset)))) {
        const store = (): void => memory.store(rowStart.add(pitch.mul(below)).add(offset), plane.finish(run));
        if (isResult && below > 0 && !tile.endsFlush) when(rowsLeft.gt(below), store);
        else store();
        below++;
      }
    };
  });
}

function targetSurface({ x, y, batch, planes }: Tile): Surface {
  const pitch = argument('targetPitch').assumeMultipleOf(16);
  const start = batch.mul(argument('targetHeight')).add(y).mul(pitch).add(x);
  return { memory: output('target', planes[planes.length - 1].plane.dtype), start, pitch };
}
