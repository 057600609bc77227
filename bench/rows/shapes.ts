// Contours, the polygon functions, matrices and drawing.

import {
  type Contour,
  convexHull,
  type Drawing,
  drawShapes,
  findContours,
  minAreaRect,
  type Pixels,
  type Point,
  perspectiveMatrix,
  polygonArea,
  polygonLength,
  simplifyPolygon,
} from 'foveal';
import { FULL_HD, noise } from '../data.js';
import { MASKS } from '../masks.js';
import { checkBytes, loadOpenCvJs, matOf, type OpenCvStep } from '../opencv-js.js';
import type { OpenCvJs, Row } from '../row.js';

function onBoth(row: Omit<Row, 'processor'>): Row[] {
  return [
    { ...row, processor: 'gpu', opencvJs: undefined },
    { ...row, processor: 'cpu' },
  ];
}

function checkNear(name: string, actual: number, expected: number, relative = 0): void {
  if (!(Math.abs(actual - expected) <= relative * expected)) throw new Error(`${name} is ${actual}, not ${expected}`);
}

function openCvContours(cv: OpenCvJs, mask: OpenCvJs, holes: boolean): () => OpenCvJs {
  const [found, hierarchy] = [new cv.MatVector(), new cv.Mat()];
  return () => {
    cv.findContours(mask, found, hierarchy, holes ? cv.RETR_TREE : cv.RETR_EXTERNAL, cv.CHAIN_APPROX_SIMPLE);
    return found;
  };
}

function contours(name: keyof typeof MASKS, holes: boolean): Row[] {
  return onBoth({
    name: `findContours 1920×1080, ${name}${holes ? ', holes' : ''}`,
    inputs: () => [MASKS[name]()],
    run: ([mask]) => findContours(mask, { holes }),
    async check(ours: Contour[], [mask]) {
      const cv = await loadOpenCvJs();
      const theirs = openCvContours(cv, matOf(cv, mask), holes)();
      checkNear('the number of contours', ours.length, theirs.size());
      let surplus = ours.reduce((sum, { points }) => sum + points.length, 0);
      for (let at = 0; at < theirs.size(); at++) surplus -= theirs.get(at).rows;
      checkNear('the surplus of points', surplus, 0);
    },
    opencvJs: (cv, [mask]) => openCvContours(cv, mask, holes),
  });
}

/** A ragged ring of 2,000 points, in the form that OpenCV takes. */
function outline(): Pixels {
  const { data: bumps, width: count } = noise('f32', { width: 2000, height: 1 });
  const data = Int32Array.from({ length: 2 * count }, (_, at) => {
    const angle = (2 * Math.PI * (at >> 1)) / count;
    return 540 + (400 + 80 * Math.sin(4 * angle) + 5 * bumps[at >> 1]) * (at % 2 ? Math.sin(angle) : Math.cos(angle));
  });
  return { data, dtype: 'i32', width: 1, height: count, channels: 2, batch: 1 };
}

function pointsOf(numbers: ArrayLike<number>): Point[] {
  return Array.from({ length: numbers.length / 2 }, (_, at) => ({ x: numbers[2 * at], y: numbers[2 * at + 1] }));
}

const OUTLINE = pointsOf(outline().data);

/** Both sides give a number that sums their result up. */
function onHost(
  name: string,
  ours: (points: Point[]) => number,
  theirs: (cv: OpenCvJs, points: OpenCvJs, result: OpenCvJs) => number,
  relative = 1e-5,
): Row {
  return {
    name,
    processor: 'cpu',
    inputs: () => [outline()],
    run: async () => ours(OUTLINE),
    async check(actual: number, [points]) {
      const cv = await loadOpenCvJs();
      checkNear('the result', actual, theirs(cv, matOf(cv, points), new cv.Mat()), relative);
    },
    opencvJs(cv, [points]) {
      const result = new cv.Mat();
      return () => theirs(cv, points, result);
    },
  };
}

const QUADS = [
  [12, 20, 600, 45, 580, 410, 40, 390],
  [0, 0, 499, 0, 499, 699, 0, 699],
];

const HOST_ROWS = [
  onHost('polygonArea, 2,000 points', polygonArea, (cv, points) => cv.contourArea(points)),
  onHost('polygonLength, 2,000 points', polygonLength, (cv, points) => cv.arcLength(points, true)),
  onHost(
    'convexHull, 2,000 points',
    (points) => convexHull(points).length,
    (cv, points, result) => cv.convexHull(points, result) ?? result.rows,
  ),
  onHost(
    'simplifyPolygon, 2,000 points',
    (points) => simplifyPolygon(points, 10).length,
    (cv, points, result) => cv.approxPolyDP(points, result, 10, true) ?? result.rows,
    0.2,
  ),
  onHost(
    'minAreaRect, 2,000 points',
    (points) => polygonArea(minAreaRect(points).corners),
    (cv, points) => {
      const { width, height } = cv.minAreaRect(points).size;
      return width * height;
    },
  ),
  onHost(
    'perspectiveMatrix, 4 points',
    () => perspectiveMatrix(pointsOf(QUADS[0]), pointsOf(QUADS[1]))[0],
    (cv) => {
      const mats = QUADS.map((quad) => cv.matFromArray(4, 1, cv.CV_32FC2, quad));
      mats.push(cv.getPerspectiveTransform(...mats));
      const [first] = mats[2].data64F;
      for (const mat of mats) mat.delete();
      return first;
    },
  ),
];

/** What a detector's overlay holds, for each of 50 objects: a box, a line and a disc. */
const MARKS = Array.from({ length: 50 }, (_, at) => ({ x: 20 + 33 * at, y: 20 + ((at * 137) % 800) }));
const GREEN = [0, 255, 0];
const farCorner = ({ x, y }: Point): Point => ({ x: x + 199, y: y + 149 });

const OVERLAY = MARKS.flatMap((mark): Drawing[] => [
  { box: { ...mark, width: 200, height: 150 }, color: GREEN },
  { line: [mark, farCorner(mark)], color: GREEN },
  { circle: { ...mark, radius: 12 }, color: GREEN, fill: true },
]);

/** Like `drawShapes`, it leaves its input as it is. */
const drawOverlay: OpenCvStep = (cv, source, result) => () => {
  source.copyTo(result);
  for (const mark of MARKS) {
    cv.rectangle(result, mark, farCorner(mark), [...GREEN, 0]);
    cv.line(result, mark, farCorner(mark), [...GREEN, 0]);
    cv.circle(result, mark, 12, [...GREEN, 0], -1);
  }
};

export const rows: Row[] = [
  ...contours('clouds', true),
  ...contours('spiral', true),
  ...contours('checkerboard', false),
  ...HOST_ROWS,
  ...onBoth({
    name: 'drawShapes, 150 shapes on 1920×1080 RGB',
    inputs: () => [noise('u8', { ...FULL_HD, channels: 3 })],
    run: ([image]) => drawShapes(image, OVERLAY),
    check: (result: Pixels, [input]) => checkBytes(result, input, drawOverlay),
    opencvJs: (cv, [source]) => drawOverlay(cv, source, new cv.Mat()),
  }),
];
