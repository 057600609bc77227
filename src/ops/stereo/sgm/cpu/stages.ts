// A launch sweeps one band, and works on the rows of its neighbour. Workers that finish their strips early take more of
// the rows, so a slow core holds the others up far less than if each had a launch of its own.

import type { Kernel } from '../../../../engine/index.js';
import { argument, groupIndex, type Value, when } from '../../../../kernel/index.js';
import type { CpuVariant } from './chunks.js';
import { costRow } from './costs.js';
import { sweepStrip } from './sweep.js';
import { finishRow } from './winners.js';

function stripOrRow(onStrip: (strip: Value) => void, onRow: (row: Value) => void): void {
  const strips = argument('strips');
  when(
    groupIndex().lt(strips),
    () => onStrip(groupIndex()),
    () => onRow(groupIndex().sub(strips)),
  );
}

/** Finds the costs of the band below the one that it sweeps. */
export const descending: Kernel<CpuVariant & { planeBytes: number }> = {
  name: 'stereoDown',
  body: (variant) =>
    stripOrRow(
      (strip) => sweepStrip(strip, { ...variant, sign: 1 }),
      (row) => costRow(row, variant),
    ),
};

/** Finishes the band below the one that it sweeps. */
export const ascending: Kernel<CpuVariant> = {
  name: 'stereoUp',
  body: (variant) =>
    stripOrRow(
      (strip) => sweepStrip(strip, { ...variant, sign: -1 }),
      (row) => finishRow(row, variant),
    ),
};
