// Which pixels of a span join which of their earlier neighbours. A link that other links imply is left out.

import { consecutive, param, type Seen } from '../../engine/index.js';
import { branch, clamp, concat, constant, laneOf, min, type Value } from '../../kernel/index.js';
import { bitsIf, lowBits, SPAN, WHOLE_SPAN } from './spans.js';

export type Connectivity = 4 | 8;

/** The structure of a rule for making regions. */
export type Joining = { readonly connectivity: Connectivity } & Membership;

/** Regions are made of the pixels of every value but one, or of only one. */
type Membership = { readonly background: number } | { readonly only: number };

/** The image to find regions in. Neighbours join unless they differ by more than the tolerance, if there is one. */
export const REGION_SOURCE = param.group({
  image: param.inputImage,
  byHeight: param.divisor,
  /** Of all the images of a batch. */
  rows: param.i32,
  tolerance: param.optional(param.number),
});

/** The most runs that a span can have. Without a tolerance, only background parts them. */
export function maxRunsOf({ tolerance }: { readonly tolerance?: unknown }): number {
  return tolerance === undefined ? SPAN / 2 : SPAN;
}

/**
 * Links are two words of two 16-bit fields, each with a bit for every pixel of the span: up and left, then up-left and
 * up-right. Only the first pixel has a link to the left, as the others have their runs.
 */
export const DIRECTIONS = [
  { dx: [0, -1], dy: [-1, 0] },
  { dx: [-1, 1], dy: [-1, -1] },
] as const;

export function linkWords({ connectivity }: Joining): number {
  return connectivity / 4;
}

/** The sides of its tile that a span touches. */
export interface TileEdges {
  readonly top: Value;
  readonly left: Value;
  readonly right: Value;
}

export interface ScannedSpan {
  /** As `Runs` holds it. */
  readonly word: Value;
  /** The links within the tile, and those that leave it. */
  readonly inner: Value[];
  readonly outer: Value[];
}

/** A span outside the image is empty. */
export function scanSpan(
  { image, byHeight, rows, tolerance }: Seen<typeof REGION_SOURCE>,
  rule: Joining,
  { column, row }: { column: Value; row: Value },
  edges: TileEdges,
): ScannedSpan {
  const { pitch } = image;
  const first = image.rowStart(row).add(column.mul(SPAN));
  const pixelsAt = (offset: Value | number): Value =>
    image.elements.gatherLoosely(consecutive(first.add(offset), SPAN));
  const widthLeft = image.width.sub(column.mul(SPAN));
  const membersOf = (values: Value): Value =>
    ('only' in rule ? values.eq(rule.only) : values.ne(rule.background)).bitMask();
  const joined = (a: Value, b: Value): Value =>
    (tolerance ? a.absDiff(b).le(tolerance.as(image.dtype)) : constant(1, 'bool').splat(a.lanes)).bitMask();
  const here = pixelsAt(0);
  const inside = lowBits(clamp(widthLeft, 0, SPAN)).and(bitsIf(row.lt(rows), WHOLE_SPAN));
  const members = membersOf(here).and(inside);

  const scan = (): Value => {
    const [left, above, aboveLeft] = [-1, pitch.neg(), pitch.neg().sub(1)].map(pixelsAt);
    const hasLeft = bitsIf(column.gt(0), 1).or(WHOLE_SPAN - 1);
    const hasAbove = bitsIf(byHeight.divide(row).remainder.gt(0), WHOLE_SPAN);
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
    const words = [members.or(starts.shl(SPAN)), up.or(leftward.shl(SPAN))];
    if (rule.connectivity === 4) return concat(words);

    const hasRight = lowBits(min(widthLeft.sub(1), SPAN)).and(hasAbove);
    const membersAboveRight = membersOf(pixelsAt(pitch.neg().add(1))).and(hasRight);
    const unlinked = members.xor(toAbove);
    const upLeft = unlinked.and(membersAboveLeft).and(toLeft.not());
    const upRight = unlinked.and(membersAboveRight).and(members.shr(1).not());
    return concat([...words, upLeft.or(upRight.shl(SPAN))]);
  };
  const words = branch(members.eq(0), () => constant(0, 'u32').splat(1 + linkWords(rule)), scan);

  const leaving = [
    bitsIf(edges.top, WHOLE_SPAN).or(bitsIf(edges.left, 2 ** SPAN)),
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
