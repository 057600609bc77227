// To a network and back. Both cross between the host and the device.

import { fromTensor, type Pixels, type Tensor, toTensor } from 'foveal';
import { elementAt, FULL_HD, noise, spotCheck } from '../data.js';
import type { Row } from '../row.js';

const SIDE = 640;
const PLANES = { dtype: 'f32', width: SIDE, height: SIDE, channels: 1, batch: 3 } as const;
const BAR = 140;

/** At a third of the size, each pixel's centre lies on one of the picture's. */
function checkLetterbox({ data }: Tensor, [picture]: Pixels[]): void {
  const valueAt = (x: number, y: number, _: number, plane: number): number =>
    (y < BAR || y >= SIDE - BAR ? 114 : elementAt(picture, 3 * x + 1, 3 * (y - BAR) + 1, plane)) / 255;
  spotCheck({ ...PLANES, data }, valueAt, 1e-6);
}

const into = new Float32Array(3 * SIDE * SIDE);

const letterbox: Omit<Row, 'processor'> = {
  name: 'toTensor, 1920×1080 RGB letterboxed to 640×640',
  inputs: () => [noise('u8', { ...FULL_HD, channels: 3 })],
  run: ([picture]) => toTensor(picture, { width: SIDE, height: SIDE, fit: 'letterbox', into }),
  check: checkLetterbox,
  opencvJs(cv, [picture]) {
    const [small, boxed] = [new cv.Mat(), new cv.Mat()];
    return () => {
      cv.resize(picture, small, new cv.Size(SIDE, SIDE - 2 * BAR));
      cv.copyMakeBorder(small, boxed, BAR, BAR, 0, 0, cv.BORDER_CONSTANT, [114, 114, 114, 0]);
      cv.blobFromImage(boxed, 1 / 255).delete();
    };
  },
};

const interleave: Omit<Row, 'processor'> = {
  name: 'fromTensor, 3×640×640',
  inputs: () => [noise('f32', { width: SIDE, height: 3 * SIDE })],
  run: (_kept, _device, [{ data }]) => fromTensor(data, [3, SIDE, SIDE], { borrow: true }),
  check: (result: Pixels, [planes]) => spotCheck(result, (x, y, channel) => elementAt(planes, x, channel * SIDE + y)),
  opencvJs(cv, [stacked]) {
    const [data, planes, result] = [stacked.data.slice(), new cv.MatVector(), new cv.Mat()];
    for (const top of [0, SIDE, 2 * SIDE]) planes.push_back(stacked.rowRange(top, top + SIDE));
    return () => {
      stacked.data.set(data);
      cv.merge(planes, result);
    };
  },
};

export const rows: Row[] = [letterbox, interleave].flatMap((row) => [
  { ...row, processor: 'gpu', opencvJs: undefined },
  { ...row, processor: 'cpu' },
]);
