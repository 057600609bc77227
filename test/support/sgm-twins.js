// Each stage of semi-global matching as plain loops over host pixels. A volume has a channel for each disparity.

import { elementAt, makePixels } from './pixels.js';

/** Maps count sixteenths of a pixel from the least disparity, and this marks a pixel without one. */
export const UNKNOWN = 65535;

/** Each scale's blur, its neighbours but for their mirror images, and its dead band in grey levels. */
const SCALES = [
  { blur: [[1], [6], [1]], neighbours: '1,0 2,0 0,1 0,2 1,1 2,1', deadBand: 0 },
  // biome-ignore format: a kernel
  { blur: [[1, 2, 1], [2, 4, 2], [1, 2, 1]], neighbours: '2,0 4,0 6,0 0,2 0,4 3,3', deadBand: 10 / 16 },
];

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

function mirrorImagesOf(neighbour) {
  const [xs, ys] = neighbour.split(',').map((length) => [...new Set([-length + 0, Number(length)])]);
  return ys.flatMap((dy) => xs.map((dx) => [dx, dy]));
}

/** `level` is one grey level in the image's units. The image's edges are replicated before it is blurred. */
export function descriptorsTwin(gray, level = 1) {
  const tests = SCALES.flatMap(({ blur, neighbours, deadBand }) => {
    const total = blur.flat().reduce((sum, weight) => sum + weight);
    const taps = blur.flatMap((row, j) => row.map((weight, i) => [i - (row.length >> 1), j - 1, weight / total]));
    const blurredAt = (x, y, batch) =>
      taps.reduce((sum, [i, j, weight]) => sum + weight * nearest(gray, x + i, y + j, 0, batch), 0);
    const outshines =
      ([dx, dy]) =>
      (x, y, batch) =>
        blurredAt(x, y, batch) - blurredAt(x + dx, y + dy, batch) > deadBand * level;
    return neighbours.split(' ').flatMap(mirrorImagesOf).map(outshines);
  });
  return makePixels({ ...gray, dtype: 'u32' }, (x, y, _, batch) =>
    tests.reduce((word, test, bit) => word + Number(test(x, y, batch)) * 2 ** bit, 0),
  );
}

/** The large penalty for arriving in each direction, as a channel each. */
export function penaltiesTwin(guide, small, large) {
  return makePixels({ ...guide, channels: STEPS.length }, (x, y, direction, batch) => {
    const [dx, dy] = STEPS[direction];
    if (!isInside(guide, x - dx, y - dy)) return 0;
    const withSixteenths = (share) => small + Math.floor(((large - small) * share) / 16);
    if (dx && dy) return Math.min(small, 79);
    const smoothedAt = (i, j) => {
      const [before, own, after] = [-1, 0, 1].map((side) => nearest(guide, i + side * dy, j + side * dx, 0, batch));
      return Math.ceil((Math.ceil((before + after) / 2) + own) / 2);
    };
    return withSixteenths(Math.max(1, 16 - 2 * Math.abs(smoothedAt(x, y) - smoothedAt(x - dx, y - dy))));
  });
}

function countBits(word) {
  let count = 0;
  for (let rest = word; rest !== 0; rest &= rest - 1) count++;
  return count;
}

/** How many bits a left sample differs by from a column of its row in the right image. */
export function bitsApart(left, right, x, column, y, batch) {
  if (!isInside(right, column, y)) return 10;
  return countBits(elementAt(left, x, y, 0, batch) ^ elementAt(right, column, y, 0, batch));
}

export function costsTwin(left, right, { disparities, minDisparity, stride }) {
  return makePixels({ ...left, dtype: 'i32', channels: disparities }, (x, y, k, batch) =>
    bitsApart(left, right, x, x * stride - minDisparity - k, y, batch),
  );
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

function refinedWinner(sums, subpixel) {
  const k = sums.indexOf(Math.min(...sums));
  if (!subpixel || k === 0 || k === sums.length - 1) return 16 * k;
  const [below, above] = [sums[k - 1], sums[k + 1]];
  const distance = Math.round((8 * Math.abs(below - above)) / (Math.max(below, above) - sums[k]));
  return 16 * k + Math.sign(below - above) * distance;
}

function leftWinner(sums, { uniqueness, subpixel }) {
  const k = sums.indexOf(Math.min(...sums));
  const isRival = (sum, j) => Math.abs(j - k) > 1 && Math.fround(sum * Math.fround(uniqueness)) < sums[k];
  return sums.some(isRival) ? UNKNOWN : refinedWinner(sums, subpixel);
}

/** A right pixel stands for `stride` columns. */
function rightWinner(sums, pixel, y, batch, { minDisparity, stride }) {
  let [best, winner] = [Infinity, UNKNOWN];
  for (let k = 0; k < sums.channels; k++) {
    const x = Math.ceil((pixel * stride + minDisparity + k) / stride);
    const sum = isInside(sums, x, y) ? elementAt(sums, x, y, k, batch) : Infinity;
    if (sum < best) [best, winner] = [sum, 16 * k];
  }
  return winner;
}

/** The left view's winner and its cost, then the same of the cheapest disparity that is not beside it. */
export function evidenceTwin(sums, { subpixel }) {
  return makePixels({ ...sums, dtype: 'u16', channels: 4 }, (x, y, channel, batch) => {
    const costs = channelsAt(sums, x, y, batch);
    const k = costs.indexOf(Math.min(...costs));
    const others = costs.map((cost, j) => (Math.abs(j - k) > 1 ? cost : 1023));
    const rivalCost = Math.min(...others);
    const rival = rivalCost < 1023 ? others.indexOf(rivalCost) : k;
    return [refinedWinner(costs, subpixel), costs[k], 16 * rival, rivalCost][channel];
  });
}

/** The left view's in channel 0, and the right view's in 1. The lowest disparity wins a tie. */
export function winnersTwin(sums, options) {
  return makePixels({ ...sums, dtype: 'u16', channels: 2 }, (x, y, view, batch) =>
    view === 0 ? leftWinner(channelsAt(sums, x, y, batch), options) : rightWinner(sums, x, y, batch, options),
  );
}
