// Grows a lattice from a seed, by following each corner's edges to the next.

import type { Point } from '../../image/point.js';
import { edgeLength, type Look, lookAt, type Walk } from './look.js';
import { Places } from './places.js';
import { levelFor, type Pyramid } from './pyramid.js';
import type { Seed } from './seeds.js';
import { centreOfSymmetry } from './symmetry.js';
import { type Axes, lengthOf, minus, plus, scaled, thicknessOf } from './vectors.js';

export interface Corner extends Seed, Look {
  /** The share of its squares that was seen to be plain. */
  readonly reach: number;
}

/** A corner with its column and row, counted from the seed. */
export interface LatticeCorner extends Corner {
  readonly column: number;
  readonly row: number;
}

/** The fewest pixels within a corner's reach, in the level that it is looked for in. */
const REACH_PIXELS = 4;
const THINNEST_SQUARE = 3;
/** A larger ratio of its sides is no square seen at a slant. */
const MAX_ELONGATION = 6;

/** In squares. The second is for outer squares that the paper's or the picture's edge cuts short. */
const REACHES = [0.4, 0.22];
/** The rest is for a guess's error. */
const ROOM_SHARE = 0.7;

/** Most of a board's corners are this plain. */
const CLEAR_FLAW = 0.12;
/** The board's own edge passes for a corner with a little more than this. */
const MAX_FLAW = 0.25;
/** For a seed that has yet to be centred, and where a corner must be but glare or a shadow spoils it. */
const ROUGH_FLAW = 0.6;

/** In grey levels, and as a share of the neighbour's. */
const MIN_CONTRAST = 4;
const MIN_CONTRAST_RATIO = 0.15;

/** In squares. Close to a wide lens, a square may be half or twice as long as the one before it. */
const WALK: Walk = { from: 0.25, to: 2.2, by: 0.1, width: () => 0.3 };

const MOVES = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
] as const;

/** Where a step like one from here may be known: back or forth along its axis, and to the side. The nearest first. */
const LIKE_STEPS = [
  [-1, 0],
  [0, 0],
  [0, 1],
  [0, -1],
  [-1, 1],
  [-1, -1],
] as const;

export function isClear({ flaw }: Look): boolean {
  return flaw < CLEAR_FLAW;
}

/** Large squares may have a corner close to the picture's edge, where the lens most needs one. It gets what room there is. */
function reachesAt([picture]: Pyramid, place: Point, [across, down]: Axes): number[] {
  const room = picture.roomAround(place);
  const fits = (['x', 'y'] as const).map((axis) => room[axis] / (Math.abs(across[axis]) + Math.abs(down[axis])));
  const reach = ROOM_SHARE * Math.min(...fits);
  const isOfUse = reach < REACHES[1] && reach * thicknessOf([across, down]) >= REACH_PIXELS;
  return isOfUse ? [...REACHES, reach] : REACHES;
}

function cornerNear(pyramid: Pyramid, { place: guess, axes }: Seed, maxFlaw = MAX_FLAW): Corner | undefined {
  const thickness = thicknessOf(axes);
  if (!(thickness >= THINNEST_SQUARE) || axes.some((axis) => lengthOf(axis) > MAX_ELONGATION * thickness)) return;
  let best: Corner | undefined;
  for (const reach of reachesAt(pyramid, guess, axes)) {
    const level = levelFor(pyramid, thickness * reach, REACH_PIXELS);
    const place = centreOfSymmetry(level, guess, { axes, reach: [reach, reach] }, 0.1);
    const look = place && lookAt(level, place, axes, reach);
    if (!look || Math.abs(look.contrast) < MIN_CONTRAST || look.flaw > (best?.flaw ?? maxFlaw)) continue;
    best = { place, axes, reach, ...look };
    if (isClear(look)) break;
  }
  return best;
}

/** The corner that the edge along one of a corner's axes leads to, forwards for a `sign` of 1. */
function nextCorner(pyramid: Pyramid, from: Corner, axes: Axes, axis: number, sign: number): Corner | undefined {
  const [step, aside] = [scaled(axes[axis], sign), axes[1 - axis]];
  const level = levelFor(pyramid, thicknessOf(from.axes) * REACHES[0], REACH_PIXELS);
  const walked = edgeLength(level, from.place, step, aside, WALK);
  if (walked === undefined) return undefined;
  const length = walked || 1;
  const axesWith = (along: Point): Axes => (axis === 0 ? [along, aside] : [aside, along]);
  const guess = { place: plus(from.place, step, length), axes: axesWith(scaled(axes[axis], length)) };
  const corner = cornerNear(pyramid, guess);
  if (!corner || -corner.contrast / from.contrast < MIN_CONTRAST_RATIO) return undefined;
  return { ...corner, axes: axesWith(scaled(minus(corner.place, from.place), sign)) };
}

/** The corners that a seed leads to, which need not fill a rectangle. */
export function growLattice(pyramid: Pyramid, seed: Seed): LatticeCorner[] {
  const level = levelFor(pyramid, thicknessOf(seed.axes) * REACHES[0], REACH_PIXELS);
  const rough = lookAt(level, seed.place, seed.axes, REACHES[0]);
  const first = rough && rough.flaw < ROUGH_FLAW ? cornerNear(pyramid, seed) : undefined;
  if (!first || !isClear(first)) return [];
  const lattice = new Map<string, LatticeCorner>([['0,0', { ...first, column: 0, row: 0 }]]);
  const places = new Places([first]);
  const placeAt = (column: number, row: number): Point | undefined => lattice.get(`${column},${row}`)?.place;

  /** A corner's step along an axis, as the nearest known step has it. */
  const stepAt = ({ column, row, axes }: LatticeCorner, axis: number): Point => {
    const [right, down] = MOVES[axis];
    for (const [along, aside] of LIKE_STEPS) {
      const [x, y] = [column + along * right + aside * down, row + along * down + aside * right];
      const [from, to] = [placeAt(x, y), placeAt(x + right, y + down)];
      if (from && to) return minus(to, from);
    }
    return axes[axis];
  };

  let flawed = 0;
  // A map's iterator reaches the entries that are added meanwhile, which makes this a breadth-first search.
  for (const parent of lattice.values()) {
    for (const [at, [right, down]] of MOVES.entries()) {
      const [column, row] = [parent.column + right, parent.row + down];
      if (placeAt(column, row)) continue;
      const corner = nextCorner(pyramid, parent, [stepAt(parent, 0), stepAt(parent, 1)], at % 2, right + down);
      // A pattern that closes on itself, as a dartboard does, would never end.
      if (!corner || places.has(corner)) continue;
      places.add(corner);
      lattice.set(`${column},${row}`, { ...corner, column, row });
      if (!isClear(corner)) flawed++;
    }
    // Print and weaves have saddles everywhere, but few clear ones.
    if (flawed > MOVES.length + lattice.size / 2) return [];
  }
  return [...lattice.values()];
}

/** A corner that no edge led to, from the three others of a square: those in its row, in its column, and opposite. */
export function fourthCorner(
  pyramid: Pyramid,
  inRow: LatticeCorner,
  inColumn: LatticeCorner,
  opposite: LatticeCorner,
): LatticeCorner | undefined {
  const [column, row] = [inColumn.column, inRow.row];
  const [across, down] = [minus(inColumn.place, opposite.place), minus(inRow.place, opposite.place)];
  const axes: Axes = [scaled(across, column - opposite.column), scaled(down, row - opposite.row)];
  const corner = cornerNear(pyramid, { place: plus(inRow.place, across), axes }, ROUGH_FLAW);
  return corner && corner.contrast * opposite.contrast > 0 ? { ...corner, column, row } : undefined;
}
