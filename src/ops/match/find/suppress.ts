// Keeps one of each set of overlapping candidates.

import type { Box, Candidate } from './search.js';

/** Of the smaller box. Neighbouring occurrences may share a border, or a transparent corner. */
const MAX_OVERLAP = 0.25;

function overlapOf(a: Box, b: Box): number {
  const width = Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x);
  const height = Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y);
  return (Math.max(width, 0) * Math.max(height, 0)) / Math.min(a.width * a.height, b.width * b.height);
}

/** Boxes listed under each square of a grid that they touch. */
class BoxIndex {
  private readonly squares = new Map<number, Box[]>();
  private readonly side: number;
  private readonly columns: number;

  constructor(boxes: readonly Box[]) {
    const meanArea = boxes.reduce((sum, { width, height }) => sum + width * height, 0) / boxes.length;
    this.side = Math.ceil(2 * Math.sqrt(meanArea));
    this.columns = Math.ceil(boxes.reduce((right, { x, width }) => Math.max(right, x + width), 0) / this.side);
  }

  add(box: Box): void {
    this.someSquare(box, (key) => {
      const boxes = this.squares.get(key) ?? [];
      boxes.push(box);
      this.squares.set(key, boxes);
      return false;
    });
  }

  overlaps(box: Box, allowed: number): boolean {
    return this.someSquare(
      box,
      (key) => this.squares.get(key)?.some((other) => overlapOf(other, box) > allowed) ?? false,
    );
  }

  private someSquare({ x, y, width, height }: Box, test: (key: number) => boolean): boolean {
    const { side, columns } = this;
    for (let row = Math.floor(y / side); row * side < y + height; row++) {
      for (let column = Math.floor(x / side); column * side < x + width; column++)
        if (test(row * columns + column)) return true;
    }
    return false;
  }
}

/** Best first; of equals the larger, and then in row order. A flat template matches itself at any shift, so it never overlaps. */
export function suppressOverlaps(candidates: readonly Candidate[], isFlat: boolean): Candidate[] {
  const taken = new BoxIndex(candidates);
  const ranked = candidates.toSorted((a, b) => a.mismatch - b.mismatch || b.scale - a.scale || a.y - b.y || a.x - b.x);
  return ranked.filter((candidate) => {
    const isFree = !taken.overlaps(candidate, isFlat ? 0 : MAX_OVERLAP);
    if (isFree) taken.add(candidate);
    return isFree;
  });
}
