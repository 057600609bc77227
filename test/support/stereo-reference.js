// Stereo matching as the plain twins of its stages, one after another.

import { elementAt, makePixels, randomSource } from './pixels.js';
import { edgesTwin, fillTwin, leftRightTwin, matchedColumn, medianTwin, specklesTwin } from './refine-twins.js';
import {
  censusTwin,
  costsTwin,
  directionsOf,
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

/** Keeps the eight bits that are the top ones in each image's brightest grey. */
function eightBitsOf(pixels, gray) {
  const size = gray.width * gray.height;
  const spareBits = Array.from({ length: gray.batch }, (_, batch) => {
    const peak = Math.max(...gray.data.subarray(batch * size, (batch + 1) * size));
    return Math.max(0, peak.toString(2).length - 8);
  });
  return makePixels({ ...pixels, dtype: 'u8' }, (x, y, channel, batch) =>
    Math.min(255, elementAt(pixels, x, y, channel, batch) >> spareBits[batch]),
  );
}

function masked(map, { mask, maskOverOtherView, minDisparity }) {
  if (!mask) return map;
  return makePixels(map, (x, y, _, batch) => {
    const value = elementAt(map, x, y, 0, batch);
    const column = maskOverOtherView ? matchedColumn(x, value, minDisparity) : x;
    return nearest(mask, column, y, 0, batch % mask.batch) === 0 ? UNKNOWN : value;
  });
}

function matchLeftView(left, right, options) {
  const { minDisparity } = options;
  const [small, large] = [options.p1, options.p2].map((penalty) => Math.round(penalty / 2));
  const gray = grayOf(left);
  const penalties = penaltiesTwin(eightBitsOf(gray, gray), small, large);
  const costs = costsTwin(censusTwin(gray), censusTwin(grayOf(right)), options);
  const sums = sumOf(directionsOf(options.paths).map((direction) => pathCostsTwin(costs, penalties, small, direction)));
  const checked = leftRightTwin(medianTwin(winnersTwin(sums, options)), minDisparity, options.leftRightTolerance);
  const map = specklesTwin(masked(checked, options), options.speckleSize);
  if (!options.fill) return map;
  const guide = eightBitsOf(colorsOf(left), gray);
  return masked(edgesTwin(fillTwin(map, minDisparity, options.subpixel), guide), options);
}

const mirrored = (pixels) =>
  pixels && makePixels(pixels, (x, ...rest) => elementAt(pixels, pixels.width - 1 - x, ...rest));

/** Takes `stereoMatch`'s options, with host pixels for the mask. */
export function referenceMatch(left, right, { view, ...given } = {}) {
  if (view === 'right') {
    return mirrored(
      referenceMatch(mirrored(right), mirrored(left), {
        ...given,
        mask: mirrored(given.mask),
        maskOverOtherView: true,
      }),
    );
  }
  const defaults = { disparities: 128, minDisparity: 0, paths: 8, p1: 24, p2: 120, uniqueness: 0.95, subpixel: true };
  const options = { ...defaults, leftRightTolerance: 1, speckleSize: 100, ...given };
  const map = matchLeftView(left, right, options);
  return makePixels({ ...map, dtype: 'f32' }, (x, y, _, batch) => {
    const value = elementAt(map, x, y, 0, batch);
    return value === UNKNOWN ? NaN : value / 16 + options.minDisparity;
  });
}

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
