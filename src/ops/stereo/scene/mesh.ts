// From disparities to triangles.

import type { RectifiedRig } from '../../../camera/calibration.js';
import { Checks } from '../../../image/checks.js';
import type { Image } from '../../../image/image.js';
import { checkMaxStep, type EdgeOptions, MAX_RELATIVE_STEP } from './edges.js';
import { POINT_OPTIONS, type PointCloud, type PointCloudOptions, pointsAt, readScene, type Scene } from './points.js';

/** Points, and the triangles between them. */
export interface Mesh extends PointCloud {
  /** Three points for each triangle, anticlockwise as the camera sees them. */
  readonly indices: Uint32Array;
}

/** Options of `toMesh`. */
export interface MeshOptions extends PointCloudOptions, EdgeOptions {}

/**
 * Up to two triangles between each four neighbouring pixels, and none across a depth edge or a hole. Points are those
 * of `toPointCloud`, less the ones that no triangle uses.
 */
export async function toMesh(disparity: Image, camera: RectifiedRig, options?: MeshOptions): Promise<Mesh> {
  const check = new Checks('toMesh');
  const { maxStep, ...pointOptions } = check.options(options, [...POINT_OPTIONS, 'maxStep']);
  const step = checkMaxStep(check, maxStep);
  const scene = await readScene(check, disparity, camera, pointOptions);
  const corners = triangulate(scene, step);
  const { pixels, indices } = numberPoints(corners, scene.depth.data.length);
  return { ...pointsAt(pixels, scene), indices };
}

/** The pixels at each triangle's corners. */
function triangulate({ depth: { data, width, height }, camera }: Scene, maxStep: number): Uint32Array {
  const parallax = new Float32Array(data.length);
  for (let pixel = 0; pixel < data.length; pixel++) parallax[pixel] = (camera.focal * camera.baseline) / data[pixel];
  const corners = new Uint32Array(6 * (width - 1) * (height - 1));
  let count = 0;
  // An unknown depth is NaN, which fails the comparison.
  const areJoined = (a: number, b: number): boolean =>
    Math.abs(parallax[a] - parallax[b]) <= Math.min(maxStep, MAX_RELATIVE_STEP * Math.min(parallax[a], parallax[b]));
  const add = (a: number, b: number, c: number): void => {
    if (!(areJoined(a, b) && areJoined(b, c) && areJoined(c, a))) return;
    corners[count++] = a;
    corners[count++] = b;
    corners[count++] = c;
  };
  for (let rowStart = 0; rowStart < width * (height - 1); rowStart += width) {
    for (let top = rowStart; top < rowStart + width - 1; top++) {
      const bottom = top + width;
      // Whichever diagonal joins its ends, so that three good corners always make a triangle.
      if (areJoined(bottom, top + 1)) {
        add(top, bottom, top + 1);
        add(top + 1, bottom, bottom + 1);
      } else {
        add(top, bottom, bottom + 1);
        add(top, bottom + 1, top + 1);
      }
    }
  }
  return corners.subarray(0, count);
}

/** The pixels that are corners, in row order, and each corner's place among them. */
function numberPoints(corners: Uint32Array, pixelCount: number): { pixels: Uint32Array; indices: Uint32Array } {
  const places = new Uint32Array(pixelCount);
  for (let corner = 0; corner < corners.length; corner++) places[corners[corner]] = 1;
  const pixels = new Uint32Array(pixelCount);
  let count = 0;
  for (let pixel = 0; pixel < pixelCount; pixel++) {
    if (places[pixel] === 0) continue;
    places[pixel] = count;
    pixels[count++] = pixel;
  }
  const indices = new Uint32Array(corners.length);
  for (let corner = 0; corner < corners.length; corner++) indices[corner] = places[corners[corner]];
  return { pixels: pixels.subarray(0, count), indices };
}
