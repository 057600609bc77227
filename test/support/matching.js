// Template matching by brute force in f64, straight from the formulas.

import assert from 'node:assert/strict';
import { elementAt, makePixels } from './pixels.js';

export const CORRELATIONS = [
  'sqdiff',
  'sqdiffNormed',
  'ccorr',
  'ccorrNormed',
  'ccoeff',
  'ccoeffNormed',
  'zssd',
  'lssd',
];
export const METHODS = [...CORRELATIONS, 'sad', 'zsad', 'lsad', 'shd'];

export function cropPixels(pixels, left, top, width, height) {
  return makePixels({ ...pixels, width, height, batch: 1 }, (x, y, channel) =>
    elementAt(pixels, left + x, top + y, channel),
  );
}

function meanOf(values) {
  let offsets = 0;
  for (let at = 0; at < values.length; at++) offsets += values[at] - values[0];
  return values[0] + offsets / values.length;
}

function differingBits(a, b, dtype) {
  const bits = ((a ^ b) >>> 0) % 2 ** Number(dtype.slice(1));
  return bits.toString(2).replaceAll('0', '').length;
}

/** What a method sums, from an element of the window and the template's. */
function termOf(method) {
  if (method === 'shd') return differingBits;
  if (method.endsWith('sad')) return (i, t) => Math.abs(i - t);
  return method.startsWith('cc') ? (i, t) => i * t : (i, t) => (i - t) * (i - t);
}

/** One channel of a template: the elements that its mask selects, and where each lies in the image from a window's start. */
function selectedOf({ image, template, mask }, channel, batch) {
  const [values, offsets] = [[], []];
  for (let y = 0; y < template.height; y++) {
    for (let x = 0; x < template.width; x++) {
      if (mask && elementAt(mask, x, y, channel % mask.channels, batch % mask.batch) === 0) continue;
      values.push(elementAt(template, x, y, channel, batch % template.batch));
      offsets.push((y * image.width + x) * image.channels + channel);
    }
  }
  return { pattern: Float64Array.from(values), offsets, window: new Float64Array(values.length) };
}

/** The score of the window that starts at an element, and the scale that its error is measured against. */
function referenceScore({ image, method }, channels, start) {
  const total = { score: 0, window: 0, template: 0, magnitude: 0 };
  const [isCentred, term] = [['ccoeff', 'ccoeffNormed', 'zsad', 'zssd'].includes(method), termOf(method)];
  for (const { pattern, offsets, window } of channels) {
    for (let at = 0; at < window.length; at++) window[at] = image.data[start + offsets[at]];
    const [mean, templateMean] = [meanOf(window), meanOf(pattern)];
    const gain = method[0] === 'l' && Math.abs(templateMean) > 1e-13 * Math.abs(pattern[0]) ? mean / templateMean : 1;
    for (let at = 0; at < window.length; at++) {
      const i = isCentred ? window[at] - mean : window[at];
      const t = isCentred ? pattern[at] - templateMean : gain * pattern[at];
      total.score += term(i, t, image.dtype);
      total.window += i * i;
      total.template += t * t;
      total.magnitude += Math.abs(i) + Math.abs(t);
    }
  }
  const norm = Math.sqrt(total.window) * Math.sqrt(total.template);
  if (method === 'sqdiffNormed') return { score: norm > 0 ? Math.min(total.score / norm, 1) : 1, scale: 1 };
  if (method.endsWith('Normed')) return { score: norm > 0 ? total.score / norm : 0, scale: 1 };
  if (method.startsWith('cc')) return { score: total.score, scale: norm };
  if (method === 'shd') return { score: total.score, scale: 0 };
  return { score: total.score, scale: method.endsWith('sad') ? total.magnitude : total.window + total.template };
}

/** The documented tolerance, as a share of a score's scale. */
const toleranceOf = (dtype) => (dtype === 'f64' ? 1e-9 : 2e-5);

/** Checks every `step`-th score. */
export function assertScores(scores, match, { step = 1, label = '' } = {}) {
  const { image, template, method } = match;
  const { dtype, width, height, channels, batch } = scores;
  assert.deepEqual(
    [dtype, width, height, channels, batch],
    [
      image.dtype === 'f64' ? 'f64' : 'f32',
      image.width - template.width + 1,
      image.height - template.height + 1,
      1,
      Math.max(image.batch, template.batch),
    ],
  );
  const selections = Array.from({ length: batch }, (_, member) =>
    Array.from({ length: image.channels }, (_, channel) => selectedOf(match, channel, member)),
  );
  for (let index = scores.data.length - 1; index >= 0; index -= step) {
    const [x, row] = [index % width, Math.floor(index / width)];
    const member = Math.floor(row / height);
    const start = (((member % image.batch) * image.height + (row % height)) * image.width + x) * image.channels;
    const { score, scale } = referenceScore(match, selections[member], start);
    const error = Math.abs(scores.data[index] - score);
    if (!(error <= toleranceOf(dtype) * scale)) {
      const sizes = `${image.width}×${image.height}×${image.channels} ${image.dtype}, ${template.width}×${template.height}`;
      assert.fail(`${label} ${method} of ${sizes} at (${x}, ${row}): got ${scores.data[index]}, expected ${score}`);
    }
  }
}
