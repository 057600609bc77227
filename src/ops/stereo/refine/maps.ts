// Steps on disparity maps, which are u16 sixteenths of a pixel above the least disparity until the last.

import { isOutside, type PixelFunction, type Position, pixelImage } from '../../../engine/index.js';
import { type Image, type Shape, shapeOf } from '../../../image/image.js';
import { clamp, constant, select, type Value } from '../../../kernel/index.js';
import type { StereoOptions } from '../options.js';
import { SUBPIXELS, UNKNOWN } from '../sgm/path-cost.js';
import { sampledRowsOf, samplesOf } from '../sgm/samples.js';

export type DisparityMap = Image<'u16'>;

/** How a map's pixels and values relate to the pair. */
export interface Geometry {
  readonly minDisparity: number;
  readonly disparities: number;
  /** From one of its pixels to the next, in the images' pixels. */
  readonly stride: number;
  /** Whether values may be fractions of a pixel. */
  readonly subpixel: boolean;
}

/** The nearest multiple of a power of two. */
export function roundedTo(value: Value, unit: Value): Value {
  return value.add(unit.shr(1)).and(unit.sub(1).not());
}

function mapLike(image: Image): Shape<'u16'> {
  return { ...shapeOf(image), dtype: 'u16', channels: 1 };
}

/** The column of the other view that a pixel's disparity points at. */
export function matchedColumn(at: Position, disparity: Value, minDisparity: Value, stride: number): Value {
  return at.x
    .mul(stride)
    .sub(minDisparity)
    .sub(
      disparity
        .to('i32')
        .add(SUBPIXELS / 2)
        .shr(Math.log2(SUBPIXELS)),
    );
}

const checkedLeftView: PixelFunction<{ checks: boolean; stride: number }> = {
  name: 'stereoMatch',
  reads: ['same', 'many'],
  cost: 12,
  compute({ at, inputs: [here, anywhere], result, variant, number }) {
    const left = here.at(at.withChannels([0]));
    if (!variant.checks) return left;
    const column = matchedColumn(at, left, number('minDisparity', 'i32'), variant.stride).shr(
      Math.log2(variant.stride),
    );
    const right = anywhere.at(at.withChannels([1]).move({ x: clamp(column, 0, result.width.sub(1)) }));
    const disagrees = right.eq(UNKNOWN).or(right.absDiff(left).gt(number('tolerance', 'u16')));
    return select(isOutside(column, result.width).or(disagrees), UNKNOWN, left);
  },
};

/** The left view, without the pixels whose match in the right view does not point back within the tolerance. */
export function consistentLeftView(views: Image, { minDisparity, stride }: Geometry, tolerance: number): DisparityMap {
  return pixelImage(checkedLeftView, {
    shape: mapLike(views),
    inputs: [views, views],
    variant: { checks: tolerance < Infinity, stride },
    numbers: { minDisparity, tolerance: Math.min(Math.floor(tolerance * SUBPIXELS), UNKNOWN) },
  });
}

const maskedHere: PixelFunction = {
  name: 'stereoMatch',
  reads: 'same',
  compute: ({ at, inputs: [map, mask] }) => select(mask.at(at).ne(0), map.at(at), UNKNOWN),
};

const maskedAtMatch: PixelFunction<{ stride: number }> = {
  name: 'stereoMatch',
  reads: ['same', 'many'],
  cost: 10,
  compute({ at, inputs: [map, mask], variant, number }) {
    const column = matchedColumn(at, map.at(at), number('minDisparity', 'i32'), variant.stride);
    const batch = clamp(at.batch, 0, mask.batch.sub(1));
    const allowed = mask.at(at.move({ x: clamp(column, 0, mask.width.sub(1)), batch })).ne(0);
    return select(allowed, map.at(at), UNKNOWN);
  },
};

/** Makes pixels unknown by any mask. It lies over the left image, which for the right view is the other one. */
export function applyMask(map: DisparityMap, options: Geometry & Pick<StereoOptions, 'mask' | 'view'>): DisparityMap {
  const { mask, view, minDisparity, stride } = options;
  if (!mask) return map;
  if (view !== 'right') return pixelImage(maskedHere, { shape: map, inputs: [map, samplesOf(mask, stride)] });
  const inputs = [map, sampledRowsOf(mask, stride)];
  return pixelImage(maskedAtMatch, { shape: map, inputs, variant: { stride }, numbers: { minDisparity } });
}

const inPixels: PixelFunction = {
  name: 'stereoMatch',
  reads: 'same',
  compute({ at, inputs: [map], number }) {
    const pixels = map
      .at(at)
      .to('f32')
      .mul(1 / SUBPIXELS)
      .add(number('minDisparity', 'f32'));
    return select(map.at(at).eq(UNKNOWN), constant(NaN, 'f32'), pixels);
  },
};

export function toDisparities(map: DisparityMap, minDisparity: number): Image<'f32'> {
  return pixelImage(inPixels, { shape: { ...shapeOf(map), dtype: 'f32' }, inputs: [map], numbers: { minDisparity } });
}
