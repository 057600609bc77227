// Plain loops that say what reductions and scans compute.

import { fromPixels } from 'foveal';
import { elementAt, isFloat, makePixels, rangeOf } from './pixels.js';

export const AXES = ['x', 'y', 'channel', 'batch'];

export const LENGTHS = { x: 'width', y: 'height', channel: 'channels', batch: 'batch' };

export function row(values, Type = Float32Array) {
  return fromPixels(Type.from(values), { width: values.length, height: 1 });
}

/** Axes of length 1 broadcast. */
export function broadcastAt(pixels, place) {
  return elementAt(pixels, ...AXES.map((axis, at) => place[at] % pixels[LENGTHS[axis]]));
}

function forEachPlace({ width, height, channels, batch }, visit) {
  let index = 0;
  for (let image = 0; image < batch; image++)
    for (let y = 0; y < height; y++)
      for (let x = 0; x < width; x++) for (let c = 0; c < channels; c++) visit([x, y, c, image], index++);
}

const add = (values) => values.reduce((a, b) => a + b, 0);

const exactSum = (values, dtype) => (isFloat(dtype) ? add(values) : Number(values.reduce((a, b) => a + BigInt(b), 0n)));

const extreme = (pick, side) => (values, dtype) => {
  const numbers = values.filter((value) => !Number.isNaN(value));
  if (numbers.length === 0) return isFloat(dtype) ? NaN : rangeOf(dtype)[side];
  return numbers.reduce((a, b) => pick(a, b));
};

const REDUCTIONS = {
  sum: exactSum,
  product: (values) => values.reduce((a, b) => a * b, 1),
  min: extreme(Math.min, 1),
  max: extreme(Math.max, 0),
  mean: (values, _, weights) => add(values.map((value, at) => value * weights[at])) / add(weights),
  countNonZero: (values) => values.filter((value) => value !== 0).length,
  any: (values) => (values.some((value) => value !== 0) ? 255 : 0),
  all: (values) => (values.every((value) => value !== 0) ? 255 : 0),
};

function reducedDType(name, dtype) {
  if (name === 'sum' || name === 'product') return dtype === 'f32' ? 'f32' : 'f64';
  if (name === 'mean') return ['u32', 'i32', 'f64'].includes(dtype) ? 'f64' : 'f32';
  return { countNonZero: 'u32', any: 'u8', all: 'u8' }[name] ?? dtype;
}

export function referenceReduce(name, pixels, { axis = ['x', 'y'], mask, nan, weights } = {}) {
  const shape = { ...pixels, dtype: reducedDType(name, pixels.dtype) };
  for (const reduced of [axis].flat()) shape[LENGTHS[reduced]] = 1;
  const result = makePixels(shape, () => 0);
  const lines = Array.from(result.data, () => ({ values: [], weights: [] }));
  const lookUp = { ...result, data: lines };
  forEachPlace(pixels, (place, index) => {
    if (mask && broadcastAt(mask, place) === 0) return;
    const [value, line] = [pixels.data[index], broadcastAt(lookUp, place)];
    line.values.push(Number.isNaN(value) ? (nan ?? value) : value);
    line.weights.push(weights ? broadcastAt(weights, place) : 1);
  });
  result.data.set(lines.map((line) => REDUCTIONS[name](line.values, pixels.dtype, line.weights)));
  return result;
}

export function referenceScan(pixels, { axis = 'x', op = 'sum', exclusive = false, keys, dtype }) {
  const wraps = !isFloat(dtype);
  const [low, high] = rangeOf(dtype);
  const [identity, combine] = {
    sum: [0, (a, b) => (wraps ? (a + b) | 0 : a + b)],
    product: [1, (a, b) => (wraps ? Math.imul(a, b) : a * b)],
    min: [high, (a, b) => (Number.isNaN(b) ? a : Math.min(a, b))],
    max: [low, (a, b) => (Number.isNaN(b) ? a : Math.max(a, b))],
    count: [0, (a, b) => a + (b !== 0 ? 1 : 0)],
  }[op];
  const along = AXES.indexOf(axis);
  const { width, height, channels } = pixels;
  const step = [channels, width * channels, 1, width * height * channels][along];
  const result = makePixels({ ...pixels, dtype }, () => 0);
  const running = new Float64Array(pixels.data.length);
  forEachPlace(pixels, (place, index) => {
    const keyAt = (back) => broadcastAt(keys, place.with(along, place[along] - back));
    const before = place[along] === 0 || (keys && keyAt(0) !== keyAt(1)) ? identity : running[index - step];
    running[index] = combine(before, pixels.data[index]);
    result.data[index] = exclusive ? before : running[index];
  });
  return result;
}

/** Exact while the sums stay below 2⁵³, or where they wrap. */
export function referenceIntegral(pixels, { squared = false, dtype = 'f64' } = {}) {
  const { width, height, channels } = pixels;
  const wraps = !isFloat(dtype);
  const rows = Array.from({ length: channels }, () => new Float64Array(width + 1));
  const inRow = new Float64Array(channels);
  return makePixels({ ...pixels, dtype, width: width + 1, height: height + 1 }, (x, y, channel, batch) => {
    const above = rows[channel];
    if (x === 0 || y === 0) inRow[channel] = above[x] = 0;
    else {
      const value = elementAt(pixels, x - 1, y - 1, channel, batch);
      inRow[channel] += squared ? (wraps ? Math.imul(value, value) : value * value) : value;
      above[x] += inRow[channel];
    }
    return above[x];
  });
}

export function referenceMinMaxLoc({ data, width }, mask) {
  let found = null;
  for (const [index, value] of data.entries()) {
    const here = { value, x: index % width, y: Math.floor(index / width) };
    if (Number.isNaN(value) || (mask && broadcastAt(mask, [here.x, here.y, 0, 0]) === 0)) continue;
    found ??= { min: here, max: here };
    if (value < found.min.value) found.min = here;
    if (value > found.max.value) found.max = here;
  }
  return found;
}

export function referenceHistogram(pixels, { bins = 256, mask, ...ends } = {}) {
  const [lowest, highest] = rangeOf(pixels.dtype);
  const { min = lowest, max = highest + 1 } = ends;
  const result = makePixels({ ...pixels, dtype: 'u32', width: bins, height: 1 }, () => 0);
  forEachPlace(pixels, (place, index) => {
    const value = pixels.data[index];
    if (!(value >= min && value <= max) || (mask && broadcastAt(mask, place) === 0)) return;
    const bin = Math.min(Math.floor(((value - min) * bins) / (max - min)), bins - 1);
    result.data[(place[3] * bins + bin) * pixels.channels + place[2]]++;
  });
  return result;
}
