// Each stage of semi-global matching as plain loops over host pixels. A volume has a channel for each disparity.

import { elementAt, makePixels } from './pixels.js';

/** Maps count sixteenths of a pixel from the least disparity, and this marks a pixel without one. */
export const UNKNOWN = 65535;

const WINDOW = ['....#....', '...###...', '.#######.', '####.####', '.#######.', '...###...', '....#....'];

/** The step of each direction. */
const STEPS = [
  [1, 0],
  [0, 1],
  [1, 1],
  [-1, 1],
  [-1, 0],
  [0, -1],
  [-1, -1],
  [1, -1],
];

export const directionsOf = (paths) => (paths === 4 ? [0, 1, 4, 5] : [0, 1, 2, 3, 4, 5, 6, 7]);

export const isInside = ({ width, height }, x, y) => x >= 0 && x < width && y >= 0 && y < height;

/** An element of an image whose edges are replicated. */
export function nearest(pixels, x, y, channel, batch) {
  const clamp = (at, length) => Math.min(Math.max(at, 0), length - 1);
  return elementAt(pixels, clamp(x, pixels.width), clamp(y, pixels.height), channel, batch);
}

/** A view of one pixel's channels. */
function channelsAt({ data, width, height, channels }, x, y, batch) {
  const start = ((batch * height + y) * width + x) * channels;
  return data.subarray(start, start + channels);
}

export function censusTwin(gray) {
  const offsets = WINDOW.flatMap((row, j) => [...row].flatMap((mark, i) => (mark === '#' ? [[i - 4, j - 3]] : [])));
  return makePixels({ ...gray, dtype: 'u32' }, (x, y, _, batch) => {
    const centre = elementAt(gray, x, y, 0, batch);
    return offsets.reduce((bits, [i, j]) => 2 * bits + Number(centre > nearest(gray, x + i, y + j, 0, batch)), 0);
  });
}

/** The large penalty for arriving in each direction, as a channel each. */
export function penaltiesTwin(guide, small, large) {
  return makePixels({ ...guide, channels: STEPS.length }, (x, y, direction, batch) => {
    const [dx, dy] = STEPS[direction];
    if (!isInside(guide, x - dx, y - dy)) return 0;
    const withSixteenths = (share) => small + Math.floor(((large - small) * share) / 16);
    if (dx && dy) return Math.min(withSixteenths(2), 79);
    const edge = Math.abs(elementAt(guide, x, y, 0, batch) - elementAt(guide, x - dx, y - dy, 0, batch));
    return withSixteenths(Math.max(2, 16 - edge));
  });
}

function countBits(word) {
  let count = 0;
  for (let rest = word; rest !== 0; rest &= rest - 1) count++;
  return count;
}

export function costsTwin(left, right, { disparities, minDisparity }) {
  return makePixels({ ...left, dtype: 'i32', channels: disparities }, (x, y, k, batch) => {
    const column = x - minDisparity - k;
    if (!isInside(right, column, y)) return 10;
    return countBits(elementAt(left, x, y, 0, batch) ^ elementAt(right, column, y, 0, batch));
  });
}

/** Hirschmüller's recurrence in one direction. A path starts, with the plain costs, where it enters the image. */
export function pathCostsTwin(costs, penalties, smallPenalty, direction) {
  const { width, height, channels: disparities } = costs;
  const [dx, dy] = STEPS[direction];
  const path = { ...costs, data: costs.data.slice() };
  for (let batch = 0; batch < costs.batch; batch++) {
    for (let at = 0; at < width * height; at++) {
      const x = dx < 0 ? width - 1 - (at % width) : at % width;
      const y = dy < 0 ? height - 1 - Math.floor(at / width) : Math.floor(at / width);
      if (!isInside(costs, x - dx, y - dy)) continue;
      const [here, previous] = [channelsAt(path, x, y, batch), channelsAt(path, x - dx, y - dy, batch)];
      const best = Math.min(...previous);
      const jump = best + elementAt(penalties, x, y, direction, batch);
      for (let k = 0; k < disparities; k++) {
        const beside = Math.min(k > 0 ? previous[k - 1] : Infinity, k + 1 < disparities ? previous[k + 1] : Infinity);
        here[k] += Math.min(previous[k], beside + smallPenalty, jump) - best;
      }
    }
  }
  return path;
}

export function sumOf(volumes) {
  const [first] = volumes;
  return { ...first, data: first.data.map((_, at) => volumes.reduce((sum, { data }) => sum + data[at], 0)) };
}

function leftWinner(sums, { uniqueness, subpixel }) {
  const k = sums.indexOf(Math.min(...sums));
  const isRival = (sum, j) => Math.abs(j - k) > 1 && Math.fround(sum * Math.fround(uniqueness)) < sums[k];
  if (sums.some(isRival)) return UNKNOWN;
  if (!subpixel || k === 0 || k === sums.length - 1) return 16 * k;
  const [below, above] = [sums[k - 1], sums[k + 1]];
  const distance = Math.round((8 * Math.abs(below - above)) / (Math.max(below, above) - sums[k]));
  return 16 * k + Math.sign(below - above) * distance;
}

function rightWinner(sums, column, y, batch, { minDisparity }) {
  let [best, winner] = [Infinity, UNKNOWN];
  for (let k = 0; k < sums.channels; k++) {
    const x = column + minDisparity + k;
    const sum = isInside(sums, x, y) ? elementAt(sums, x, y, k, batch) : Infinity;
    if (sum < best) [best, winner] = [sum, 16 * k];
  }
  return winner;
}

/** The left view's in channel 0, and the right view's in 1. The lowest disparity wins a tie. */
export function winnersTwin(sums, options) {
  return makePixels({ ...sums, dtype: 'u16', channels: 2 }, (x, y, view, batch) =>
    view === 0 ? leftWinner(channelsAt(sums, x, y, batch), options) : rightWinner(sums, x, y, batch, options),
  );
}
