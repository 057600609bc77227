// From disparities to distances and points.

import { cameraOf, checkRectifiedRig, type RectifiedRig, type StereoCamera } from '../../camera/calibration.js';
import {
  EVALUATION_OPTIONS,
  type EvaluationOptions,
  type PixelFunction,
  pixelImage,
  readImages,
} from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { type Image, type Pixels, shapeOf } from '../../image/image.js';
import { select, type Value } from '../../kernel/index.js';

/** Points in the left rectified camera's frame: x to the right, y down, z forward. */
export interface PointCloud {
  /** x, y and z of each point, in the baseline's unit. */
  readonly positions: Float32Array;
  /** Red, green and blue of each point. */
  readonly colors?: Uint8Array;
}

/** Options of `toPointCloud`. */
export interface PointCloudOptions extends EvaluationOptions {
  /** The left rectified image: grey or RGB, u8 or u16. Alpha is ignored. */
  readonly color?: Image;
}

const INFINITY_BITS = 0x7f800000;

/** By its bits, because a shader compiler may assume that NaN and infinity never occur. */
function isPositiveAndFinite(value: Value): Value {
  const bits = value.bitcast('i32');
  return bits.gt(0).and(bits.lt(INFINITY_BITS));
}

const depthFunction: PixelFunction = {
  name: 'disparityToDepth',
  reads: 'same',
  cost: 8,
  compute({ at, inputs: [disparity], number }) {
    const parallax = disparity.at(at).to('f32').add(number('offset', 'f32'));
    return select(isPositiveAndFinite(parallax), number('scale', 'f32').div(parallax), number('unknown', 'f32'));
  },
};

/**
 * Each pixel's distance along the optical axis, `focal · baseline / (disparity + disparityOffset)`, in the baseline's
 * unit. It is NaN where the disparity is unknown, or puts the point at infinity or behind the camera.
 */
export function disparityToDepth(disparity: Image, camera: RectifiedRig): Image<'f32'> {
  const check = new Checks('disparityToDepth');
  check.image('disparity', disparity, { channels: [1] });
  return depthOf(disparity, checkCameraFor(check, disparity, camera));
}

/** A point for each pixel with a known depth, in row order, and its colour if `color` is given. */
export async function toPointCloud(
  disparity: Image,
  camera: RectifiedRig,
  options?: PointCloudOptions,
): Promise<PointCloud> {
  const check = new Checks('toPointCloud');
  check.image('disparity', disparity, { channels: [1], single: true });
  const geometry = checkCameraFor(check, disparity, camera);
  const { color, ...evaluation } = check.options(options, ['color', ...EVALUATION_OPTIONS]);
  const images: Image[] = [depthOf(disparity, geometry)];
  if (color !== undefined) {
    images.push(check.image('color', color, { dtypes: ['u8', 'u16'], channels: [1, 2, 3, 4] }));
    check.sameSize('color', color, 'disparity', disparity);
  }
  // Depths are a third of the positions' bytes, so the points are made after the download.
  const [depth, colors] = await readImages(check, images, evaluation);
  const known = knownPixels(depth.data as Float32Array);
  const positions = positionsAt(known, depth, geometry);
  return colors ? { positions, colors: colorsAt(known, colors) } : { positions };
}

function checkCameraFor(check: Checks, disparity: Image, camera: unknown): StereoCamera {
  if (typeof camera === 'object' && camera !== null && ('raw' in camera || 'rectified' in camera)) {
    throw check.error('INVALID_ARGUMENT', 'camera must be the camera that rectify returns, but got a calibration');
  }
  const rig = checkRectifiedRig(check, 'camera', camera);
  if (rig.width !== undefined && (rig.width !== disparity.width || rig.height !== disparity.height)) {
    throw check.invalid('disparity', `the camera's size, ${rig.width}×${rig.height}`, disparity, 'SHAPE_MISMATCH');
  }
  return cameraOf(rig, disparity);
}

function depthOf(disparity: Image, { focal, baseline, disparityOffset }: StereoCamera): Image<'f32'> {
  return pixelImage(depthFunction, {
    shape: { ...shapeOf(disparity), dtype: 'f32' },
    inputs: [disparity],
    numbers: { scale: focal * baseline, offset: disparityOffset, unknown: Number.NaN },
  });
}

function knownPixels(depths: Float32Array): Uint32Array {
  const pixels = new Uint32Array(depths.length);
  let count = 0;
  for (let pixel = 0; pixel < depths.length; pixel++) {
    if (depths[pixel] < Infinity) pixels[count++] = pixel;
  }
  return pixels.subarray(0, count);
}

function positionsAt(pixels: Uint32Array, { data, width }: Pixels, { focal, cx, cy }: StereoCamera): Float32Array {
  const positions = new Float32Array(3 * pixels.length);
  for (let point = 0; point < pixels.length; point++) {
    const pixel = pixels[point];
    const row = Math.floor(pixel / width);
    const pixelSize = data[pixel] / focal;
    positions[3 * point] = (pixel - row * width - cx) * pixelSize;
    positions[3 * point + 1] = (row - cy) * pixelSize;
    positions[3 * point + 2] = data[pixel];
  }
  return positions;
}

function colorsAt(pixels: Uint32Array, { data, dtype, channels }: Pixels): Uint8Array {
  const colors = new Uint8Array(3 * pixels.length);
  const step = channels < 3 ? 0 : 1;
  const scale = dtype === 'u16' ? 255 / 65535 : 1;
  for (let point = 0; point < pixels.length; point++) {
    for (let channel = 0; channel < 3; channel++) {
      colors[3 * point + channel] = data[pixels[point] * channels + channel * step] * scale + 0.5;
    }
  }
  return colors;
}
