// Which pixels of a cell join which of their earlier neighbours. A link that other links imply is left out.

import { consecutive, Keyed } from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import {
  argument,
  branch,
  clamp,
  concat,
  constant,
  Divisor,
  input,
  laneOf,
  min,
  type Value,
} from '../../kernel/index.js';
import { bitsIf, CELL, lowBits, WHOLE_CELL } from './cells.js';

/** Says what makes a region. It is a kernel's variant, so its numbers are arguments. */
export abstract class Joining extends Keyed {
  abstract readonly dtype: DType;
  /** 8 suits only a rule under which neighbouring members always join. */
  abstract readonly connectivity: 4 | 8;
  /** The most runs that a cell can have. */
  abstract readonly maxRuns: number;
  /** Whether pixels belong to any region. */
  abstract isMember(values: Value): Value;
  /** Whether neighbours, given that both are members, belong to the same one. */
  abstract joins(values: Value, neighbours: Value): Value;
}

/**
 * Links are two words of two 16-bit fields, each with a bit for every pixel of the cell: up and left, then up-left and
 * up-right. Only the first pixel has a link to the left, as the others have their runs.
 */
export const DIRECTIONS = [
  { dx: [0, -1], dy: [-1, 0] },
  { dx: [-1, 1], dy: [-1, -1] },
] as const;

export function linkWords({ connectivity }: Joining): number {
  return connectivity / 4;
}

/** The sides of its tile that a cell touches. */
export interface TileEdges {
  readonly top: Value;
  readonly left: Value;
  readonly right: Value;
}

export interface ScannedCell {
  /** As `Runs` holds it. */
  readonly word: Value;
  /** The links within the tile, and those that leave it. */
  readonly inner: Value[];
  readonly outer: Value[];
}

/** A cell outside the image is empty. */
export function scanCell(rule: Joining, column: Value, row: Value, edges: TileEdges): ScannedCell {
  const source = input('source', rule.dtype);
  const pitch = argument('cellsPerRow').mul(CELL);
  const first = row.mul(pitch).add(column.mul(CELL));
  const pixelsAt = (offset: Value | number): Value => source.gatherLoosely(consecutive(first.add(offset), CELL));
  const widthLeft = argument('width').sub(column.mul(CELL));
  const membersOf = (values: Value): Value => rule.isMember(values).bitMask();
  const here = pixelsAt(0);
  const inside = lowBits(clamp(widthLeft, 0, CELL)).and(bitsIf(row.lt(argument('rows')), WHOLE_CELL));
  const members = membersOf(here).and(inside);

  const scan = (): Value => {
    const [left, above, aboveLeft] = [-1, pitch.neg(), pitch.neg().sub(1)].map(pixelsAt);
    const hasLeft = bitsIf(column.gt(0), 1).or(WHOLE_CELL - 1);
    const hasAbove = bitsIf(new Divisor('byHeight').divide(row).remainder.gt(0), WHOLE_CELL);
    const joined = (a: Value, b: Value): Value => rule.joins(a, b).bitMask();
    /** A row's bits for the pixels one to the left, where only the first is not already known. */
    const slid = (bits: Value, firstBit: Value): Value => bits.shl(1).or(firstBit).and(hasLeft);

    const [beforeHere, beforeAbove] = [laneOf(left, 0), laneOf(aboveLeft, 0)];
    const membersAbove = membersOf(above).and(hasAbove);
    const membersLeft = slid(members, membersOf(beforeHere));
    const membersAboveLeft = slid(membersAbove, membersOf(beforeAbove)).and(hasAbove);
    const toLeft = members.and(membersLeft).and(joined(here, left));
    const toAbove = members.and(membersAbove).and(joined(here, above));

    // Of four links around a square, one can go: the upward one, or at a tile's side the one that leaves the tile.
    const leftToAbove = slid(toAbove, joined(beforeHere, beforeAbove)).and(membersAboveLeft);
    const squares = toLeft.and(toAbove).and(leftToAbove).and(joined(above, aboveLeft));
    const side = bitsIf(edges.left, 1);
    const up = toAbove.xor(squares.and(side.not()));
    const leftward = toLeft.and(1).xor(squares.and(side).and(bitsIf(edges.top.not(), 1)));
    const starts = members.and(toLeft.not().or(1));
    const words = [members.or(starts.shl(CELL)), up.or(leftward.shl(CELL))];
    if (rule.connectivity === 4) return concat(words);

    const hasRight = lowBits(min(widthLeft.sub(1), CELL)).and(hasAbove);
    const membersAboveRight = membersOf(pixelsAt(pitch.neg().add(1))).and(hasRight);
    const unlinked = members.xor(toAbove);
    const upLeft = unlinked.and(membersAboveLeft).and(toLeft.not());
    const upRight = unlinked.and(membersAboveRight).and(members.shr(1).not());
    return concat([...words, upLeft.or(upRight.shl(CELL))]);
  };
  const words = branch(members.eq(0), () => constant(0, 'u32').splat(1 + linkWords(rule)), scan);

  const leaving = [
    bitsIf(edges.top, WHOLE_CELL).or(bitsIf(edges.left, 2 ** CELL)),
    bitsIf(edges.top, 0xffffffff)
      .or(bitsIf(edges.left, 1))
      .or(bitsIf(edges.right, 2 ** 31)),
  ].slice(0, linkWords(rule));
  return {
    word: laneOf(words, 0),
    inner: leaving.map((bits, at) => laneOf(words, 1 + at).and(bits.not())),
    outer: leaving.map((bits, at) => laneOf(words, 1 + at).and(bits)),
  };
}
