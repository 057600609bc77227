// A drawing as strokes: rectangles of one colour within a band of rows, painted in the order that they were added.

import { nextPowerOfTwo } from '../../image/integers.js';

export const BAND_BITS = 3;
export const BAND_ROWS = 2 ** BAND_BITS;

/**
 * In the table: a stroke's first column, the one past its last, and a word that holds its first and last rows in the band,
 * in `BAND_BITS` each, below the number of its colour.
 */
export const STROKE_WORDS = 3;

export const MAX_COLORS = 2 ** (31 - 2 * BAND_BITS);

/** While strokes are gathered, each also has its band. */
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
    this.addInBand(y, y, left, right);
  }

  /** The same for the rows from `top` to `bottom`, which may lie anywhere. */
  addRows(top: number, bottom: number, left: number, right: number): void {
    const last = Math.min(bottom, this.height - 1);
    for (let y = Math.max(top, 0); y <= last; y = (y | (BAND_ROWS - 1)) + 1) {
      this.addInBand(y, Math.min(y | (BAND_ROWS - 1), last), left, right);
    }
  }

  /**
   * The index at which each band's strokes start, and the last band's end, followed by the strokes. Its length is rounded
   * up, so that the frames of a video share a plan.
   */
  table(): Int32Array {
    const { gathered, length } = this;
    const bands = Math.ceil(this.height / BAND_ROWS);
    const table = new Int32Array(nextPowerOfTwo(bands + 1 + (length / GATHERED_WORDS) * STROKE_WORDS));
    for (let at = 0; at < length; at += GATHERED_WORDS) table[gathered[at]] += STROKE_WORDS;
    // Each band's entry is first its end, and moves to its start as the band is filled from behind.
    table[0] += bands + 1;
    for (let band = 1; band <= bands; band++) table[band] += table[band - 1];
    for (let at = length - GATHERED_WORDS; at >= 0; at -= GATHERED_WORDS) {
      const place = table[gathered[at]] - STROKE_WORDS;
      table[gathered[at]] = place;
      table[place] = gathered[at + 1];
      table[place + 1] = gathered[at + 2];
      table[place + 2] = gathered[at + 3];
    }
    return table;
  }

  private addInBand(top: number, bottom: number, left: number, right: number): void {
    const first = Math.max(Math.ceil(left), 0);
    const end = Math.min(Math.floor(right) + 1, this.width);
    if (!(first < end)) return;
    if (this.length === this.gathered.length) {
      const longer = new Int32Array(4 * this.length);
      longer.set(this.gathered);
      this.gathered = longer;
    }
    const { gathered, length } = this;
    gathered[length] = top >> BAND_BITS;
    gathered[length + 1] = first;
    gathered[length + 2] = end;
    gathered[length + 3] = (((this.color << BAND_BITS) | (bottom % BAND_ROWS)) << BAND_BITS) | (top % BAND_ROWS);
    this.length += GATHERED_WORDS;
  }
}
