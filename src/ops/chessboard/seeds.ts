// Places from which a board might be grown: a saddle, with the distance to the next corner along each of its edges.

import { times } from '../../image/integers.js';
import type { Point } from '../../image/point.js';
import { edgeLength, type Walk } from './look.js';
import type { Level } from './pyramid.js';
import { RING_RADIUS, saddlesIn } from './saddles.js';
import { type Axes, scaled, thicknessOf } from './vectors.js';

export interface Seed {
  readonly place: Point;
  readonly axes: Axes;
}

/** A board has many corners, and any one will do, so only a level's strongest saddles are tried. */
const FEWEST_SADDLES = 300;
const TILES_FOR_EACH_SADDLE = 100;

/** In a level's pixels. Larger squares are found in a smaller level. It widens, as the edge's direction is rough. */
const WALK: Walk = { from: 2, to: 28, by: 1, width: (distance) => 1 + distance / 5 };

/** As a share of a square: a ring that stays within a corner's four. */
const WIDE_RING = 0.7;

const CIRCLE = times(24, (at) => ({ x: Math.cos((at * Math.PI) / 12), y: Math.sin((at * Math.PI) / 12) }));

/** The two lines through a saddle, if the brightness around it crosses its mean just four times. */
function edgesAt(level: Level, { x, y }: Point, radius: number): Axes | undefined {
  const ring = CIRCLE.map((point) => level.at(x + radius * point.x, y + radius * point.y));
  const mean = ring.reduce((sum, value) => sum + value) / ring.length;
  const angles: number[] = [];
  for (const [at, value] of ring.entries()) {
    const next = ring[(at + 1) % ring.length];
    if (value > mean !== next > mean) angles.push(((at + (mean - value) / (next - value)) * 2 * Math.PI) / ring.length);
  }
  if (angles.length !== 4) return undefined;
  const [first, second] = [0, 1].map((at) => (angles[at] + angles[at + 2] - Math.PI) / 2);
  return [
    { x: Math.cos(first), y: Math.sin(first) },
    { x: Math.cos(second), y: Math.sin(second) },
  ];
}

/** The shorter of the steps to the next corner, either way along an edge. */
function stepAlong(level: Level, place: Point, edge: Point, aside: Point): Point | undefined {
  const [forth, back] = [level.scale, -level.scale].map(
    (pixel) => edgeLength(level, place, scaled(edge, pixel), scaled(aside, pixel), WALK) || Infinity,
  );
  const length = Math.min(forth, back);
  return length < Infinity ? scaled(edge, length * level.scale) : undefined;
}

function axesAt(level: Level, place: Point, radius: number): Axes | undefined {
  const edges = edgesAt(level, place, radius);
  const across = edges && stepAlong(level, place, edges[0], edges[1]);
  const down = across && stepAlong(level, place, edges[1], edges[0]);
  return down && [across, down];
}

/** The most promising first. */
export function* seedsIn(level: Level): Generator<Seed> {
  const limit = Math.max(FEWEST_SADDLES, level.saddles.data.length / TILES_FOR_EACH_SADDLE);
  const radius = RING_RADIUS * level.scale;
  for (const saddle of saddlesIn(level.saddles, limit)) {
    const place = level.inPicture(saddle);
    const rough = axesAt(level, place, radius);
    if (!rough) continue;
    // Close to the corner, blur makes a slanted board's edges look more nearly square than they are.
    const wider = WIDE_RING * thicknessOf(rough);
    yield { place, axes: (wider > radius && axesAt(level, place, wider)) || rough };
  }
}
