// Finding a chessboard, and rectifying a pair. OpenCV is given its maps ready-made, in its fastest form.

import assert from 'node:assert/strict';
import { type Chessboard, findChessboard, type Pixels, rectify } from 'foveal';
import { elementAt, FULL_HD, noise, spotCheck } from '../data.js';
import type { Row } from '../row.js';

const FOCAL = 1400;
const CENTRE = { cx: 959.5, cy: 539.5 };
const [K1, K2] = [-0.25, 0.07];
const ROLL = 0.01;

const [cos, sin] = [Math.cos(ROLL), Math.sin(ROLL)];
const rectification = [cos, -sin, 0, sin, cos, 0, 0, 0, 1];
const lens = { fx: FOCAL, fy: FOCAL, ...CENTRE, distortion: [K1, K2], rectification };
const calibration = { raw: { left: lens, right: lens }, rectified: { focal: FOCAL, ...CENTRE, baseline: 0.1 } };

function expected(raw: Pixels, column: number, row: number, channel: number): number {
  const [u, v] = [column - CENTRE.cx, row - CENTRE.cy];
  const r2 = (u * u + v * v) / FOCAL ** 2;
  const gain = 1 + K1 * r2 + K2 * r2 * r2;
  const [x, y] = [CENTRE.cx + gain * (cos * u + sin * v), CENTRE.cy + gain * (cos * v - sin * u)];
  const blend = (at: number, valueAt: (index: number) => number): number =>
    (1 - (at % 1)) * valueAt(Math.floor(at)) + (at % 1) * valueAt(Math.floor(at) + 1);
  return blend(y, (j) => blend(x, (i) => elementAt(raw, i, j, channel)));
}

function rectifyRow(processor: Row['processor'], channels: number): Row {
  return {
    name: `rectify a 1920×1080 pair, ${channels === 1 ? 'grey' : 'RGB'}`,
    processor,
    inputs: () => [1, 2].map((seed) => noise('u8', { ...FULL_HD, channels }, seed)),
    run([left, right]) {
      const views = rectify(left, right, calibration);
      return [views.left, views.right];
    },
    check(views: Pixels[], inputs) {
      for (const [side, view] of views.entries()) {
        spotCheck(view, (x, y, channel) => expected(inputs[side], x, y, channel), 1);
      }
    },
    bytes: 4 * FULL_HD.width * FULL_HD.height * channels,
  };
}

const BOARD = { x: 330.3, y: 120.6, square: 60, roll: 0.1 };

/** A board of 10×7 squares, in front of noise. */
function boardPicture(): Pixels {
  const picture = noise('u8', { width: 1280, height: 720 }, 1);
  const [across, down] = [Math.cos(BOARD.roll), Math.sin(BOARD.roll)].map((part) => part / BOARD.square);
  for (let at = 0; at < picture.data.length; at++) {
    const [x, y] = [(at % picture.width) - BOARD.x, Math.floor(at / picture.width) - BOARD.y];
    const [u, v] = [x * across + y * down, y * across - x * down];
    const outside = Math.max(-u, -v, u - 10, v - 7);
    const squares = Math.tanh(15 * Math.sin(Math.PI * u)) * Math.tanh(15 * Math.sin(Math.PI * v));
    const grain = Number(picture.data[at]) - 128;
    picture.data[at] = outside > 0.5 ? 110 + grain / 4 : (outside > 0 ? 220 : 125 - 95 * squares) + grain / 32;
  }
  return picture;
}

function chessboardRow(processor: Row['processor']): Row {
  return {
    name: 'findChessboard in 1280×720',
    processor,
    inputs: () => [boardPicture()],
    run: ([image]) => findChessboard(image),
    check({ corners, columns, rows }: Chessboard) {
      const [cos, sin] = [Math.cos(BOARD.roll), Math.sin(BOARD.roll)].map((part) => part * BOARD.square);
      assert.deepEqual([columns, rows], [9, 6]);
      assert.ok(Math.hypot(corners[0].x - BOARD.x - cos + sin, corners[0].y - BOARD.y - sin - cos) < 0.1);
    },
  };
}

export const rows: Row[] = (['gpu', 'cpu'] as const).flatMap((processor) => [
  rectifyRow(processor, 1),
  rectifyRow(processor, 3),
  chessboardRow(processor),
]);
