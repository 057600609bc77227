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
  return values[0] + values.reduce((sum, value) => sum + (value - values[0]), 0) / values.length;
}

function differingBits(a, b, dtype) {
  const bits = ((a ^ b) >>> 0) % 2 ** Number(dtype.slice(1));
  return bits.toString(2).replaceAll('0', '').length;
}

/** The score of one window, and the scale that its error is measured against. */
export function referenceScore({ image, template, mask, method }, left, top, batch = 0) {
  const total = { score: 0, window: 0, template: 0, magnitude: 0 };
  const isCentred = ['ccoeff', 'ccoeffNormed', 'zsad', 'zssd'].includes(method);
  for (let channel = 0; channel < image.channels; channel++) {
    const [window, pattern] = [[], []];
    for (let y = 0; y < template.height; y++) {
      for (let x = 0; x < template.width; x++) {
        if (mask && elementAt(mask, x, y, channel % mask.channels, batch % mask.batch) === 0) continue;
        window.push(elementAt(image, left + x, top + y, channel, batch % image.batch));
        pattern.push(elementAt(template, x, y, channel, batch % template.batch));
      }
    }
    const [mean, templateMean] = [meanOf(window), meanOf(pattern)];
    const gain = method[0] === 'l' && Math.abs(templateMean) > 1e-13 * Math.abs(pattern[0]) ? mean / templateMean : 1;
    for (let at = 0; at < window.length; at++) {
      const [i, t] = isCentred ? [window[at] - mean, pattern[at] - templateMean] : [window[at], gain * pattern[at]];
      if (method === 'shd') total.score += differingBits(i, t, image.dtype);
      else if (method.endsWith('sad')) total.score += Math.abs(i - t);
      else total.score += method.startsWith('cc') ? i * t : (i - t) ** 2;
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
export const toleranceOf = (dtype) => (dtype === 'f64' ? 1e-9 : 2e-5);

/** Checks every `step`-th score, and gives the largest error as a share of its scale. */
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
  let worst = 0;
  for (let index = scores.data.length - 1; index >= 0; index -= step) {
    const [x, row] = [index % width, Math.floor(index / width)];
    const { score, scale } = referenceScore(match, x, row % height, Math.floor(row / height));
    const error = Math.abs(scores.data[index] - score);
    if (!(error <= toleranceOf(dtype) * scale)) {
      const sizes = `${image.width}×${image.height}×${image.channels} ${image.dtype}, ${template.width}×${template.height}`;
      assert.fail(`${label} ${method} of ${sizes} at (${x}, ${row}): got ${scores.data[index]}, expected ${score}`);
    }
    worst = Math.max(worst, error / scale || 0);
  }
  return worst;
}
