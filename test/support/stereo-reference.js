// Stereo matching as plain loops, with whole volumes and no tricks. Maps are sixteenths of a pixel until the end.

import { elementAt, makePixels, randomSource } from './pixels.js';

const UNKNOWN = 65535;

const WINDOW = ['....#....', '...###...', '.#######.', '####.####', '.#######.', '...###...', '....#....'];

const STEPS = [
  [1, 0],
  [-1, 0],
  [0, 1],
  [0, -1],
  [1, 1],
  [-1, -1],
  [1, -1],
  [-1, 1],
];

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** A function of (x, y) that is computed once for each pixel, with its edges replicated. */
function plane({ width, height }, valueAt) {
  const values = Array.from({ length: width * height }, (_, at) => valueAt(at % width, Math.floor(at / width)));
  return (x, y) => values[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
}

function colorsOf(pixels, batch) {
  const channels = pixels.channels < 3 ? [0] : [0, 1, 2];
  return channels.map((channel) => plane(pixels, (x, y) => elementAt(pixels, x, y, channel, batch)));
}

export function grayOf(pixels, batch) {
  const [r, g, b] = colorsOf(pixels, batch);
  return g ? plane(pixels, (x, y) => (9798 * r(x, y) + 19235 * g(x, y) + 3735 * b(x, y) + 16384) >>> 15) : r;
}

function censusOf(size, gray) {
  const offsets = WINDOW.flatMap((row, j) => [...row].flatMap((cell, i) => (cell === '#' ? [[i - 4, j - 3]] : [])));
  return plane(size, (x, y) => offsets.reduce((bits, [i, j]) => 2 * bits + Number(gray(x, y) > gray(x + i, y + j)), 0));
}

function countBits(word) {
  let count = 0;
  for (let rest = word; rest !== 0; rest &= rest - 1) count++;
  return count;
}

function summedCosts(size, left, right, guide, { disparities, minDisparity, paths, p1, p2 }) {
  const { width, height } = size;
  const [small, large] = [Math.round(p1 / 2), Math.round(p2 / 2)];
  const [leftCensus, rightCensus] = [censusOf(size, left), censusOf(size, right)];
  const costs = plane(size, (x, y) =>
    Uint8Array.from({ length: disparities }, (_, k) => {
      const column = x - minDisparity - k;
      return column < 0 || column >= width ? 10 : countBits(leftCensus(x, y) ^ rightCensus(column, y));
    }),
  );
  const sums = plane(size, () => new Int32Array(disparities));
  for (const [dx, dy] of STEPS.slice(0, paths)) {
    const path = plane(size, (x, y) => Int32Array.from(costs(x, y)));
    for (let at = 0; at < width * height; at++) {
      const x = dx < 0 ? width - 1 - (at % width) : at % width;
      const y = dy < 0 ? height - 1 - Math.floor(at / width) : Math.floor(at / width);
      const [here, previous, sum] = [path(x, y), path(x - dx, y - dy), sums(x, y)];
      if (x - dx >= 0 && x - dx < width && y - dy >= 0 && y - dy < height) {
        const share = dx && dy ? 2 : Math.max(2, 16 - Math.abs(guide(x, y) - guide(x - dx, y - dy)));
        const penalty = Math.min(small + (((large - small) * share) >> 4), dx && dy ? 79 : Infinity);
        const best = Math.min(...previous);
        for (let k = 0; k < disparities; k++) {
          const beside = Math.min(k > 0 ? previous[k - 1] : 1e6, k + 1 < disparities ? previous[k + 1] : 1e6);
          here[k] += Math.min(previous[k], beside + small, best + penalty) - best;
        }
      }
      for (let k = 0; k < disparities; k++) sum[k] += here[k];
    }
  }
  return sums;
}

function leftWinner(sums, { uniqueness, subpixel }) {
  const k = sums.indexOf(Math.min(...sums));
  if (sums.some((sum, j) => Math.abs(j - k) > 1 && Math.fround(sum * Math.fround(uniqueness)) < sums[k]))
    return UNKNOWN;
  if (!subpixel || k === 0 || k === sums.length - 1) return 16 * k;
  const [below, above] = [sums[k - 1], sums[k + 1]];
  return (
    16 * k + Math.sign(below - above) * Math.round((8 * Math.abs(below - above)) / (Math.max(below, above) - sums[k]))
  );
}

function rightWinner(sums, column, y, { width }, { disparities, minDisparity }) {
  let [best, winner] = [Infinity, UNKNOWN];
  for (let k = 0; k < disparities; k++) {
    const x = column + minDisparity + k;
    if (x >= 0 && x < width && sums(x, y)[k] < best) [best, winner] = [sums(x, y)[k], 16 * k];
  }
  return winner;
}

const around = (spacing) => [-spacing, 0, spacing].flatMap((dy) => [-spacing, 0, spacing].map((dx) => [dx, dy]));

function median(size, map) {
  return plane(
    size,
    (x, y) =>
      around(1)
        .map(([dx, dy]) => map(x + dx, y + dy))
        .sort((a, b) => a - b)[4],
  );
}

function withoutSpeckles(size, map, maxSize) {
  const { width, height } = size;
  const regions = new Map();
  return plane(size, (x, y) => {
    if (map(x, y) !== UNKNOWN && !regions.has(y * width + x)) {
      const region = [[x, y]];
      regions.set(y * width + x, region);
      for (const [i, j] of region) {
        for (const [u, v] of STEPS.slice(0, 4).map(([dx, dy]) => [i + dx, j + dy])) {
          if (u < 0 || u >= width || v < 0 || v >= height || regions.has(v * width + u)) continue;
          if (Math.abs(map(u, v) - map(i, j)) > 16) continue;
          regions.set(v * width + u, region);
          region.push([u, v]);
        }
      }
    }
    return regions.get(y * width + x)?.length > maxSize ? map(x, y) : UNKNOWN;
  });
}

function filled(size, map, matchOf, subpixel) {
  const { width } = size;
  const isTrusted = (x, y) => map(x, y) !== UNKNOWN && matchOf(map, x, y) >= 2 && matchOf(map, x, y) < width - 2;
  return plane(size, (x, y) => {
    let [before, after] = [x, x];
    while (before >= 0 && !isTrusted(before, y)) before--;
    while (after < width && !isTrusted(after, y)) after++;
    const [a, b] = [before < 0 ? UNKNOWN : map(before, y), after === width ? UNKNOWN : map(after, y)];
    let value = Math.min(a, b);
    if (value === UNKNOWN) value = 0;
    else if (before < after && Math.abs(a - b) <= 48)
      value = a + Math.trunc(((b - a) * (x - before)) / (after - before));
    return subpixel ? value : 16 * Math.round(value / 16);
  });
}

function refined(size, map, colors, spacing) {
  return plane(size, (x, y) => {
    const taps = around(spacing).map(([dx, dy]) => {
      const difference = Math.max(...colors.map((color) => Math.abs(color(x + dx, y + dy) - color(x, y))));
      return { value: map(x + dx, y + dy), weight: dx || dy ? Math.max(0, 32 - spacing - difference) : 32 };
    });
    let needed = (15 * taps.reduce((total, tap) => total + tap.weight, 0)) >> 5;
    for (const { value, weight } of taps.sort((a, b) => a.value - b.value)) {
      needed -= weight;
      if (needed < 0) return value;
    }
  });
}

function matchOne(left, right, batch, options) {
  const { minDisparity, leftRightTolerance, mask, maskOverOtherView } = options;
  const gray = grayOf(left, batch);
  let peak = 0;
  plane(left, (x, y) => {
    peak = Math.max(peak, gray(x, y));
  });
  const eightBits = (image) => (x, y) => Math.min(255, image(x, y) >> Math.max(0, peak.toString(2).length - 8));
  const sums = summedCosts(left, gray, grayOf(right, batch), eightBits(gray), options);
  const leftView = median(
    left,
    plane(left, (x, y) => leftWinner(sums(x, y), options)),
  );
  const rightView = median(
    left,
    plane(left, (x, y) => rightWinner(sums, x, y, left, options)),
  );
  const matchOf = (map, x, y) => x - minDisparity - Math.round(map(x, y) / 16);
  const masked = (map) =>
    plane(left, (x, y) => {
      const column = maskOverOtherView ? clamp(matchOf(map, x, y), 0, left.width - 1) : x;
      return mask && elementAt(mask, column, y, 0, batch % mask.batch) === 0 ? UNKNOWN : map(x, y);
    });

  const checked = plane(left, (x, y) => {
    const column = matchOf(leftView, x, y);
    const agrees =
      column >= 0 && column < left.width && Math.abs(rightView(column, y) - leftView(x, y)) <= 16 * leftRightTolerance;
    return agrees || leftRightTolerance === Infinity ? leftView(x, y) : UNKNOWN;
  });
  const map = withoutSpeckles(left, masked(checked), options.speckleSize);
  if (!options.fill) return map;
  const colors = colorsOf(left, batch).map(eightBits);
  const dense = filled(left, map, matchOf, options.subpixel);
  return masked([6, 3, 1].reduce((previous, spacing) => refined(left, previous, colors, spacing), dense));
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
  const maps = Array.from({ length: left.batch }, (_, batch) => matchOne(left, right, batch, options));
  return makePixels({ ...left, dtype: 'f32', channels: 1 }, (x, y, _, batch) => {
    const value = maps[batch](x, y);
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
