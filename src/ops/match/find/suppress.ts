// Keeps one of each set of overlapping candidates.

import type { Box, Candidate } from './search.js';

/** Of the smaller box. Neighbouring occurrences may share a border, or a transparent corner. */
const MAX_OVERLAP = 0.25;

function overlapOf(a: Box, b: Box): number {
  const width = Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x);
  const height = Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y);
  return (Math.max(width, 0) * Math.max(height, 0)) / Math.min(a.width * a.height, b.width * b.height);
}

/** Best first; of equals the larger, and then in row order. A flat template matches itself at any shift, so it never overlaps. */
export function suppressOverlaps(candidates: readonly Candidate[], isFlat: boolean): Candidate[] {
  const allowed = isFlat ? 0 : MAX_OVERLAP;
  const [cellWidth, cellHeight, right] = candidates.reduce(
    (most, { x, width, height }) => [Math.max(most[0], width), Math.max(most[1], height), Math.max(most[2], x)],
    [1, 1, 0],
  );
  // Boxes that overlap start in neighbouring cells of this grid.
  const columns = Math.floor(right / cellWidth) + 2;
  const neighbours = [-1, 0, 1].flatMap((row) => [-1, 0, 1].map((column) => row * columns + column));
  const grid = new Map<number, Candidate[]>();
  const ranked = candidates.toSorted((a, b) => a.mismatch - b.mismatch || b.scale - a.scale || a.y - b.y || a.x - b.x);
  return ranked.filter((candidate) => {
    const cell = Math.floor(candidate.y / cellHeight) * columns + Math.floor(candidate.x / cellWidth);
    const isTaken = neighbours.some((step) =>
      grid.get(cell + step)?.some((kept) => overlapOf(kept, candidate) > allowed),
    );
    if (!isTaken) grid.set(cell, [...(grid.get(cell) ?? []), candidate]);
    return !isTaken;
  });
}
