// A camera's images as an ideal one would see them. Each pixel works out its own place, so there are no stored maps.

import type { Size } from '../../camera/calibration.js';
import { foldOf, termsOf, tiltOf } from '../../camera/lens.js';
import { IDENTITY, matrixProduct, transposed } from '../../camera/matrix3.js';
import type { Mapping } from '../../camera/views.js';
import { type PixelContext, type PixelFunction, pixelImage } from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { clamp, constant, select, type Value } from '../../kernel/index.js';
import { atan2 } from '../../kernel/math/index.js';
import { FAR, type Point, type Sampling, sampleAt, samplingCost } from '../geometry/sampling.js';

/** Most pinhole cameras have no rational, thin-prism or tilt terms, and are spared their cost. */
type LensModel = 'plain' | 'extended' | 'tilted' | 'fisheye';

const PLAIN_TERMS = 5;
const MAP_COST = 50;
/** Keeps the ray along a fisheye's axis from dividing 0 by 0. */
const TINY = 1e-30;
const LINEAR: Sampling = { interpolation: 'linear', rule: 'fill' };

function distort({ x, y }: Point, r2: Value, terms: readonly Value[], model: LensModel): Point {
  const [k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4] = terms;
  const polynomial = (a: Value, b: Value, c: Value): Value => r2.mulAdd(c, b).mulAdd(r2, a).mulAdd(r2, 1);
  const radial = model === 'plain' ? polynomial(k1, k2, k3) : polynomial(k1, k2, k3).div(polynomial(k4, k5, k6));
  // Most of the tangential shift lies along the ray too: p1·2xy + p2·(r² + 2x²) is x·2(p1·y + p2·x) + p2·r².
  const gain = y.mulAdd(p1, x.mul(p2)).mulAdd(2, radial);
  const shift = (p: Value, s: Value, sNext: Value): Value => r2.mul(model === 'plain' ? p : r2.mulAdd(sNext, s.add(p)));
  return { x: x.mulAdd(gain, shift(p2, s1, s2)), y: y.mulAdd(gain, shift(p1, s3, s4)) };
}

/** The distorted slopes of a ray, and whether it lies before the lens's fold. */
type Bent = Point & { readonly isValid: Value };

function throughPinhole({ variant, number, numberList }: PixelContext<LensModel>, [rayX, rayY, rayZ]: Value[]): Bent {
  const nearness = constant(1, 'f32').div(rayZ);
  const slopes = { x: rayX.mul(nearness), y: rayY.mul(nearness) };
  const r2 = slopes.x.mulAdd(slopes.x, slopes.y.mul(slopes.y));
  const isValid = rayZ.gt(0).and(r2.lt(number('foldSquared', 'f32')));
  const bent = distort(slopes, r2, numberList('distortion', 'f32'), variant);
  if (variant !== 'tilted') return { ...bent, isValid };
  const [x, y, w] = transform(numberList('tilt', 'f32'), bent);
  return { x: x.div(w), y: y.div(w), isValid };
}

function throughFisheye({ number, numberList }: PixelContext<LensModel>, [x, y, z]: Value[]): Bent {
  const [k1, k2, k3, k4] = numberList('distortion', 'f32');
  const radius = x.mulAdd(x, y.mulAdd(y, TINY)).sqrt();
  const angle = atan2(radius, z, 'radians');
  const squared = angle.mul(angle);
  const polynomial = squared.mulAdd(k4, k3).mulAdd(squared, k2).mulAdd(squared, k1).mulAdd(squared, 1);
  const gain = angle.mul(polynomial).div(radius);
  const [, shear] = numberList('tilt', 'f32');
  return { x: y.mulAdd(shear, x).mul(gain), y: y.mul(gain), isValid: squared.lt(number('foldSquared', 'f32')) };
}

function transform(matrix: readonly Value[], { x, y }: Point): Value[] {
  return [0, 3, 6].map((row) => x.mulAdd(matrix[row], y.mulAdd(matrix[row + 1], matrix[row + 2])));
}

/** Where a pixel of the view lies in the raw image, and whether the camera saw it at all. */
function locate(context: PixelContext<LensModel>): Point & { readonly isSeen: Value } {
  const { at, variant, numberList } = context;
  const [fx, fy, cx, cy] = numberList('pinhole', 'f32');
  const [lastX, lastY] = numberList('lastPixel', 'f32');
  const ray = transform(numberList('toRay', 'f32'), { x: at.x.to('f32'), y: at.y.to('f32') });
  const bent = (variant === 'fisheye' ? throughFisheye : throughPinhole)(context, ray);
  const [rawX, rawY] = [bent.x.mulAdd(fx, cx), bent.y.mulAdd(fy, cy)];
  const [x, y] = [clamp(rawX, 0, lastX), clamp(rawY, 0, lastY)];
  const isOnSensor = x.absDiff(rawX).le(0.5).and(y.absDiff(rawY).le(0.5));
  return { x, y, isSeen: isOnSensor.and(bent.isValid) };
}

const rectifying: PixelFunction<LensModel> = {
  name: 'rectify',
  reads: 'many',
  cost: MAP_COST + samplingCost(LINEAR),
  compute(context) {
    const [image] = context.inputs;
    const { x, y, isSeen } = locate(context);
    const point = { x: select(isSeen, x, -FAR), y: select(isSeen, y, -FAR) };
    return sampleAt(image, context.at, point, LINEAR, constant(0, image.dtype));
  },
};

const seenPixels: PixelFunction<LensModel> = {
  name: 'rectify',
  reads: 'same',
  cost: MAP_COST,
  compute: (context) => select(locate(context).isSeen, constant(255, 'u8'), 0),
};

/** A mapping as the kernels take it. */
export interface LensMap {
  readonly size: Size;
  readonly variant: LensModel;
  readonly numbers: Record<string, number | readonly number[]>;
}

export function lensMapOf({ source, view }: Mapping): LensMap {
  const [distortion, tilt] = [termsOf(source), tiltOf(source)];
  const pinhole = tilt ? 'tilted' : distortion.slice(PLAIN_TERMS).some((term) => term !== 0) ? 'extended' : 'plain';
  const variant: LensModel = source.lens === 'fisheye' ? 'fisheye' : pinhole;
  const aspect = view.fx / view.fy;
  const fromPixel = [1, 0, -view.cx, 0, aspect, -view.cy * aspect, 0, 0, view.fx];
  const numbers = {
    toRay: matrixProduct(transposed(source.rectification), fromPixel),
    pinhole: [source.fx, source.fy, source.cx, source.cy],
    lastPixel: [source.width - 1, source.height - 1],
    foldSquared: foldOf(source) ** 2,
    distortion,
    tilt: tilt ?? IDENTITY,
  };
  return { size: { width: view.width, height: view.height }, variant, numbers };
}

/** Pixels that the camera did not see are 0. */
export function mappedImage<T extends DType>(image: Image<T>, { size, variant, numbers }: LensMap): Image<T> {
  return pixelImage(rectifying, { shape: { ...shapeOf(image), ...size }, inputs: [image], variant, numbers });
}

/** 255 where the camera saw the view's pixel. */
export function seenMask({ size, variant, numbers }: LensMap, batch: number): Image<'u8'> {
  return pixelImage(seenPixels, { shape: { dtype: 'u8', ...size, channels: 1, batch }, variant, numbers });
}
