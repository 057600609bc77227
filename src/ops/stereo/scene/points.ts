// From disparities to points. Depths are a third of the positions' bytes, so the points are made after the download.

import type { RectifiedRig, StereoCamera } from '../../../camera/calibration.js';
import { EVALUATION_OPTIONS, type EvaluationOptions, readImages } from '../../../engine/index.js';
import { Checks } from '../../../image/checks.js';
import type { Image, Pixels } from '../../../image/image.js';
import { checkCameraFor, DEPTH_OPTIONS, type DepthOptions, depthOf } from '../depth.js';

/** Points in the left rectified camera's frame: x to the right, y down, z forward. */
export interface PointCloud {
  /** x, y and z of each point, in the baseline's unit. */
  readonly positions: Float32Array;
  /** Red, green and blue of each point. */
  readonly colors?: Uint8Array;
}

/** Options of `toPointCloud`. */
export interface PointCloudOptions extends DepthOptions, EvaluationOptions {
  /** The left rectified image: grey or RGB, u8 or u16. Alpha is ignored. */
  readonly color?: Image;
}

export const POINT_OPTIONS = ['color', ...DEPTH_OPTIONS, ...EVALUATION_OPTIONS] as const;

/** What points are made of, on the host. */
export interface Scene {
  readonly depth: Pixels<'f32'>;
  readonly color?: Pixels;
  readonly camera: StereoCamera;
}

/** A point for each pixel with a known depth, in row order, and its colour if `color` is given. */
export async function toPointCloud(
  disparity: Image,
  camera: RectifiedRig,
  options?: PointCloudOptions,
): Promise<PointCloud> {
  const check = new Checks('toPointCloud');
  const scene = await readScene(check, disparity, camera, check.options(options, POINT_OPTIONS));
  return pointsAt(knownPixels(scene.depth.data), scene);
}

export async function readScene(
  check: Checks,
  disparity: Image,
  rig: RectifiedRig,
  { color, minDepth, maxDepth, ...evaluation }: PointCloudOptions,
): Promise<Scene> {
  check.image('disparity', disparity, { channels: [1], single: true });
  const camera = checkCameraFor(check, disparity, rig);
  const images: Image[] = [depthOf(check, disparity, camera, { minDepth, maxDepth })];
  if (color !== undefined) {
    images.push(check.image('color', color, { dtypes: ['u8', 'u16'], channels: [1, 2, 3, 4] }));
    check.sameSize('color', color, 'disparity', disparity);
  }
  const results = await readImages(check, images, evaluation);
  return { depth: results[0] as Pixels<'f32'>, color: results[1], camera };
}

/** Pixels are numbered in row order. */
export function pointsAt(pixels: Uint32Array, { depth, color, camera }: Scene): PointCloud {
  const positions = positionsAt(pixels, depth, camera);
  return color ? { positions, colors: colorsAt(pixels, color) } : { positions };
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
