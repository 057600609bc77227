import type { Point } from '../../image/point.js';
import type { Seed } from './seeds.js';
import { thicknessOf } from './vectors.js';

/** Corners in cells of about a square, so that a pattern that fills the picture takes time in proportion. */
export class Places {
  readonly #side: number;
  readonly #rows: Point[][][] = [];

  constructor(corners: readonly Seed[]) {
    this.#side = thicknessOf(corners[0].axes);
    for (const corner of corners) this.add(corner);
  }

  add({ place }: Seed): void {
    const [column, row] = [this.#cellOf(place.x), this.#cellOf(place.y)];
    this.#rows[row] ??= [];
    this.#rows[row][column] = [...(this.#rows[row][column] ?? []), place];
  }

  /** Whether a place is one of these corners. */
  has({ place: { x, y }, axes }: Seed): boolean {
    const radius = thicknessOf(axes) / 3;
    const isNear = (other: Point): boolean => Math.abs(other.x - x) < radius && Math.abs(other.y - y) < radius;
    for (let row = this.#cellOf(y - radius); row <= this.#cellOf(y + radius); row++) {
      const cells = this.#rows[row];
      for (let column = this.#cellOf(x - radius); cells && column <= this.#cellOf(x + radius); column++) {
        if (cells[column]?.some(isNear)) return true;
      }
    }
    return false;
  }

  #cellOf(coordinate: number): number {
    return Math.max(Math.floor(coordinate / this.#side), 0);
  }
}
