// A batch is matched as one tall image, because the penalties end every path at each image's edge.

import { ceilDivide, times } from '../../../image/integers.js';

/** Consecutive rows of that tall image. */
export interface Band {
  readonly firstRow: number;
  readonly rows: number;
}

export function bandsOf(totalRows: number, rowsInBand: number): Band[] {
  return times(ceilDivide(totalRows, rowsInBand), (band) => {
    const firstRow = band * rowsInBand;
    return { firstRow, rows: Math.min(rowsInBand, totalRows - firstRow) };
  });
}
