// A drawing as strokes: stretches of a row in one colour, which are painted in the order that they were added.

import { nextPowerOfTwo } from '../../image/integers.js';

/** In the table: a stroke's first pixel, the one past its last, and the number of its colour. */
export const STROKE_WORDS = 3;

/** The same while they are gathered, after the row. */
const GATHERED_WORDS = STROKE_WORDS + 1;

export class Strokes {
  readonly width: number;
  readonly height: number;
  /** Of the strokes to come. */
  color = 0;
  private gathered = new Int32Array(256 * GATHERED_WORDS);
  private length = 0;

  constructor({ width, height }: { width: number; height: number }) {
    this.width = width;
    this.height = height;
  }

  /** Visits the image's rows from `top` to `bottom`, so that a shape costs no more for reaching far outside. */
  eachRow(top: number, bottom: number, visit: (y: number) => void): void {
    const last = Math.min(bottom, this.height - 1);
    for (let y = Math.max(Math.ceil(top), 0); y <= last; y++) visit(y);
  }

  /** The pixels of one of the image's rows whose centres lie from `left` to `right`, both included. */
  add(y: number, left: number, right: number): void {
    const first = Math.max(Math.ceil(left), 0);
    const end = Math.min(Math.floor(right) + 1, this.width);
    if (!(first < end)) return;
    if (this.length === this.gathered.length) {
      const longer = new Int32Array(2 * this.length);
      longer.set(this.gathered);
      this.gathered = longer;
    }
    const { gathered, length } = this;
    gathered[length] = y;
    gathered[length + 1] = first;
    gathered[length + 2] = end;
    gathered[length + 3] = this.color;
    this.length += GATHERED_WORDS;
  }

  /**
   * The index at which each row's strokes start, and the last row's end, followed by the strokes. Its length is rounded up,
   * so that the frames of a video share a plan.
   */
  table(): Int32Array {
    const { gathered, length, height } = this;
    const table = new Int32Array(nextPowerOfTwo(height + 1 + (length / GATHERED_WORDS) * STROKE_WORDS));
    for (let at = 0; at < length; at += GATHERED_WORDS) table[gathered[at]] += STROKE_WORDS;
    // Each row's entry is first its end, and moves to its start as the row is filled from behind.
    table[0] += height + 1;
    for (let y = 1; y <= height; y++) table[y] += table[y - 1];
    for (let at = length - GATHERED_WORDS; at >= 0; at -= GATHERED_WORDS) {
      const place = table[gathered[at]] - STROKE_WORDS;
      table[gathered[at]] = place;
      table[place] = gathered[at + 1];
      table[place + 1] = gathered[at + 2];
      table[place + 2] = gathered[at + 3];
    }
    return table;
  }
}
