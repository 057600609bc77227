// Plain loops for the filters and morphology, and images to try them on.

import { read } from 'foveal';
import { assertPixels, elementAt, imageOf, isFloat, makePixels, randomPixels, rangeOf, saturate } from './pixels.js';

export const BORDERS = ['mirror', 'replicate', 'reflect', 'wrap', 37];

/** Smaller than any filter; packed rows; rows that end on a vector's edge; and several tiles each way on a GPU. */
const SIZES = [
  { width: 1, height: 1 },
  { width: 3, height: 2, batch: 2 },
  { width: 32, height: 9 },
  { width: 21, height: 70, batch: 2 },
  { width: 277, height: 5 },
];

/** Folds an index back into an axis one bounce at a time. */
function within(index, length, border) {
  let at = index;
  while (at < 0 || at >= length) {
    if (length === 1) return 0;
    if (border === 'replicate') at = at < 0 ? 0 : length - 1;
    else if (border === 'wrap') at += at < 0 ? length : -length;
    else if (border === 'reflect') at = at < 0 ? -at - 1 : 2 * length - 1 - at;
    else at = at < 0 ? -at : 2 * length - 2 - at;
  }
  return at;
}

/** Reads at any coordinates. */
export function bordered(pixels, border) {
  const { width, height } = pixels;
  if (typeof border === 'number') {
    return (x, y, c, b) => (x < 0 || y < 0 || x >= width || y >= height ? border : elementAt(pixels, x, y, c, b));
  }
  const [column, row] = [width, height].map((length) => {
    const [after, before] = [[], []];
    return (index) => {
      const known = index < 0 ? before : after;
      known[Math.abs(index)] ??= within(index, length, border);
      return known[Math.abs(index)];
    };
  });
  return (x, y, c, b) => elementAt(pixels, column(x), row(y), c, b);
}

export const gridOf = (width, height, valueAt) =>
  Array.from({ length: height }, (_, y) => Array.from({ length: width }, (_, x) => valueAt(x, y)));

export const outerProduct = (xTaps, yTaps) => gridOf(xTaps.length, yTaps.length, (x, y) => xTaps[x] * yTaps[y]);

export function convolved(pixels, rows, { expand = false, border = expand ? 0 : 'mirror', dtype = pixels.dtype } = {}) {
  const [width, height] = [rows[0].length, rows.length];
  const [centreX, centreY] = expand ? [0, 0] : [width >> 1, height >> 1];
  const size = expand ? { width: pixels.width + width - 1, height: pixels.height + height - 1 } : {};
  const at = bordered(pixels, border);
  return makePixels({ ...pixels, ...size, dtype }, (x, y, c, b) => {
    let sum = 0;
    for (let j = 0; j < height; j++) {
      for (let i = 0; i < width; i++) sum += rows[j][i] * at(x + centreX - i, y + centreY - j, c, b);
    }
    return saturate(sum, dtype);
  });
}

/** Gives `reduce` the values under the set cells of an element, whose anchor is at its middle. */
export function overWindows(pixels, element, border, reduce) {
  const [anchorX, anchorY] = [element[0].length >> 1, element.length >> 1];
  const offsets = element.flatMap((row, j) => row.flatMap((cell, i) => (cell ? [[i - anchorX, j - anchorY]] : [])));
  const at = bordered(pixels, border);
  return makePixels(pixels, (x, y, c, b) => reduce(offsets.map(([dx, dy]) => at(x + dx, y + dy, c, b))));
}

function extremes(pixels, element, beats, end) {
  const nothing = isFloat(pixels.dtype) ? NaN : rangeOf(pixels.dtype)[end];
  return overWindows(pixels, element, NaN, (values) => {
    let best = nothing;
    for (const value of values) if (Number.isNaN(best) || beats(value, best)) best = value;
    return best;
  });
}

export const dilated = (pixels, element) => extremes(pixels, element, (a, b) => a > b, 0);
export const eroded = (pixels, element) => extremes(pixels, element, (a, b) => a < b, 1);

/** Compares a filter with its reference on noise of several sizes, which all share their kernels. */
export async function compareOnNoise(device, format, filter, reference, { sizes = SIZES, change, ...tolerance } = {}) {
  for (const [seed, size] of sizes.entries()) {
    const pixels = randomPixels({ ...format, ...size }, seed + 1);
    change?.(pixels.data);
    assertPixels(await read(filter(imageOf(pixels)), { device }), reference(pixels), tolerance);
  }
}

/** For `change`: NaN in about two places of five, in runs, and some infinities. */
export function addNonFinite(data) {
  for (let at = 0; at < data.length; at++) {
    if (data[at] > 60 || at % 97 < 20) data[at] = NaN;
    else if (Math.abs(data[at]) < 3) data[at] *= Infinity;
  }
}

export const nameOf = (...parts) => parts.map((part) => JSON.stringify(part).replaceAll('"', '')).join(' ');

function settledColor(pixels, startX, startY, channels, batch, { spatialSigma, colorSigma, iterations = 5 }) {
  const radius = Math.max(1, Math.trunc(1.5 * spatialSigma));
  const colorAt = (x, y) => channels.map((channel) => elementAt(pixels, x, y, channel, batch));
  const distance = (a, b) => a.reduce((sum, value, at) => sum + (value - b[at]) ** 2, 0);
  let [x, y, ...color] = [startX, startY, ...colorAt(startX, startY)];
  for (let step = 0; step < iterations; step++) {
    const similar = [];
    for (let qy = Math.max(y - radius, 0); qy <= Math.min(y + radius, pixels.height - 1); qy++) {
      for (let qx = Math.max(x - radius, 0); qx <= Math.min(x + radius, pixels.width - 1); qx++) {
        if (distance(colorAt(qx, qy), color) <= colorSigma ** 2) similar.push([qx, qy, ...colorAt(qx, qy)]);
      }
    }
    if (similar.length === 0) break;
    const [nextX, nextY, ...nextColor] = similar[0].map((_, part) => {
      const mean = similar.reduce((sum, point) => sum + point[part], 0) / similar.length;
      return part < 2 || !isFloat(pixels.dtype) ? Math.trunc(mean) : mean;
    });
    const moved = Math.abs(nextX - x) + Math.abs(nextY - y);
    const isDone = moved === 0 || moved + distance(nextColor, color) <= 1;
    [x, y, color] = [nextX, nextY, nextColor];
    if (isDone) break;
  }
  return color;
}

export function meanShifted(pixels, options) {
  const { joint = pixels.channels === 3 } = options;
  const all = [...Array(pixels.channels).keys()];
  return makePixels(pixels, (x, y, c, b) => settledColor(pixels, x, y, joint ? all : [c], b, options)[joint ? c : 0]);
}
