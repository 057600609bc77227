// Follows the borders of a bitmap, in the order and with the points of Suzuki and Abe's method.
//
// A crack is a place in a row where the bits change. Each belongs to one border, so a border starts at the first crack that
// no earlier one has passed, and the borders crossed on the way there tell what surrounds it.

import type { Point } from '../../image/point.js';
import { EMPTY_ROWS } from './bitmap.js';

/** A border of a mask's set pixels: around a blob, or around a hole in one. */
export interface Contour {
  /** The set pixels at which it turns: anticlockwise on the screen, or clockwise for a hole. */
  points: Point[];
  /** Of the polygon through the points, so 0 for a line that is one pixel wide. */
  area: number;
  /** The smallest box of pixels that holds the points. */
  x: number;
  y: number;
  width: number;
  height: number;
  isHole: boolean;
  /** The index of the contour just around this one, or −1. */
  parent: number;
}

/** Directions run anticlockwise from east. */
const DX = Int8Array.of(1, 1, 0, -1, -1, -1, 0, 1);
const DY = Int8Array.of(0, -1, -1, -1, 0, 1, 1, 1);
const [EAST, WEST] = [0, 4];

/** A move is a direction, and a flag for each crack beside the pixel that the border passes. */
const PASSES = { west: 8, east: 16 };

/** Of a 3×3 neighbourhood as nine bits in row order. */
function isSetToward(neighbours: number, direction: number): boolean {
  return ((neighbours >> (3 * DY[direction & 7] + DX[direction & 7] + 4)) & 1) === 1;
}

let moves: Uint8Array | undefined;

/** By the neighbourhood, and the direction back to the pixel before. */
function moveTable(): Uint8Array {
  moves ??= Uint8Array.from({ length: 512 * 8 }, (_, index) => {
    let passed = 0;
    for (let turn = 1; turn <= 8; turn++) {
      const direction = (index + turn) & 7;
      if (isSetToward(index >> 3, direction)) return direction | passed;
      passed |= direction === WEST ? PASSES.west : direction === EAST ? PASSES.east : 0;
    }
    return passed;
  });
  return moves;
}

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** Owns the cracks of a border that is left out. Others are owned by their contour's index plus 1, and 0 is nobody. */
const UNLISTED = -1;

export class BorderFollower {
  private readonly bits: DataView;
  private readonly rowBits: number;
  private readonly moves = moveTable();
  /** For each word: the pixels that differ from the one to their left, and how many such come before it. */
  private readonly cracks: Int32Array;
  private readonly cracksBefore: Int32Array;
  private readonly owners: Int32Array;
  /** The last border's x and y at each turn. */
  private turns = new Int32Array(1024);
  private turnsLength = 0;

  constructor(words: Uint32Array, wordsPerRow: number) {
    this.bits = new DataView(words.buffer, words.byteOffset, words.byteLength);
    this.rowBits = 32 * wordsPerRow;
    this.cracks = new Int32Array(words.length);
    this.cracksBefore = new Int32Array(words.length);
    this.owners = new Int32Array(this.findCracks(words));
  }

  /** In row order of their first pixels. What lies within a border that is too small is smaller still. */
  contours(holes: boolean, minArea: number): Contour[] {
    const { cracks, cracksBefore, owners } = this;
    const contours: Contour[] = [];
    // The innermost listed contour around the scan, and whether the last border that it crossed led into a blob.
    let around = -1;
    let isInBlob = false;
    for (let word = 0; word < cracks.length; word++) {
      let crack = cracksBefore[word];
      for (let rest = cracks[word]; rest !== 0; rest &= rest - 1, crack++) {
        if (owners[crack] === 0) {
          if (!holes && isInBlob) continue;
          // Rows begin and end empty, so the odd cracks lead out of a blob.
          const isHole = (crack & 1) === 1;
          const start = 32 * word + 31 - Math.clz32(rest & -rest) - Number(isHole);
          this.follow(start, isHole, contours.length + 1);
          const contour = this.describe(isHole, around, minArea);
          if (contour) contours.push(contour);
          else this.follow(start, isHole, UNLISTED);
        }
        isInBlob = (crack & 1) === 0;
        const index = owners[crack] - 1;
        if (index >= 0) around = around === index ? contours[index].parent : index;
      }
    }
    return contours;
  }

  private findCracks(words: Uint32Array): number {
    const { cracks, cracksBefore } = this;
    let count = 0;
    for (let at = 1; at < words.length; at++) {
      const changes = words[at] ^ ((words[at] << 1) | (words[at - 1] >>> 31));
      if (changes === 0) continue;
      cracks[at] = changes;
      cracksBefore[at] = count;
      count += countBits(changes);
    }
    return count;
  }

  /** The number of the crack to the left of a pixel. */
  private crackAt(pixel: number): number {
    return this.cracksBefore[pixel >> 5] + countBits(this.cracks[pixel >> 5] & ~(-1 << (pixel & 31)));
  }

  private neighboursOf(pixel: number): number {
    const { bits, rowBits } = this;
    const byte = (pixel - 1) >> 3;
    const rowBytes = rowBits >> 3;
    const shift = (pixel - 1) & 7;
    const above = (bits.getUint16(byte - rowBytes, true) >> shift) & 7;
    const level = (bits.getUint16(byte, true) >> shift) & 7;
    const below = (bits.getUint16(byte + rowBytes, true) >> shift) & 7;
    return above | (level << 3) | (below << 6);
  }

  private addTurn(x: number, y: number): void {
    if (this.turnsLength === this.turns.length) {
      const longer = new Int32Array(2 * this.turnsLength);
      longer.set(this.turns);
      this.turns = longer;
    }
    this.turns[this.turnsLength++] = x;
    this.turns[this.turnsLength++] = y;
  }

  /** Goes once round a border, claims its cracks, and notes its turns. */
  private follow(start: number, isHole: boolean, owner: number): void {
    const { moves, owners, rowBits } = this;
    let x = start % rowBits;
    let y = (start - x) / rowBits - EMPTY_ROWS.above;
    this.turnsLength = 0;
    // The pixel before the start is the first that lies clockwise from the crack.
    const neighbours = this.neighboursOf(start);
    let firstBack = isHole ? EAST : WEST;
    for (let turn = 0; turn < 8 && !isSetToward(neighbours, firstBack); turn++) firstBack = (firstBack - 1) & 7;
    const isAlone = !isSetToward(neighbours, firstBack);

    let pixel = start;
    let back = firstBack;
    do {
      const move = moves[(this.neighboursOf(pixel) << 3) | back];
      if (move & PASSES.west) owners[this.crackAt(pixel)] = owner;
      if (move & PASSES.east) owners[this.crackAt(pixel + 1)] = owner;
      const direction = move & 7;
      if (isAlone || direction !== (back ^ 4)) this.addTurn(x, y);
      x += DX[direction];
      y += DY[direction];
      pixel += DY[direction] * rowBits + DX[direction];
      back = direction ^ 4;
    } while (!isAlone && (pixel !== start || back !== firstBack));
  }

  private describe(isHole: boolean, parent: number, minArea: number): Contour | undefined {
    const { turns, turnsLength } = this;
    let lastX = turns[turnsLength - 2];
    let lastY = turns[turnsLength - 1];
    let left = lastX;
    let right = lastX;
    let top = lastY;
    let bottom = lastY;
    let twiceArea = 0;
    for (let at = 0; at < turnsLength; at += 2) {
      const x = turns[at];
      const y = turns[at + 1];
      twiceArea += (x + lastX) * (y - lastY);
      left = Math.min(left, x);
      right = Math.max(right, x);
      top = Math.min(top, y);
      bottom = Math.max(bottom, y);
      lastX = x;
      lastY = y;
    }
    const area = Math.abs(twiceArea) / 2;
    if (area < minArea) return undefined;
    const points = new Array<Point>(turnsLength >> 1);
    for (let at = 0; at < points.length; at++) points[at] = { x: turns[2 * at], y: turns[2 * at + 1] };
    return { points, area, x: left, y: top, width: right - left + 1, height: bottom - top + 1, isHole, parent };
  }
}
