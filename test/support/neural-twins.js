// The refiner's layers and its choice, as plain loops.

import { elementAt, makePixels } from './pixels.js';

/** The coordinates that a result's reads along one axis of a source. Those outside it hold 0. */
function tapsOf(reading, at, length) {
  if (reading === 'point') return [at];
  if (reading === 'up') return [Math.floor(at / 2)];
  const stepsBack = 2 * at === length - 1 && length > 1;
  const centre = reading === 'around' ? at : 2 * at - (stepsBack ? 1 : 0);
  return [centre - 1, centre, centre + 1];
}

function sourceSum(source, reading, weights, [x, y, result, batch]) {
  const { data, width, height, channels } = source;
  const [columns, rows] = [tapsOf(reading, x, width), tapsOf(reading, y, height)];
  let [sum, first] = [0, result * rows.length * columns.length * channels];
  for (const row of rows) {
    for (const column of columns) {
      const start = ((batch * height + row) * width + column) * channels;
      const count = row >= 0 && row < height && column >= 0 && column < width ? channels : 0;
      for (let channel = 0; channel < count; channel++) sum += data[start + channel] * weights[first + channel];
      first += channels;
    }
  }
  return sum;
}

/** The input, and then each layer's result. */
export function tensorsTwin(layers, input) {
  const tensors = [input];
  for (const { level, channels, sources, weights, scales, offsets, least } of layers) {
    const [width, height] = [input.width, input.height].map((length) => Math.ceil(length / 2 ** level));
    const tensor = makePixels({ ...input, width, height, channels }, (...place) => {
      const sums = sources.map(({ tensor, reading }, at) => sourceSum(tensors[tensor], reading, weights[at], place));
      const scaled = sums.reduce((a, b) => a + b) * scales[place[2]] + offsets[place[2]];
      return Math.min(Math.max(Math.floor(scaled / 65536), least), 127);
    });
    tensors.push(tensor);
  }
  return tensors;
}

const sumOf = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** Each argument has a pixel for each case. `traits` has 28 values, then as many colour gaps and trusts. */
export function choiceTwin(traits, features, outputs, highest) {
  return makePixels({ dtype: 'i32', width: traits.width }, (x) => {
    const [trait, feature, output] = [traits, features, outputs].map((pixels) => (at) => elementAt(pixels, x, 0, at));
    const candidates = Array.from({ length: 28 }, (_, k) => {
      const own = [0, 1, 2, 3].map((at) => feature(4 * k + at) * output(28 + at));
      const others = [trait(28 + k), trait(56 + k), Math.abs(feature(4 * k))].map((each, at) => each * output(60 + at));
      const score = output(k) + Math.floor(sumOf([...own, ...others]) / 128);
      return { score, value: Math.min(Math.max(trait(k) + output(32 + k), 0), highest) };
    });
    const top = Math.max(...candidates.map(({ score }) => score));
    const weightOf = ({ score }) => {
      const power = 10 - (top - score) / 8;
      return Math.floor(2 ** Math.floor(power) * (1 + power - Math.floor(power)));
    };
    const clusters = candidates.map(({ value }) => {
      const members = candidates.filter((other) => Math.abs(other.value - value) <= 16);
      const moment = sumOf(members.map((member) => weightOf(member) * member.value));
      return { value, weight: sumOf(members.map(weightOf)), moment };
    });
    const [best] = clusters.sort((a, b) => b.weight - a.weight || b.value - a.value);
    return Math.floor((best.moment + (best.weight >> 1)) / best.weight);
  });
}
