import { ceilDivide, times } from '../image/integers.js';
import type { Download } from './backend.js';

/** The part of a download that starts this many bytes into its buffer. */
export interface Piece<Buffer> extends Download<Buffer> {
  readonly offset: number;
}

export function piecesOf<Buffer>(downloads: readonly Download<Buffer>[], mostBytes: number): Piece<Buffer>[] {
  return downloads.flatMap(({ buffer, into }) =>
    times(ceilDivide(into.length, mostBytes), (at) => {
      const offset = at * mostBytes;
      return { buffer, offset, into: into.subarray(offset, offset + mostBytes) };
    }),
  );
}
