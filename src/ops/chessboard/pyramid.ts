// A picture at halving sizes, so that squares of any size can be looked at with a few pixels.

import { type EvaluationOptions, readImages } from '../../engine/index.js';
import type { Checks } from '../../image/checks.js';
import type { Image, Pixels } from '../../image/image.js';
import { clampNumber } from '../../image/integers.js';
import type { Point } from '../../image/point.js';
import { convert } from '../arithmetic/products.js';
import { toGray } from '../color/gray.js';
import { gaussianBlur } from '../filter/gaussian.js';
import { resize } from '../geometry/resize.js';
import { crop } from '../layout/crop.js';
import { minMaxLoc } from '../reduce/min-max-loc.js';
import { saddleMap } from './saddles.js';

/** The shortest side that could hold a board. */
const MIN_SIDE = 24;

function brightness(data: Uint8Array, width: number, height: number, x: number, y: number): number {
  if (!(x >= 0 && y >= 0 && x < width - 1 && y < height - 1)) return Number.NaN;
  const column = x | 0;
  const row = y | 0;
  const at = row * width + column;
  const upper = data[at] + (x - column) * (data[at + 1] - data[at]);
  const lower = data[at + width] + (x - column) * (data[at + width + 1] - data[at + width]);
  return upper + (y - row) * (lower - upper);
}

export class Level {
  /** How many of the picture's pixels one of these is wide. */
  readonly scale: number;
  readonly saddles: Pixels<'i16'>;
  readonly #gray: Pixels<'u8'>;

  constructor(scale: number, gray: Pixels<'u8'>, saddles: Pixels<'i16'>) {
    this.scale = scale;
    this.#gray = gray;
    this.saddles = saddles;
  }

  /** Where a pixel of this level is in the picture. */
  inPicture({ x, y }: Point): Point {
    return { x: (x + 0.5) * this.scale - 0.5, y: (y + 0.5) * this.scale - 0.5 };
  }

  /** How far a place is from the nearer edge, along each axis. */
  roomAround({ x, y }: Point): Point {
    const last = this.inPicture({ x: this.#gray.width - 1, y: this.#gray.height - 1 });
    return { x: Math.min(x, last.x - x), y: Math.min(y, last.y - y) };
  }

  /** The brightness at a place in the picture, or NaN outside it. */
  at(x: number, y: number): number {
    const { data, width, height } = this.#gray;
    return brightness(data, width, height, (x + 0.5) / this.scale - 0.5, (y + 0.5) / this.scale - 0.5);
  }

  /** The same at many offsets from a place. */
  around(place: Point, xs: Float64Array, ys: Float64Array, results: Float64Array): void {
    const { data, width, height } = this.#gray;
    const shrink = 1 / this.scale;
    const [x, y] = [(place.x + 0.5) * shrink - 0.5, (place.y + 0.5) * shrink - 0.5];
    for (let at = 0; at < results.length; at++) {
      results[at] = brightness(data, width, height, x + xs[at] * shrink, y + ys[at] * shrink);
    }
  }
}

/** The largest first. */
export type Pyramid = readonly Level[];

/** Grey, and stretched to 8 bits if it has another dtype, since a sensor seldom uses all of 16. */
async function grayBytes(image: Image, evaluation: EvaluationOptions): Promise<Image<'u8'>> {
  const gray = toGray(image);
  if (gray.dtype === 'u8') return gray as Image<'u8'>;
  const extremes = await minMaxLoc(gray, evaluation);
  const [low, high] = [extremes?.min.value ?? 0, extremes?.max.value ?? 0];
  const scale = 255 / (high - low);
  return convert(gray, 'u8', scale > 0 && Number.isFinite(scale) ? { scale, offset: -low * scale } : {});
}

/** It has no levels if the picture is too small for a board. */
export async function readPyramid(check: Checks, picture: Image, evaluation: EvaluationOptions): Promise<Pyramid> {
  if (Math.min(picture.width, picture.height) < MIN_SIDE) return [];
  const gray = await grayBytes(picture, evaluation);
  const sizes = [gray];
  for (let last = gray; Math.min(last.width, last.height) >= 2 * MIN_SIDE; sizes.push(last)) {
    const [width, height] = [last.width >> 1, last.height >> 1];
    last = resize(crop(last, { width: 2 * width, height: 2 * height }), { width, height });
  }
  const smooth = sizes.map((image) => gaussianBlur(image, { size: 5 }));
  const results = await readImages(check, [...smooth, ...smooth.map(saddleMap)], evaluation);
  return sizes.map(
    (_, at) => new Level(2 ** at, results[at] as Pixels<'u8'>, results[sizes.length + at] as Pixels<'i16'>),
  );
}

/** The smallest level in which a length still takes this many pixels, or else the picture itself. */
export function levelFor(pyramid: Pyramid, length: number, pixels: number): Level {
  return pyramid[clampNumber(Math.floor(Math.log2(length / pixels)), 0, pyramid.length - 1)];
}
