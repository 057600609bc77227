// Fills cells of a plane by running its code on the planes before it.

import { when } from '../../kernel/control.js';
import type { Value } from '../../kernel/value.js';
import { sweep } from './sweep.js';
import type { Cells, Surface, Tile } from './tile.js';
import { Window } from './window.js';

export function computeCells(tile: Tile, index: number, { columns, rows }: Cells): void {
  const { machine, channels, planes } = tile;
  const { plane, left, top } = planes[index];
  const { lanes, spread = 1 } = plane;
  sweep(machine, rows, columns, (cellRow) => {
    const row = cellRow.mul(plane.rows);
    const windowsAt = plane.reads.map((read) => {
      const from = planes.findIndex((placed) => placed.plane === read.plane);
      const { memory, start, pitch } = tile.surfaceOf(from, read.layer);
      const origin = start.add(row.add(planes[from].top - top).mul(pitch)).add(planes[from].left - left);
      const source = { memory, pitch, channels, lanes, as: read.as, prefersAligned: machine.schedule === 'gpu' };
      return (offset: Value) => new Window(source, origin.add(offset));
    });
    const isResult = index === planes.length - 1;
    const { memory, start, pitch } = isResult ? targetSurface(tile, spread) : tile.surfaceOf(index);
    const rowStart = start.add(row.mul(pitch));
    const rowsLeft = tile.target.height.sub(tile.y).sub(row);
    return (column) => {
      const offset = column.mul(lanes);
      const windows = windowsAt.map((windowAt) => windowAt(offset));
      const corner = { x: tile.x.add(offset).sub(left), y: tile.y.add(row).sub(top), batch: tile.batch };
      let below = 0;
      for (const run of plane.compute(windows, corner)) {
        const store = (): void =>
          memory.store(rowStart.add(pitch.mul(below)).add(offset.mul(spread)), plane.finish(run));
        if (isResult && below > 0 && !tile.endsFlush) when(rowsLeft.gt(below), store);
        else store();
        below++;
      }
    };
  });
}

function targetSurface({ x, y, batch, target }: Tile, spread: number): Surface {
  return { memory: target.elements, start: target.rowStart(y, batch).add(x.mul(spread)), pitch: target.pitch };
}
