// Goes round one border of a bitmap at a time, with the points of Suzuki and Abe's method.
//
// A crack is a place in a row where the bits change. Cracks are numbered in row order, and each belongs to one border.

import { EMPTY_ROWS } from './bitmap.js';

/** Directions run anticlockwise from east. */
const DX = Int8Array.of(1, 1, 0, -1, -1, -1, 0, 1);
const DY = Int8Array.of(0, -1, -1, -1, 0, 1, 1, 1);
const EAST = 0;
const WEST = 4;

/** A move is a direction, and above it a bit for each crack beside the pixel that the border passes. */
const PASSES_WEST = 8;
const PASSES_EAST = 16;

/** Of a 3×3 neighbourhood as nine bits in row order. */
function isSetToward(neighbours: number, direction: number): boolean {
  return ((neighbours >> (3 * DY[direction & 7] + DX[direction & 7] + 4)) & 1) === 1;
}

let moves: Uint8Array | undefined;

/** By the neighbourhood, and the direction of the move before. */
function moveTable(): Uint8Array {
  moves ??= Uint8Array.from({ length: 512 * 8 }, (_, index) => {
    let passed = 0;
    for (let turn = 1; turn <= 8; turn++) {
      const direction = (index + 4 + turn) & 7;
      if (isSetToward(index >> 3, direction)) return direction | passed;
      passed |= direction === WEST ? PASSES_WEST : direction === EAST ? PASSES_EAST : 0;
    }
    return passed;
  });
  return moves;
}

function countBits(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = ((pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333)) | 0;
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

function lowestBit(word: number): number {
  return 31 - Math.clz32(word & -word);
}

function neighboursOf(bits: DataView, rowBytes: number, pixel: number): number {
  const byte = (pixel - 1) >> 3;
  const shift = (pixel - 1) & 7;
  const above = (bits.getUint16(byte - rowBytes, true) >> shift) & 7;
  const level = (bits.getUint16(byte, true) >> shift) & 7;
  const below = (bits.getUint16(byte + rowBytes, true) >> shift) & 7;
  return above | (level << 3) | (below << 6);
}

export class BorderFollower {
  /** For each crack, the border that has passed it, or 0. Numbers start at 1, so the odd cracks lead into a blob. */
  readonly owners: Int32Array;
  /** The last border's x and y at each turn. */
  turns = new Int32Array(1024);
  turnsLength = 0;
  private readonly bits: DataView;
  private readonly rowBits: number;
  private readonly steps: Int32Array;
  private readonly moves = moveTable();
  /** Two numbers for each word: the pixels that differ from the one to their left, and the first such crack's number. */
  private readonly cracks: Int32Array;
  /** Where in `cracks` the last border started. */
  private cursor = 0;

  constructor(words: Uint32Array, wordsPerRow: number) {
    this.bits = new DataView(words.buffer, words.byteOffset, words.byteLength);
    this.rowBits = 32 * wordsPerRow;
    this.steps = Int32Array.from(DX, (dx, direction) => DY[direction] * this.rowBits + dx);
    this.cracks = new Int32Array(2 * words.length);
    this.owners = new Int32Array(this.numberCracks(new Int32Array(words.buffer, words.byteOffset, words.length)));
  }

  /** Claims the cracks of the border that starts at one, and notes its turns. Borders must come in row order. */
  follow(crack: number, owner: number): void {
    const { bits, rowBits, cracks, moves, owners, steps } = this;
    const isHole = crack % 2 === 0;
    const start = this.pixelAfter(crack) - Number(isHole);
    // The pixel before the start is the first that lies clockwise from the crack.
    let neighbours = neighboursOf(bits, rowBits >> 3, start);
    let back = isHole ? EAST : WEST;
    for (let turn = 0; turn < 8 && !isSetToward(neighbours, back); turn++) back = (back - 1) & 7;
    const isAlone = !isSetToward(neighbours, back);
    const arrival = isAlone ? WEST : back ^ 4;

    let x = start % rowBits;
    let y = ((start / rowBits) | 0) - EMPTY_ROWS.above;
    let length = 0;
    let pixel = start;
    let direction = arrival;
    do {
      const move = moves[(neighbours << 3) | direction];
      if (length === this.turns.length) this.lengthenTurns();
      this.turns[length] = x;
      this.turns[length + 1] = y;
      // Which way a border goes next cannot be foreseen, so arithmetic stands in for branches.
      length += ((((move ^ direction) & 7) + 7) >> 2) & 2;
      direction = move & 7;
      // These are all ones or 0, and `owners[0]` takes what is not a claim.
      const west = -(move & PASSES_WEST) >> 31;
      const east = -(move & PASSES_EAST) >> 31;
      const step = steps[direction];
      const seen = neighbours;
      let count = 0;
      // Along a straight side the same move repeats, and no step waits for the one before.
      do {
        const changes = cracks[2 * (pixel >> 5)];
        const first = cracks[2 * (pixel >> 5) + 1] + countBits(changes & ~(-1 << (pixel & 31)));
        owners[first & west] = owner;
        owners[(first + ((changes >> (pixel & 31)) & 1)) & east] = owner;
        const stride = count > 0 && (direction & 3) === 0 ? this.levelRun(pixel, direction) : 1;
        pixel += stride * step;
        count += stride;
        neighbours = neighboursOf(bits, rowBits >> 3, pixel);
      } while (neighbours === seen && moves[(seen << 3) | direction] === move && pixel !== start && !isAlone);
      x += count * DX[direction];
      y += count * DY[direction];
    } while (!isAlone && (pixel !== start || direction !== arrival));
    this.turnsLength = length;
  }

  /** From a pixel with no crack beside it in three rows: how many such lie in a line east or west, within one word. */
  private levelRun(pixel: number, direction: number): number {
    const { cracks } = this;
    const from = direction === EAST ? pixel + 1 : pixel;
    const at = 2 * (from >> 5);
    const row = this.rowBits >> 4;
    const changes = cracks[at - row] | cracks[at] | cracks[at + row];
    const bit = from & 31;
    if (direction === WEST) return Math.min(Math.clz32(changes << (31 - bit)), bit + 1);
    return changes >>> bit === 0 ? 32 - bit : lowestBit(changes >> bit);
  }

  /** Gives 1 more than their count. */
  private numberCracks(words: Int32Array): number {
    const { cracks } = this;
    let next = 1;
    for (let at = 1; at < words.length; at++) {
      const changes = words[at] ^ ((words[at] << 1) | (words[at - 1] >>> 31));
      cracks[2 * at] = changes;
      cracks[2 * at + 1] = next;
      next += countBits(changes);
    }
    return next;
  }

  private pixelAfter(crack: number): number {
    const { cracks } = this;
    let at = this.cursor;
    while (cracks[at + 3] <= crack) at += 2;
    this.cursor = at;
    let rest = cracks[at];
    for (let skipped = cracks[at + 1]; skipped < crack; skipped++) rest &= rest - 1;
    return 16 * at + lowestBit(rest);
  }

  private lengthenTurns(): void {
    const longer = new Int32Array(2 * this.turns.length);
    longer.set(this.turns);
    this.turns = longer;
  }
}
