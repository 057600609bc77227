// Rectifying a pair. OpenCV is given its maps ready-made, in its fastest form.

import { type Pixels, rectify } from 'foveal';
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

export const rows: Row[] = [rectifyRow('gpu', 1), rectifyRow('gpu', 3), rectifyRow('cpu', 1), rectifyRow('cpu', 3)];
