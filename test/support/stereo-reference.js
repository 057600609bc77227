// Stereo matching as the plain twins of its stages, one after another.

import { elementAt, makePixels, randomSource } from './pixels.js';
import {
  confidenceTwin,
  edgesTwin,
  enlargeTwin,
  fillTwin,
  leftRightTwin,
  matchedColumn,
  medianTwin,
  specklesTwin,
} from './refine-twins.js';
import {
  costsTwin,
  descriptorsTwin,
  directionsOf,
  evidenceTwin,
  nearest,
  pathCostsTwin,
  penaltiesTwin,
  sumOf,
  UNKNOWN,
  winnersTwin,
} from './sgm-twins.js';

function colorsOf(pixels) {
  return makePixels({ ...pixels, channels: pixels.channels < 3 ? 1 : 3 }, (...place) => elementAt(pixels, ...place));
}

export function grayOf(pixels) {
  if (pixels.channels < 3) return colorsOf(pixels);
  return makePixels({ ...pixels, channels: 1 }, (x, y, _, batch) => {
    const [r, g, b] = [0, 1, 2].map((channel) => elementAt(pixels, x, y, channel, batch));
    return (9798 * r + 19235 * g + 3735 * b + 16384) >>> 15;
  });
}

/** Puts a camera's images on the scale of 256 levels that spans its grey one: `fine` in 1024ths, and `bytes`. */
export function levelsTwin(gray) {
  if (gray.dtype === 'u8') return { level: 1, fine: gray, bytes: (pixels) => pixels };
  const typical = medianTwin(gray);
  const spans = Array.from({ length: gray.batch }, () => ({ low: 65535, high: 0 }));
  makePixels(gray, (x, y, _, batch) => {
    if ([-1, 0, 1].some((dy) => [-1, 0, 1].some((dx) => nearest(gray, x + dx, y + dy, 0, batch) === 0))) return;
    const [value, { low, high }] = [elementAt(typical, x, y, 0, batch), spans[batch]];
    spans[batch] = { low: Math.min(low, value), high: Math.max(high, value) };
  });
  const fineAt = (pixels, x, y, channel, batch) => {
    const { low, high } = spans[batch];
    return (
      (elementAt(pixels, x, y, channel, batch) - ((low + high) >> 1)) * Math.floor(2 ** 18 / Math.max(high - low, 256))
    );
  };
  const byteOf = (fine) => Math.min(Math.max(128 + Math.floor(fine / 1024), 0), 255);
  return {
    level: 1024,
    fine: makePixels({ ...gray, dtype: 'i32' }, (...place) => fineAt(gray, ...place)),
    bytes: (pixels) => makePixels({ ...pixels, dtype: 'u8' }, (...place) => byteOf(fineAt(pixels, ...place))),
  };
}

export function everyNth(pixels, strideX, strideY = strideX) {
  const size = { width: Math.ceil(pixels.width / strideX), height: Math.ceil(pixels.height / strideY) };
  return makePixels({ ...pixels, ...size }, (x, y, ...rest) => elementAt(pixels, x * strideX, y * strideY, ...rest));
}

function masked(map, { mask, maskOverOtherView, minDisparity }, stride) {
  if (!mask) return map;
  return makePixels(map, (x, y, _, batch) => {
    const value = elementAt(map, x, y, 0, batch);
    const column = maskOverOtherView ? matchedColumn(x, value, { minDisparity, stride }) : x * stride;
    return nearest(mask, column, y * stride, 0, batch % mask.batch) === 0 ? UNKNOWN : value;
  });
}

function matchLeftView(left, right, options) {
  const { stride } = options;
  const [small, large] = [options.p1, options.p2].map((penalty) => Math.round(penalty / 2));
  const levels = [left, right].map((view) => levelsTwin(grayOf(view)));
  const [ours, theirs] = levels.map(({ fine, level }) => descriptorsTwin(fine, level));
  const descriptors = { left: everyNth(ours, stride), right: everyNth(theirs, 1, stride) };
  const gray = levels[0].bytes(grayOf(left));
  const penalties = penaltiesTwin(everyNth(gray, stride), small, large);
  const costs = costsTwin(descriptors.left, descriptors.right, options);
  const sums = sumOf(directionsOf(options.paths).map((direction) => pathCostsTwin(costs, penalties, small, direction)));
  const consistent = leftRightTwin(medianTwin(winnersTwin(sums, options)), options, options.leftRightTolerance);
  const speckles = [Math.floor(options.speckleSize / stride ** 2), Math.max(16, 8 * stride)];
  const checked = specklesTwin(masked(consistent, options, stride), ...speckles);
  const guide = everyNth(levels[0].bytes(colorsOf(left)), stride);
  const sampled = options.fill
    ? edgesTwin(fillTwin(checked, everyNth(gray, stride), options), checked, guide, stride)
    : checked;
  const map = masked(enlargeTwin(sampled, gray, options), options, 1);
  if (!options.confidence && !options.minConfidence) return { map };
  const confidence = confidenceTwin(
    sampled,
    checked,
    { ...descriptors, evidence: evidenceTwin(sums, options) },
    options,
  );
  return { map, confidence: enlargeTwin(confidence, gray, { stride, subpixel: true }) };
}

const mirrored = (pixels) =>
  pixels && makePixels(pixels, (x, ...rest) => elementAt(pixels, pixels.width - 1 - x, ...rest));

const DEFAULTS = {
  ...{ disparities: 128, minDisparity: 0, paths: 8, p1: 36, p2: 160, uniqueness: 0.95, subpixel: true },
  ...{ leftRightTolerance: 1, speckleSize: 100, minConfidence: 0, stride: 1 },
};

function fastDefaults({ disparities = 128 }) {
  return { paths: 4, p1: 20, p2: 120, stride: disparities <= 160 ? 2 : disparities <= 640 ? 4 : 8 };
}

/** Takes `stereoMatch`'s options, with host pixels for the mask. Gives the disparities, then any confidences. */
export function referenceMaps(left, right, { view, ...given } = {}) {
  if (view === 'right') {
    const inMirror = { ...given, mask: mirrored(given.mask), maskOverOtherView: true };
    return referenceMaps(mirrored(right), mirrored(left), inMirror).map(mirrored);
  }
  const options = { ...DEFAULTS, ...(given.quality === 'fast' && fastDefaults(given)), ...given };
  const { map, confidence } = matchLeftView(left, right, options);
  const floats = (valueAt) => ({ ...map, dtype: 'f32', data: Float32Array.from(map.data, valueAt) });
  const shares = floats((value, at) => (value === UNKNOWN || !confidence ? 0 : confidence.data[at] / 1024));
  const disparity = floats((value, at) =>
    value === UNKNOWN || shares.data[at] < options.minConfidence ? NaN : value / 16 + options.minDisparity,
  );
  return options.confidence ? [disparity, shares] : [disparity];
}

export const referenceMatch = (...call) => referenceMaps(...call)[0];

/** A smooth, slightly noisy scene: a slanted wall at about `far` pixels of disparity, and a box at `near`. */
export function scenePair(shape, { far, near, seed = 1, levels = 256 }) {
  const random = randomSource(seed);
  const knots = Array.from({ length: 4096 }, random);
  const texture = (x, y, channel, batch) => {
    const knot = (at) =>
      knots[((Math.imul(at, 2654435761) + 977 * (y >> 1) + 31 * channel + 131 * batch) >>> 0) & 4095];
    const [whole, part] = [Math.floor(x / 2), x / 2 - Math.floor(x / 2)];
    const contrast = (y >> 2) % 3 === 1 ? 0.06 : 0.95;
    return levels * (contrast * (knot(whole) * (1 - part) + knot(whole + 1) * part) + 0.02 * random());
  };
  const inBox = (x, y) => x > shape.width * 0.5 && x < shape.width * 0.8 && y > shape.height * 0.3;
  return [
    makePixels(shape, (x, y, ...rest) => texture(inBox(x, y) ? x + 500 : x, y, ...rest)),
    makePixels(shape, (x, y, ...rest) => texture(inBox(x + near, y) ? x + near + 500 : x + far + x / 40, y, ...rest)),
  ];
}
