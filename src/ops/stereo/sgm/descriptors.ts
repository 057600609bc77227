// The census that the matcher compares, at two scales. Near neighbours keep edges sharp, and far ones, in a blurred
// image, still see faint texture through noise.

import { defineStencil, type Plane, readableAs, usualLanes, wideStencilImage } from '../../../engine/index.js';
import { type Image, shapeOf } from '../../../image/image.js';
import { chunksOf } from '../../../image/integers.js';
import { addAll, constant, interleave, max, select, type Value } from '../../../kernel/index.js';
import { type Offset, withinReach } from './census.js';
import { FINE_BITS } from './levels.js';

interface Scale {
  /** The blur's weights, which are not divided by their sum. */
  readonly alongX: readonly number[];
  readonly alongY: readonly number[];
  /** Each stands for its mirror images too. */
  readonly neighbours: readonly Offset[];
  /** By how much a pixel must outshine a neighbour, in grey levels times the weights' sum. */
  readonly deadBand: number;
}

/** A little blur along y forgives an error between the views' rows, and costs no precision in x. */
const NEAR: Scale = {
  alongX: [1],
  alongY: [1, 6, 1],
  // biome-ignore format: a list of pairs
  neighbours: [[1, 0], [2, 0], [0, 1], [0, 2], [1, 1], [2, 1]],
  deadBand: 0,
};

/** On flat ground the dead band leaves these bits 0 in both views, where noise would otherwise set them at random. */
const FAR: Scale = {
  alongX: [1, 2, 1],
  alongY: [1, 2, 1],
  // biome-ignore format: a list of pairs
  neighbours: [[2, 0], [4, 0], [6, 0], [0, 2], [0, 4], [3, 3]],
  deadBand: 10,
};

const SCALES = [NEAR, FAR];

function offsetsOf({ neighbours }: Scale): Offset[] {
  const bothSigns = (length: number): number[] => (length === 0 ? [0] : [-length, length]);
  return neighbours.flatMap(([x, y]) => bothSigns(y).flatMap((dy) => bothSigns(x).map((dx): Offset => [dx, dy])));
}

function areaOf({ neighbours }: Scale) {
  const [x, y] = [0, 1].map((axis) => Math.max(...neighbours.map((offset) => offset[axis])));
  return withinReach(x, y).area;
}

function weightedSum(weights: readonly number[], valueAt: (offset: number) => Value): Value {
  return addAll(weights.map((weight, at) => valueAt(at - (weights.length >> 1)).mul(weight)));
}

function blurred(source: Plane, { alongX, alongY }: Scale, dtype: 'i16' | 'i32', lanes: number): Plane {
  return {
    dtype,
    lanes,
    rows: 1,
    reads: [{ plane: source, area: withinReach(alongX.length >> 1, alongY.length >> 1).area, as: dtype }],
    compute: ([window]) => [weightedSum(alongX, (x) => weightedSum(alongY, (y) => window.at(x, y)))],
    finish: (row) => row,
  };
}

/** The first is bit 0. They are gathered in halves of a word, where lanes are narrower. */
function wordOf(bits: readonly (() => Value)[]): Value {
  const halves = chunksOf(bits, 16).map((half) =>
    half.reduce((word, isSet, bit) => word.or(select(isSet(), constant(1 << bit, 'u16'), 0)), constant(0, 'u16')),
  );
  return interleave(halves).bitcast('u32');
}

const twoScaleCensus = defineStencil({
  name: 'stereoCensus',
  parameters: {},
  plan: () => ({ rule: 'replicate', passes: [{ pass: undefined, fill: 0, arguments: {} }] }),
  build(source, _, machine) {
    const [dtype, level] = source.dtype === 'u8' ? (['i16', 1] as const) : (['i32', 2 ** FINE_BITS] as const);
    const [wide, lanes] = [readableAs(source, dtype, machine), usualLanes([dtype], machine)];
    return {
      dtype: 'u32',
      lanes: machine.schedule === 'gpu' ? usualLanes(['u32'], machine) : lanes,
      rows: 1,
      reads: SCALES.map((scale) => ({ plane: blurred(wide, scale, dtype, lanes), area: areaOf(scale), as: dtype })),
      compute(windows) {
        const bits = SCALES.flatMap((scale, at) => {
          const lowered = windows[at].at(0, 0).sub(scale.deadBand * level);
          const centre = dtype === 'i16' ? max(lowered, 0) : lowered;
          return offsetsOf(scale).map((offset) => () => centre.gtInRange(windows[at].at(...offset)));
        });
        return [wordOf(bits)];
      },
      finish: (row) => row,
    };
  },
});

/** A word of 30 bits for each pixel of a `Levels.exact`. */
export function descriptorsOf(gray: Image): Image<'u32'> {
  return wideStencilImage(twoScaleCensus, {
    shape: { ...shapeOf(gray), dtype: 'u32' },
    input: gray,
    settings: undefined,
  });
}
