// Runs an operation's function on plain numbers, one pixel at a time, with each step rounded to f32.

import { elementAt, makePixels, roundHalfEven, saturate } from '../../support/pixels.js';

const mod = (value, period) => ((value % period) + period) % period;

const INDEX_RULES = {
  replicate: (at, length) => Math.min(Math.max(at, 0), length - 1),
  wrap: mod,
  reflect: (at, length) => Math.min(mod(at, 2 * length), mod(-1 - at, 2 * length)),
  mirror: (at, length) => (length === 1 ? 0 : Math.min(mod(at, 2 * length - 2), mod(-at, 2 * length - 2))),
};

export function borderedAt(pixels, border, x, y, channel = 0, batch = 0) {
  const { width, height, dtype } = pixels;
  const member = batch % pixels.batch;
  if (typeof border !== 'number') {
    return elementAt(pixels, INDEX_RULES[border](x, width), INDEX_RULES[border](y, height), channel, member);
  }
  const isInside = x >= 0 && x < width && y >= 0 && y < height;
  return isInside ? elementAt(pixels, x, y, channel, member) : saturate(border, dtype);
}

const skippingNan = (pick) => (a, b) => (Number.isNaN(a) ? b : Number.isNaN(b) ? a : pick(a, b));

const FUNCTIONS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  min: skippingNan(Math.min),
  max: skippingNan(Math.max),
  neg: (a) => -a,
  round: roundHalfEven,
  ...Object.fromEntries(['abs', 'floor', 'sqrt', 'exp', 'log', 'pow', 'sin', 'cos'].map((name) => [name, Math[name]])),
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
  and: (a, b) => a !== 0 && b !== 0,
  or: (a, b) => a !== 0 || b !== 0,
  not: (a) => a === 0,
  select: (test, yes, no) => (test !== 0 ? yes : no),
};

const listOf = (value) => value.list ?? (Array.isArray(value) ? value.flatMap(listOf) : [Math.fround(value)]);

class Plain {
  constructor(list) {
    this.list = list;
    this.channels = list.length;
  }
  channel(index) {
    return new Plain([this.list[index]]);
  }
  sumChannels() {
    return new Plain([this.list.reduce((a, b) => Math.fround(a + b))]);
  }
}

for (const [name, compute] of Object.entries(FUNCTIONS)) {
  Plain.prototype[name] = function (...others) {
    const lists = [this, ...others].map(listOf);
    const length = Math.max(...lists.map((list) => list.length));
    return new Plain(
      Array.from({ length }, (_, at) => Math.fround(compute(...lists.map((list) => list[at % list.length])))),
    );
  };
}

const plain = (value) => new Plain(listOf(value));

export function plainLoop(range, initial, body) {
  const { from, to } = range.to === undefined ? { from: 0, to: listOf(range)[0] - 1 } : range;
  const wrap = (carried) => (Array.isArray(initial) ? carried.map(plain) : plain(carried));
  let carried = wrap(initial);
  for (let turn = from; turn <= to; turn++) carried = wrap(body(carried, plain(turn)));
  return carried;
}

function imageValue(pixels, border, x, y, batch) {
  const list = Array.from({ length: pixels.channels }, (_, channel) =>
    borderedAt(pixels, border, x, y, channel, batch),
  );
  const at = (dx, dy) => imageValue(pixels, border, x + listOf(dx)[0], y + listOf(dy)[0], batch);
  return Object.assign(plain(list), {
    at,
    x: plain(x),
    y: plain(y),
    width: plain(pixels.width),
    height: plain(pixels.height),
  });
}

/** The first operand is an image, and the other images have its width and height. */
export function computePlainly(compute, operands, { dtype = operands[0].dtype, border = 'mirror' } = {}) {
  const pixelAt = (x, y, batch) =>
    listOf(compute(...operands.map((one) => (one.data ? imageValue(one, border, x, y, batch) : plain(one)))));
  let pixel = pixelAt(0, 0, 0);
  return makePixels({ ...operands[0], dtype, channels: pixel.length }, (x, y, channel, batch) => {
    if (channel === 0) pixel = pixelAt(x, y, batch);
    return saturate(pixel[channel], dtype);
  });
}
