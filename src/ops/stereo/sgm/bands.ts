// A batch is matched as one tall image, because the penalties end every path at each image's edge.

import { param } from '../../../engine/index.js';
import { ceilDivide, times } from '../../../image/integers.js';

/** Consecutive rows of that tall image. */
export interface Band {
  readonly firstRow: number;
  readonly rows: number;
}

export const BAND = param.group({ firstRow: param.i32, rows: param.i32 });

export function bandsOf(totalRows: number, rowsInBand: number): Band[] {
  return times(ceilDivide(totalRows, rowsInBand), (band) => {
    const firstRow = band * rowsInBand;
    return { firstRow, rows: Math.min(rowsInBand, totalRows - firstRow) };
  });
}
