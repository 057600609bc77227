// Rectification as a pixel function: each pixel works out its own place in the raw image, so there are no stored maps.

import { type Calibration, checkCalibration, type StereoCamera } from '../../camera/calibration.js';
import { foldOf, termsOf } from '../../camera/lens.js';
import { matrixProduct, transposed } from '../../camera/matrix3.js';
import { planRectification, type TurnedCamera } from '../../camera/rectification.js';
import { type PixelContext, type PixelFunction, pixelImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { clamp, constant, select, type Value } from '../../kernel/index.js';
import { FAR, type Point, type Sampling, sampleAt, samplingCost } from '../geometry/sampling.js';
import { full } from '../layout/generate.js';

/** What `rectify` gives. */
export interface RectifiedPair<Left extends DType = DType, Right extends DType = Left> {
  readonly left: Image<Left>;
  readonly right: Image<Right>;
  /** 255 where the left camera saw the pixel, and 0 elsewhere: the `mask` option of `stereoMatch`. */
  readonly mask: Image<'u8'>;
  /** For `disparityToDepth` and `toPointCloud`. */
  readonly camera: StereoCamera;
}

/** Most lenses have no rational or thin-prism terms, and are spared their cost. */
type LensModel = 'plain' | 'extended';

const PLAIN_TERMS = 5;
const MAP_COST = 50;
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

/** Where a rectified pixel lies in the raw image, and whether the camera saw it at all. */
function locate({ at, variant, number, numberList }: PixelContext<LensModel>): Point & { readonly isSeen: Value } {
  const toRay = numberList('toRay', 'f32');
  const [fx, fy, cx, cy] = numberList('pinhole', 'f32');
  const [lastX, lastY] = numberList('lastPixel', 'f32');
  const [column, row] = [at.x.to('f32'), at.y.to('f32')];
  const [rayX, rayY, rayZ] = [0, 3, 6].map((i) => column.mulAdd(toRay[i], row.mulAdd(toRay[i + 1], toRay[i + 2])));
  const nearness = constant(1, 'f32').div(rayZ);
  const slopes = { x: rayX.mul(nearness), y: rayY.mul(nearness) };
  const r2 = slopes.x.mulAdd(slopes.x, slopes.y.mul(slopes.y));
  const bent = distort(slopes, r2, numberList('distortion', 'f32'), variant);
  const [rawX, rawY] = [bent.x.mulAdd(fx, cx), bent.y.mulAdd(fy, cy)];
  const [x, y] = [clamp(rawX, 0, lastX), clamp(rawY, 0, lastY)];
  const isOnSensor = x.absDiff(rawX).le(0.5).and(y.absDiff(rawY).le(0.5));
  return { x, y, isSeen: isOnSensor.and(rayZ.gt(0)).and(r2.lt(number('widestSquared', 'f32'))) };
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

function mapOf(source: TurnedCamera, { focal, cx, cy }: StereoCamera, offset: number, { width, height }: Image) {
  const distortion = termsOf(source);
  const variant: LensModel = distortion.slice(PLAIN_TERMS).some((term) => term !== 0) ? 'extended' : 'plain';
  const numbers = {
    toRay: matrixProduct(transposed(source.rectification), [1, 0, -cx - offset, 0, 1, -cy, 0, 0, focal]),
    pinhole: [source.fx, source.fy, source.cx, source.cy],
    lastPixel: [width - 1, height - 1],
    widestSquared: foldOf(source) ** 2,
    distortion,
  };
  return { variant, numbers };
}

/**
 * Undoes the lenses' distortion and turns both views so that a point falls on the same row in each. Pixels that a
 * camera did not see are 0. Images that the calibration describes as already rectified pass through.
 */
export function rectify<Left extends DType, Right extends DType>(
  left: Image<Left>,
  right: Image<Right>,
  calibration: Calibration,
): RectifiedPair<Left, Right> {
  const check = new Checks('rectify');
  check.image('left', left);
  check.sameSize('right', check.image('right', right), 'left', left);
  const { width, height, camera, sources } = planRectification(check, checkCalibration(check, calibration), left);
  const maskShape = { dtype: 'u8', width, height, channels: 1, batch: left.batch } as const;
  if (!sources) return { left, right, mask: full(255, maskShape), camera };

  const leftMap = mapOf(sources[0], camera, 0, left);
  const rightMap = mapOf(sources[1], camera, camera.disparityOffset, right);
  const view = <T extends DType>(image: Image<T>, map: typeof leftMap): Image<T> =>
    pixelImage(rectifying, { shape: { ...shapeOf(image), width, height }, inputs: [image], ...map });
  const mask = pixelImage(seenPixels, { shape: maskShape, ...leftMap });
  return { left: view(left, leftMap), right: view(right, rightMap), mask, camera };
}
