// Each step on a disparity map as plain loops over host pixels.

import { elementAt, makePixels } from './pixels.js';
import { isInside, nearest, UNKNOWN } from './sgm-twins.js';

const around = (spacing) => [-spacing, 0, spacing].flatMap((dy) => [-spacing, 0, spacing].map((dx) => [dx, dy]));

const SIDES = around(1).filter(([dx, dy]) => Math.abs(dx) + Math.abs(dy) === 1);

export const matchedColumn = (x, value, minDisparity) => x - minDisparity - Math.round(value / 16);

export function medianTwin(pixels) {
  return makePixels(pixels, (x, y, channel, batch) => {
    const values = around(1).map(([dx, dy]) => nearest(pixels, x + dx, y + dy, channel, batch));
    return values.sort((a, b) => a - b)[4];
  });
}

export function leftRightTwin(views, minDisparity, tolerance) {
  return makePixels({ ...views, channels: 1 }, (x, y, _, batch) => {
    const left = elementAt(views, x, y, 0, batch);
    if (tolerance === Infinity) return left;
    const column = matchedColumn(x, left, minDisparity);
    const right = isInside(views, column, y) ? elementAt(views, column, y, 1, batch) : UNKNOWN;
    return right !== UNKNOWN && Math.abs(right - left) <= 16 * tolerance ? left : UNKNOWN;
  });
}

export function specklesTwin(map, maxSize) {
  const regions = new Map();
  return makePixels(map, (x, y, _, batch) => {
    const valueAt = (i, j) => elementAt(map, i, j, 0, batch);
    const keyOf = (i, j) => (batch * map.height + j) * map.width + i;
    if (valueAt(x, y) !== UNKNOWN && !regions.has(keyOf(x, y))) {
      const region = [[x, y]];
      regions.set(keyOf(x, y), region);
      for (const [i, j] of region) {
        for (const [u, v] of SIDES.map(([dx, dy]) => [i + dx, j + dy])) {
          if (!isInside(map, u, v) || regions.has(keyOf(u, v)) || Math.abs(valueAt(u, v) - valueAt(i, j)) > 16)
            continue;
          regions.set(keyOf(u, v), region);
          region.push([u, v]);
        }
      }
    }
    return regions.get(keyOf(x, y))?.length > maxSize ? valueAt(x, y) : UNKNOWN;
  });
}

export function fillTwin(map, minDisparity, subpixel) {
  const { width } = map;
  return makePixels(map, (x, y, _, batch) => {
    const valueAt = (i) => (isInside(map, i, y) ? elementAt(map, i, y, 0, batch) : UNKNOWN);
    const isTrusted = (i) => {
      const column = matchedColumn(i, valueAt(i), minDisparity);
      return valueAt(i) !== UNKNOWN && column >= 2 && column < width - 2;
    };
    let [before, after] = [x, x];
    while (before >= 0 && !isTrusted(before)) before--;
    while (after < width && !isTrusted(after)) after++;
    const [a, b] = [valueAt(before), valueAt(after)];
    let value = Math.min(a, b);
    if (value === UNKNOWN) value = 0;
    else if (before < after && Math.abs(a - b) <= 48)
      value = a + Math.trunc(((b - a) * (x - before)) / (after - before));
    return subpixel ? value : 16 * Math.round(value / 16);
  });
}

function weightedMedian(map, guide, spacing) {
  return makePixels(map, (x, y, _, batch) => {
    const taps = around(spacing).map(([dx, dy]) => {
      const differences = Array.from({ length: guide.channels }, (_, channel) =>
        Math.abs(nearest(guide, x + dx, y + dy, channel, batch) - elementAt(guide, x, y, channel, batch)),
      );
      const weight = dx || dy ? Math.max(0, 32 - spacing - Math.max(...differences)) : 32;
      return { value: nearest(map, x + dx, y + dy, 0, batch), weight };
    });
    let needed = (15 * taps.reduce((total, tap) => total + tap.weight, 0)) >> 5;
    for (const { value, weight } of taps.sort((a, b) => a.value - b.value)) {
      needed -= weight;
      if (needed < 0) return value;
    }
  });
}

export function edgesTwin(map, guide) {
  return [6, 3, 1].reduce((previous, spacing) => weightedMedian(previous, guide, spacing), map);
}
