// The order in which a network's tensors get their rows. Each is computed just before something needs it, and only once,
// so the result does not depend on the height of the bands.

import { clampNumber } from '../../../../image/integers.js';
import { type Band, bandsOf } from '../../sgm/bands.js';
import { centresOf, type Layer, type Source, sideOf } from './layers.js';
import { type Size, sizeAt } from './tensor.js';

/** Whatever has rows to compute. Stage n makes tensor n, and the last stage makes the result. */
export type Stage = Pick<Layer, 'level' | 'sources'>;

export interface Stream {
  readonly turns: readonly (Band & { readonly stage: number })[];
  /** For each tensor, the most rows that are alive at once. */
  readonly ringRows: readonly number[];
}

/** `bandRows` counts rows of the image. No turn covers more. */
export function streamOf(stages: readonly Stage[], image: Size, bandRows: number): Stream {
  const heights = stages.map(({ level }) => sizeAt(image, level).height);
  const [done, ringRows] = [stages.map(() => 0), stages.map(() => 0)];
  const turns: (Band & { stage: number })[] = [];

  /** The first (−1) or last (1) row of a source that a row of a stage reads. */
  const rowRead = (stage: number, row: number, { tensor, reading }: Source, side: 1 | -1): number => {
    const [index, y] = [Math.floor(row / heights[stage]), row % heights[stage]];
    const { stride, last } = centresOf(reading, heights[tensor]);
    const centre = Math.min(Math.floor(y * stride), last);
    return index * heights[tensor] + clampNumber(centre + side * (sideOf(reading) >> 1), 0, heights[tensor] - 1);
  };
  const oldestNeeded = (tensor: number): number => {
    const firstRows = stages.flatMap(({ sources }, reader) =>
      sources.filter((source) => source.tensor === tensor).map((source) => rowRead(reader, done[reader], source, -1)),
    );
    return Math.min(done[tensor], ...firstRows);
  };
  const advance = (stage: number, end: number): void => {
    const { sources, level } = stages[stage];
    for (const { rows } of bandsOf(Math.max(0, end - done[stage]), rowsAt(image, level, bandRows))) {
      const firstRow = done[stage];
      for (const source of sources) advance(source.tensor, rowRead(stage, firstRow + rows - 1, source, 1) + 1);
      ringRows[stage] = Math.max(ringRows[stage], firstRow + rows - oldestNeeded(stage));
      turns.push({ stage, firstRow, rows });
      done[stage] += rows;
    }
  };
  advance(stages.length - 1, heights[stages.length - 1] * image.batch);
  return { turns, ringRows };
}

/** The rows of a smaller tensor that stand for a band of the image's. */
export function rowsAt(image: Size, level: number, bandRows: number): number {
  return Math.ceil((bandRows * sizeAt(image, level).height) / image.height);
}
