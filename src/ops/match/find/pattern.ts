// A template as it is searched for: its colours, the pixels that count, and its copies at other scales.

import { readImages, tableImage } from '../../../engine/index.js';
import { type DType, isFloat, newArray, rangeOf, saturateNumber } from '../../../image/dtype.js';
import { type Image, type Pixels, shapeOf } from '../../../image/image.js';
import { times } from '../../../image/integers.js';
import type { Point } from '../../../image/point.js';
import { resize } from '../../geometry/resize.js';
import { scoreMap } from '../match-template.js';
import { NOISE_LEVELS, type Search, type Size } from './search.js';
import { inShadesOf, shapeErrors } from './shades.js';

/** Pixels that are more transparent than this share of the most opaque one depend on what is behind them. */
const MIN_OPACITY = 0.95;

/** At the default score, a window may differ by just less than a blank one, whose mean squared error is one variance. */
const VARIANCES_PER_MISMATCH = 1.8;

/** An exact copy in floats may be left with this much of a mismatch. */
const ROUNDING = 1e-10;

export interface ScaledPattern {
  readonly width: number;
  readonly height: number;
  readonly colors: Image;
  /** 255 or 0. */
  readonly mask: Image<'u8'>;
  /** A map that is low where the image is like the template. */
  errorsIn(image: Image): Image;
  /** Of an entry of that map. */
  mismatchOf(error: number): number;
  /** Patches with the template at `corner`, less the differences that the search ignores. */
  inOwnColors(patches: Image, corner: Point): Image;
}

export function colorChannels(channels: number): number {
  return channels < 3 ? 1 : 3;
}

function whiteOf(dtype: DType): number {
  return isFloat(dtype) ? 1 : rangeOf(dtype).max;
}

function imageOf(pixels: Pixels): Image {
  return tableImage(shapeOf(pixels), pixels.data);
}

function maskOf(selection: Uint8Array, { width, height }: Size): Image<'u8'> {
  return tableImage({ dtype: 'u8', width, height, channels: 1, batch: 1 }, selection);
}

/** 255 for the pixels that are opaque and finite. */
function selectionOf({ data, width, height, channels }: Pixels): Uint8Array {
  const alphaAt = (pixel: number): number => (channels % 2 === 0 ? data[(pixel + 1) * channels - 1] : 1);
  let mostOpaque = 0;
  for (let pixel = 0; pixel < width * height; pixel++) if (alphaAt(pixel) > mostOpaque) mostOpaque = alphaAt(pixel);
  return new Uint8Array(width * height).map((_, pixel) => {
    let isSelected = mostOpaque > 0 && alphaAt(pixel) >= MIN_OPACITY * mostOpaque;
    for (let at = pixel * channels; at < (pixel + 1) * channels; at++) isSelected &&= Number.isFinite(data[at]);
    return isSelected ? 255 : 0;
  });
}

/** Of the selected pixels. `variance` is the mean over the channels. */
function statisticsOf({ data, channels }: Pixels, selection: Uint8Array) {
  let [count, squares, peak] = [0, 0, 0];
  const means = times(channels, () => 0);
  for (let pixel = 0; pixel < selection.length; pixel++) {
    if (selection[pixel] === 0) continue;
    count++;
    for (let channel = 0; channel < channels; channel++) {
      const value = data[pixel * channels + channel];
      const deviation = value - means[channel];
      means[channel] += deviation / count;
      squares += deviation * (value - means[channel]);
      peak = Math.max(peak, Math.abs(value));
    }
  }
  return { count, means, peak, variance: squares / (count * channels) };
}

/** Without alpha, and in the image's dtype, with white staying white. */
function colorsOf(template: Pixels, { dtype, channels }: Image): Pixels {
  const gain = whiteOf(dtype) / whiteOf(template.dtype);
  const data = newArray(dtype, template.width * template.height * channels);
  for (let at = 0; at < data.length; at++) {
    const value = template.data[Math.floor(at / channels) * template.channels + (at % channels)];
    data[at] = saturateNumber(gain * value, dtype);
  }
  return { ...template, data, dtype, channels };
}

export class Pattern {
  readonly width: number;
  readonly height: number;
  readonly isFlat: boolean;
  /** What one 8-bit level is in the image's units. */
  readonly level: number;
  private readonly search: Search;
  private readonly colors: Pixels;
  private readonly selection: Uint8Array;
  private readonly copies = new Map<string, ScaledPattern>();

  constructor(search: Search, template: Pixels, name: string) {
    const { dtype, channels } = search.image;
    this.search = search;
    this.width = template.width;
    this.height = template.height;
    this.colors = colorsOf(template, search.image);
    this.selection = selectionOf(template);
    const { count, means, peak, variance } = statisticsOf(this.colors, this.selection);
    if (count === 0) throw search.check.error('INVALID_ARGUMENT', `${name} must have an opaque pixel, but has none`);
    if (search.ignoresColor && variance === 0) {
      throw search.check.error('INVALID_ARGUMENT', `${name} has one brightness, so without colour it has no shape`);
    }
    this.isFlat = variance === 0 && count === this.selection.length;
    // Wider dtypes seldom use their whole range: a camera may give 12 bits, and floats may run to 1 or to 255.
    const range = 2 ** Math.ceil(Math.log2(peak || 1));
    this.level = isFloat(dtype) ? range / 256 : Math.max(1, range / 256);
    // Scaling blends hidden colours into their neighbours.
    const { data } = this.colors;
    for (let at = 0; at < data.length; at++)
      if (this.selection[Math.floor(at / channels)] === 0) data[at] = means[at % channels];
  }

  sizeAt(scale: number): Size {
    const [width, height] = [this.width, this.height].map((length) => Math.max(1, Math.round(length * scale)));
    return { width, height };
  }

  fits(scale: number, image: Image = this.search.image): boolean {
    const { width, height } = this.sizeAt(scale);
    return width <= image.width && height <= image.height;
  }

  async at(scale: number): Promise<ScaledPattern> {
    const size = this.sizeAt(scale);
    const key = `${size.width} ${size.height}`;
    const copy = this.copies.get(key) ?? this.describe(...(await this.resized(size)));
    this.copies.set(key, copy);
    return copy;
  }

  private async resized(size: Size): Promise<[Pixels, Uint8Array]> {
    const { width, height, search } = this;
    if (size.width === width && size.height === height) return [this.colors, this.selection];
    const images = [resize(imageOf(this.colors), size), resize(maskOf(this.selection, this), size)] as const;
    const [colors, { data: coverage }] = await readImages(search.check, images, search.evaluation);
    // Only pixels that are wholly covered count, unless the shape is so thin that this would leave too few.
    const area = coverage.reduce((sum, share) => sum + share / 255, 0);
    const whole = coverage.reduce((count, share) => count + Number(share === 255), 0);
    const needed = whole > area / 4 ? 255 : 0.75 * coverage.reduce((most, share) => Math.max(most, share));
    return [colors, coverage.map((share) => (share >= needed ? 255 : 0))];
  }

  private describe(pixels: Pixels, selection: Uint8Array): ScaledPattern {
    const { width, height, channels } = pixels;
    const { count, means, variance } = statisticsOf(pixels, selection);
    const [colors, mask] = [imageOf(pixels), maskOf(selection, pixels)];
    // Noise is not smoothed here, as it is when a candidate is verified.
    const explicable = VARIANCES_PER_MISMATCH * variance + 4 * (NOISE_LEVELS * this.level) ** 2;
    const { ignoresColor } = this.search;
    const shades = { colors, mask: count < width * height ? mask : undefined, count, mean: means[0], variance };
    const perError = ignoresColor ? 1 / VARIANCES_PER_MISMATCH : 1 / (count * channels * explicable);
    return {
      width,
      height,
      colors,
      mask,
      errorsIn: (image) =>
        ignoresColor ? shapeErrors(image, shades) : scoreMap(image, colors, shades.mask, { method: 'sqdiff' }),
      inOwnColors: (patches, corner) => (ignoresColor ? inShadesOf(shades, patches, corner) : patches),
      mismatchOf(error) {
        const mismatch = error * perError;
        return mismatch < ROUNDING ? 0 : mismatch;
      },
    };
  }
}
