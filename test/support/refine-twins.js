// Each step on a disparity map as plain loops over host pixels.

import { elementAt, makePixels } from './pixels.js';
import { bitsApart, isInside, nearest, UNKNOWN } from './sgm-twins.js';

const around = (spacing) => [-spacing, 0, spacing].flatMap((dy) => [-spacing, 0, spacing].map((dx) => [dx, dy]));

const SIDES = around(1).filter(([dx, dy]) => Math.abs(dx) + Math.abs(dy) === 1);

export const matchedColumn = (x, value, { minDisparity, stride }) => x * stride - minDisparity - Math.round(value / 16);

const sum = (terms) => terms.reduce((total, term) => total + term, 0);

const inUnits = (value, subpixel) => (subpixel ? value : 16 * Math.round(value / 16));

export function medianTwin(pixels) {
  return makePixels(pixels, (x, y, channel, batch) => {
    const values = around(1).map(([dx, dy]) => nearest(pixels, x + dx, y + dy, channel, batch));
    return values.sort((a, b) => a - b)[4];
  });
}

export function leftRightTwin(views, geometry, tolerance) {
  return makePixels({ ...views, channels: 1 }, (x, y, _, batch) => {
    const left = elementAt(views, x, y, 0, batch);
    if (tolerance === Infinity) return left;
    const column = Math.floor(matchedColumn(x, left, geometry) / geometry.stride);
    const right = isInside(views, column, y) ? elementAt(views, column, y, 1, batch) : UNKNOWN;
    return right !== UNKNOWN && Math.abs(right - left) <= 16 * tolerance ? left : UNKNOWN;
  });
}

export function specklesTwin(map, maxSize, maxStep) {
  const regions = new Map();
  return makePixels(map, (x, y, _, batch) => {
    const valueAt = (i, j) => elementAt(map, i, j, 0, batch);
    const keyOf = (i, j) => (batch * map.height + j) * map.width + i;
    if (valueAt(x, y) !== UNKNOWN && !regions.has(keyOf(x, y))) {
      const region = [[x, y]];
      regions.set(keyOf(x, y), region);
      for (const [i, j] of region) {
        for (const [u, v] of SIDES.map(([dx, dy]) => [i + dx, j + dy])) {
          if (!isInside(map, u, v) || regions.has(keyOf(u, v)) || Math.abs(valueAt(u, v) - valueAt(i, j)) > maxStep)
            continue;
          regions.set(keyOf(u, v), region);
          region.push([u, v]);
        }
      }
    }
    return regions.get(keyOf(x, y))?.length > maxSize ? valueAt(x, y) : UNKNOWN;
  });
}

/** The least value that, with those below it, weighs more than `share` of the total. */
function quantile(votes, share) {
  let needed = share(sum(votes.map(({ weight }) => weight)));
  for (const { value, weight } of votes.toSorted((a, b) => a.value - b.value)) {
    needed -= weight;
    if (needed < 0) return value;
  }
}

/** The nearest trusted pixel in a direction, if there is one: its value, its plane's slope toward the hole, and its vote. */
function holeEnd(map, gray, geometry, [x, y, batch], [dx, dy]) {
  const { stride } = geometry;
  const placeAt = (steps) => [x + steps * dx, y + steps * dy];
  const valueAt = (steps) => (isInside(map, ...placeAt(steps)) ? elementAt(map, ...placeAt(steps), 0, batch) : UNKNOWN);
  for (let distance = 0; distance <= 1024 && isInside(map, ...placeAt(distance)); distance++) {
    const column = matchedColumn(placeAt(distance)[0], valueAt(distance), geometry);
    if (valueAt(distance) === UNKNOWN || column < 2 || column >= map.width * stride - 2) continue;
    const spacing = Math.max(2, 8 / stride);
    const [value, middle, far] = [0, 1, 2].map((point) => valueAt(distance + point * spacing));
    const isPlane = middle !== UNKNOWN && far !== UNKNOWN && Math.abs(value - 2 * middle + far) <= 20;
    const voter = nearest(gray, ...placeAt(distance + Math.ceil(4 / stride)), 0, batch);
    const weight = Math.max(1, 24 - Math.abs(voter - elementAt(gray, x, y, 0, batch)));
    return { distance, value, slope: isPlane ? (value - far) / (2 * spacing) : 0, weight };
  }
}

/** The value on the line between two ends, if they lie on one surface. */
function bridgeBetween(before, after) {
  if (!before || !after) return undefined;
  const [gap, climb] = [before.distance + after.distance, after.value - before.value];
  const leadsAcross = (slope) => Math.abs(slope * gap - climb) <= Math.abs(climb) / 2;
  if (Math.abs(climb) > 32 && !leadsAcross(before.slope) && !leadsAcross(-after.slope)) return undefined;
  return before.value + Math.trunc((climb * before.distance) / gap);
}

function filledValue([left, right, up, down], x, geometry) {
  const { stride, disparities } = geometry;
  const [acrossRow, acrossColumn] = [bridgeBetween(left, right), bridgeBetween(up, down)];
  const continued = ({ value, slope, distance }) =>
    Math.min(Math.max(value + Math.floor(slope * distance), 0), 16 * (disparities - 1));
  const votesOf = (ends, offerOf) => ends.filter(Boolean).map((end) => ({ value: offerOf(end), weight: end.weight }));
  const rowVotes = votesOf([left, right], (end) => acrossRow ?? (left && right ? end.value : continued(end)));

  const isShortBridge = acrossRow !== undefined && (left.distance + right.distance) * stride <= 32;
  const isBeyondEdge = right && !left && matchedColumn(x, right.value, geometry) < 0;
  const isShadowed =
    left && right && acrossRow === undefined && right.distance * stride - 1 <= (right.value - left.value) / 16;
  if (isShortBridge || isBeyondEdge || isShadowed) return Math.min(...rowVotes.map(({ value }) => value));
  const votes = [...rowVotes, ...votesOf([up, down], (end) => acrossColumn ?? end.value)];
  return quantile(votes, (total) => (total - 1) >> 1) ?? 0;
}

export function fillTwin(map, gray, geometry) {
  // biome-ignore format: a list of pairs
  const directions = [[-1, 0], [1, 0], [0, -1], [0, 1]];
  return makePixels(map, (x, y, _, batch) => {
    const ends = directions.map((direction) => holeEnd(map, gray, geometry, [x, y, batch], direction));
    return ends[0]?.distance === 0 ? ends[0].value : inUnits(filledValue(ends, x, geometry), geometry.subpixel);
  });
}

function weightedMedian(map, guide, spacing) {
  return makePixels(map, (x, y, _, batch) => {
    const taps = around(spacing).map(([dx, dy]) => {
      const differences = Array.from({ length: guide.channels }, (_, channel) =>
        Math.abs(nearest(guide, x + dx, y + dy, channel, batch) - elementAt(guide, x, y, channel, batch)),
      );
      const weight = dx || dy ? Math.max(0, 40 - spacing - Math.max(...differences)) : 32;
      return { value: nearest(map, x + dx, y + dy, 0, batch), weight };
    });
    return quantile(taps, (total) => (15 * total) >> 5);
  });
}

/** The widest pass changes only the pixels that `holed` lacks. */
export function edgesTwin(map, holed, guide, stride) {
  const [widest, ...others] = stride > 1 ? [6, 3, 1] : [12, 6, 3, 1];
  const data = weightedMedian(map, guide, widest).data.map((value, at) =>
    holed.data[at] === UNKNOWN ? value : map.data[at],
  );
  return others.reduce((previous, spacing) => weightedMedian(previous, guide, spacing), { ...map, data });
}

export function enlargeTwin(map, gray, { stride, subpixel }) {
  if (stride === 1) return map;
  return makePixels({ ...gray, dtype: 'u16' }, (x, y, _, batch) => {
    const besideOn = (place, count) => [
      { index: Math.floor(place / stride), distance: place % stride },
      { index: Math.min(Math.ceil(place / stride), count - 1), distance: stride - (place % stride) },
    ];
    const samples = besideOn(y, map.height).flatMap((row) =>
      besideOn(x, map.width).map((column) => {
        const shade = elementAt(gray, column.index * stride, row.index * stride, 0, batch);
        return {
          value: elementAt(map, column.index, row.index, 0, batch),
          unlikeness: Math.abs(shade - elementAt(gray, x, y, 0, batch)) + column.distance + row.distance,
          weight: (1 - column.distance / stride) * (1 - row.distance / stride),
        };
      }),
    );
    const [{ value: followed }] = samples.toSorted((a, b) => a.unlikeness - b.unlikeness);
    if (followed === UNKNOWN) return UNKNOWN;
    const onSurface = (value) => (Math.abs(value - followed) <= 16 * stride ? value : followed);
    return inUnits(Math.round(sum(samples.map(({ value, weight }) => weight * onSurface(value)))), subpixel);
  });
}

/** In 1024ths. `left` and `right` are the descriptors. */
export function confidenceTwin(map, checked, { evidence, left, right }, geometry) {
  const heard = makePixels({ ...map, dtype: 'i32', channels: 2 }, (x, y, channel, batch) => {
    const [winner, cost, rival, rivalCost] = [0, 1, 2, 3].map((field) => elementAt(evidence, x, y, field, batch));
    const bitsAt = (value) =>
      bitsApart(left, right, x, Math.min(Math.max(matchedColumn(x, value, geometry), 0), right.width - 1), y, batch);
    if (channel === 1) return bitsAt(rival) - bitsAt(winner);
    const [before, after] = [checked, map].map((values) => elementAt(values, x, y, 0, batch));
    return before !== UNKNOWN && Math.abs(before - after) <= 16
      ? Math.floor((64 * (rivalCost - cost)) / (rivalCost + 16))
      : 0;
  });
  const taps = [-4, -2, 0, 2, 4].flatMap((dy) => [-4, -2, 0, 2, 4].map((dx) => [dx, dy]));
  return makePixels(map, (x, y, _, batch) => {
    const [margin, lead] = [0, 1].map((channel) =>
      sum(taps.map(([dx, dy]) => nearest(heard, x + dx, y + dy, channel, batch))),
    );
    const valueAt = (dx, dy) => nearest(map, x + dx, y + dy, 0, batch);
    const bendAt = ([dx, dy]) => Math.abs(Math.ceil((valueAt(dx, dy) + valueAt(-dx, -dy)) / 2) - valueAt(0, 0));
    const flatness = sum(taps.slice(0, 12).map((tap) => Math.max(0, 12 - bendAt(tap))));
    const support = Math.floor((margin * flatness * 291) / 2 ** 16);
    const earned = 1024 - Math.floor((1024 - support) ** 3 / 1024 ** 2);
    return Math.min(earned, elementAt(heard, x, y, 0, batch) === 0 ? 204 : Math.max(307, 32 * lead));
  });
}
