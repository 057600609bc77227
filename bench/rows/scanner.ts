// The scanner example, from a photograph's pixels on the host to the page's.

import { fromPixels, type Pixels, type Point, pad, perspectiveMatrix, read, warpPerspective } from 'foveal';
import type { OpenCvJs, Row } from '../row.js';
import { samplePicture } from '../samples.js';

const { findPage, flatten } = await import(new URL('../../../examples/scanner/scan.js', import.meta.url).href);

const CORNERS = [
  { x: 150, y: 140 },
  { x: 720, y: 150 },
  { x: 850, y: 1020 },
  { x: 50, y: 1040 },
];

/** A picture with white margins, on a brown table. */
async function photograph(): Promise<Pixels[]> {
  const picture = await samplePicture({ width: 600, height: 900, channels: 3 });
  const sheet = pad(fromPixels(picture.data, picture), { left: 50, right: 50, top: 50, bottom: 50, border: 240 });
  const matrix = perspectiveMatrix(rectangleOf(sheet.width - 1, sheet.height - 1), CORNERS);
  return read([warpPerspective(sheet, matrix, { width: 900, height: 1200, border: [120, 80, 50] })], {
    device: 'wasm',
  });
}

function rectangleOf(x: number, y: number): Point[] {
  return [
    { x: 0, y: 0 },
    { x, y: 0 },
    { x, y },
    { x: 0, y },
  ];
}

function largestQuad(cv: OpenCvJs, edges: OpenCvJs): Point[] {
  const [contours, hull, corners] = [new cv.MatVector(), new cv.Mat(), new cv.Mat()];
  cv.findContours(edges, contours, hull, cv.RETR_LIST, cv.CHAIN_APPROX_SIMPLE);
  let best = { area: 0, numbers: [] as number[] };
  for (let at = 0; at < contours.size(); at++) {
    const contour = contours.get(at);
    cv.convexHull(contour, hull);
    cv.approxPolyDP(hull, corners, 0.02 * cv.arcLength(hull, true), true);
    const area = corners.rows === 4 ? cv.contourArea(corners) : 0;
    if (area > best.area) best = { area, numbers: [...corners.data32S] };
    contour.delete();
  }
  for (const held of [contours, hull, corners]) held.delete();
  return [0, 2, 4, 6].map((at) => ({ x: best.numbers[at], y: best.numbers[at + 1] }));
}

/** The example's steps. */
const opencvJs: Row['opencvJs'] = (cv, [photo]) => {
  const [small, edges, page] = [new cv.Mat(), new cv.Mat(), new cv.Mat()];
  const [three, five] = [3, 5].map((side) => cv.Mat.ones(side, side, cv.CV_8U));
  const [pixels, scale] = [photo.data.slice(), 500 / Math.max(photo.cols, photo.rows)];
  return () => {
    photo.data.set(pixels);
    cv.resize(photo, small, new cv.Size(0, 0), scale, scale, cv.INTER_AREA);
    cv.morphologyEx(small, small, cv.MORPH_CLOSE, five);
    cv.GaussianBlur(small, small, new cv.Size(5, 5), 0);
    cv.Canny(small, edges, 30, 90);
    cv.dilate(edges, edges, three);
    const quad = largestQuad(cv, edges).map(({ x, y }) => ({ x: x / scale, y: y / scale }));
    const sides = quad.map(({ x, y }, at) =>
      Math.round(Math.hypot(quad[(at + 1) % 4].x - x, quad[(at + 1) % 4].y - y)),
    );
    const [right, bottom] = [Math.max(sides[0], sides[2]), Math.max(sides[1], sides[3])];
    const mats = [quad, rectangleOf(right, bottom)].map((points) =>
      cv.matFromArray(
        4,
        1,
        cv.CV_32FC2,
        points.flatMap(({ x, y }) => [x, y]),
      ),
    );
    mats.push(cv.getPerspectiveTransform(...mats));
    cv.warpPerspective(photo, page, mats[2], new cv.Size(right + 1, bottom + 1));
    for (const mat of mats) mat.delete();
    return page.data.slice();
  };
};

const scanner: Omit<Row, 'processor'> = {
  name: 'scanner, 900×1200 RGB, host to host',
  inputs: photograph,
  async run(_kept, device, [pixels]) {
    const photo = fromPixels(pixels.data, { ...pixels, borrow: true });
    const corners = await findPage(photo, { device });
    await read(flatten(photo, corners), { device });
    return corners;
  },
  check(corners: Point[]) {
    if (CORNERS.some(({ x, y }, at) => !(Math.hypot(corners[at].x - x, corners[at].y - y) < 8))) {
      throw new Error(`found ${JSON.stringify(corners)}`);
    }
  },
};

export const rows: Row[] = [
  { ...scanner, processor: 'gpu' },
  { ...scanner, processor: 'cpu', opencvJs },
];
