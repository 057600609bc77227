// Camera frames, written by a plain encoder here and decoded by the colour standards' formulas.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import { crop, flip, frameLayout, fromFrame, keep, lookup, read, toGray } from 'foveal';
import { countWork, onEachDevice } from '../../support/devices.js';
import { assertPixels, elementAt, fovealError, imageOf, makePixels, randomPixels } from '../../support/pixels.js';

const half = (length) => Math.ceil(length / 2);

function randomYuv(format, width, height, seed = 1) {
  const chroma = { width: half(width), height: format === 'yuyv' ? height : half(height) };
  return {
    y: randomPixels({ width, height }, seed),
    u: randomPixels(chroma, seed + 1),
    v: randomPixels(chroma, seed + 2),
  };
}

function planesOf(format, { y, u, v }) {
  const pairs = (...parts) => makePixels({ ...u, channels: 2 }, (x, row, c) => elementAt(parts[c], x, row));
  if (format === 'i420') return [y, u, v];
  if (format !== 'yuyv') return [y, format === 'nv21' ? pairs(v, u) : pairs(u, v)];
  const packed = (x, row, c) => (c === 0 ? elementAt(y, x, row) : elementAt(x % 2 ? v : u, x >> 1, row));
  return [makePixels({ width: 2 * u.width, height: y.height, channels: 2 }, packed)];
}

/** Each tile's column and row, in memory order, by walking the Z and flipped-Z path of the V4L2 documentation. */
function tileOrder(across, down) {
  const order = [];
  for (let top = 0; top + 1 < down; top += 2) {
    for (let left = 0; left < across; left += 2) {
      for (const row of left % 4 === 0 ? [top, top + 1] : [top + 1, top]) order.push([left, row], [left + 1, row]);
    }
  }
  for (let column = 0; down % 2 === 1 && column < across; column++) order.push([column, down - 1]);
  return order;
}

/** One buffer, whose padding is 255. */
function encode(format, planes, { planes: places, byteLength }) {
  const buffer = new Uint8Array(byteLength).fill(255);
  for (const [index, { data, height }] of planes.entries()) {
    const { offset, stride } = places[index];
    const rowBytes = data.length / height;
    const row = (y) => data.subarray(y * rowBytes, (y + 1) * rowBytes);
    if (format !== 'nv12mt') for (let y = 0; y < height; y++) buffer.set(row(y), offset + y * stride);
    else {
      for (const [tile, [left, top]] of tileOrder(stride / 64, Math.ceil(height / 32)).entries()) {
        for (let y = 0; y < 32; y++)
          buffer.set(row(32 * top + y).subarray(64 * left, 64 * left + 64), offset + 2048 * tile + 64 * y);
      }
    }
  }
  return buffer;
}

/** Red, green, blue and alpha. The default colour space is in OpenCV's integers, and the others are not rounded. */
function colorOf(y, u, v, { matrix = 'bt601', range = 'limited' } = {}) {
  if (matrix === 'bt601' && range === 'limited') {
    const terms = [1673527 * (v - 128), -852492 * (v - 128) - 409993 * (u - 128), 2116026 * (u - 128)];
    return [...terms.map((term) => (1220542 * Math.max(y - 16, 0) + 524288 + term) >> 20), 255];
  }
  const [kr, kb] = { bt601: [0.299, 0.114], bt709: [0.2126, 0.0722], bt2020: [0.2627, 0.0593] }[matrix];
  const [luma, swing] = range === 'full' ? [y / 255, 255] : [Math.max(y - 16, 0) / 219, 224];
  const [red, blue] = [luma + (2 * (1 - kr) * (v - 128)) / swing, luma + (2 * (1 - kb) * (u - 128)) / swing];
  return [red, (luma - kr * red - kb * blue) / (1 - kr - kb), blue, 1].map((color) => 255 * color);
}

function decoded({ y, u, v }, channels = 3, space = undefined) {
  return makePixels({ ...y, channels, dtype: space ? 'f64' : 'u8' }, (x, row, c) => {
    const chroma = [u, v].map((plane) => elementAt(plane, x >> 1, plane.height === y.height ? row : row >> 1));
    return Math.min(Math.max(colorOf(elementAt(y, x, row), ...chroma, space)[c], 0), 255);
  });
}

function frameOf(format, width, height, spacing = {}) {
  const yuv = randomYuv(format, width, height);
  const layout = frameLayout(format, { width, height, ...spacing });
  return {
    yuv,
    data: encode(format, planesOf(format, yuv), layout),
    options: { format, width, height, layout: layout.planes },
  };
}

onEachDevice('camera frames', (device) => {
  const expectImage = async (image, expected) => assertPixels(await read(image, { device }), expected);
  const forAll = (arbitraries, check) =>
    fc.assert(fc.asyncProperty(...arbitraries, check), { seed: 1, numRuns: 5, endOnFailure: true });

  it('decodes the worked colours', async () => {
    for (const [y, u, v, ...rgb] of [
      [16, 128, 128, 0, 0, 0],
      [235, 128, 128, 255, 255, 255],
      [81, 90, 240, 254, 0, 0],
      [0, 128, 255, 203, 0, 0],
    ]) {
      const image = fromFrame(Uint8Array.of(y, u, v), { format: 'nv12', width: 1, height: 1 });
      assert.deepEqual([...(await read(image, { device })).data], rgb);
    }
  });

  for (const format of ['nv12', 'nv21', 'i420', 'yuyv', 'nv12mt']) {
    const [widths, heights] = [fc.integer({ min: 16, max: 300 }), fc.integer({ min: 1, max: 170 })];
    const strideFor = (width, spare) =>
      frameLayout(format, { width, height: 1 }).planes[0].stride + spare * (format === 'nv12mt' ? 128 : 1);

    it(`decodes ${format} of any size and stride`, () =>
      forAll([widths, heights, fc.nat(2), fc.constantFrom(1, 64)], async (width, height, spare, alignHeight) => {
        const { yuv, data, options } = frameOf(format, width, height, { stride: strideFor(width, spare), alignHeight });
        await expectImage(fromFrame(data, options), decoded(yuv));
        await expectImage(fromFrame(data, { ...options, to: 'gray' }), yuv.y);
      }));

    it(`decodes ${format} under a crop and a flip, at odd and even offsets`, async () => {
      const { yuv, data, options } = frameOf(format, 160, 40);
      const whole = decoded(yuv, 4);
      for (const [x, width] of [
        [3, 150],
        [6, 131],
        [61, device.backend.isSoftware && format !== 'nv12mt' ? 17 : 7],
      ]) {
        const part = flip(crop(fromFrame(data, { ...options, to: 'rgba' }), { x, y: 1, width }), 'x');
        await expectImage(
          part,
          makePixels({ width, height: 39, channels: 4 }, (u, v, c) => elementAt(whole, x + width - 1 - u, v + 1, c)),
        );
      }
    });
  }

  it('decodes 1080p NV12MT, whose chroma has an odd last row of tiles', async () => {
    const { yuv, data, options } = frameOf('nv12mt', 1920, 1080, { alignHeight: 64 });
    const rows = [0, 1023, 1024, 1079];
    const whole = await keep(fromFrame(data, options), { device });
    const pick = (plane, shift) => makePixels({ ...plane, height: 4 }, (x, y) => elementAt(plane, x, rows[y] >> shift));
    await expectImage(
      lookup(whole, rows, { axis: 'y' }),
      decoded({ y: pick(yuv.y, 0), u: pick(yuv.u, 1), v: pick(yuv.v, 1) }),
    );
    whole.dispose();
  });

  it('rounds the other matrices and ranges to the nearest level', async () => {
    const { yuv, data, options } = frameOf('nv12', 128, 64);
    for (const space of [
      { range: 'full' },
      { matrix: 'bt709' },
      { matrix: 'bt709', range: 'full' },
      { matrix: 'bt2020' },
    ]) {
      const pixels = await read(fromFrame(data, { ...options, ...space }), { device });
      assertPixels({ ...pixels, dtype: 'f64' }, decoded(yuv, 3, space), { absolute: 0.5003 });
    }
  });

  it('reads padded planes as the packed frame, from one buffer, from two, and from images', async () => {
    const yuv = randomYuv('nv12', 6, 4);
    const planes = planesOf('nv12', yuv);
    const frame = { format: 'nv12', width: 6, height: 4 };
    const layout = [
      { offset: 0, stride: 8 },
      { offset: 32, stride: 16 },
    ];
    const data = encode('nv12', planes, { planes: layout, byteLength: 64 });
    const apart = layout.map(({ stride }) => ({ offset: 0, stride }));
    const images = [
      fromFrame(data, { ...frame, layout }),
      fromFrame(data.subarray(0, 54), { ...frame, layout }),
      fromFrame([data.buffer, new DataView(data.buffer, 32)], { ...frame, layout: apart }),
      fromFrame(
        planes.map((plane) => plane.data),
        frame,
      ),
      fromFrame(planes.map(imageOf), frame),
    ];
    data.fill(0);
    for (const image of images) await expectImage(image, decoded(yuv));
  });

  for (const format of ['bgr', 'bgra']) {
    it(`reorders ${format}`, async () => {
      const [width, height] = [37, 5];
      const pixels = randomPixels({ width, height, channels: format.length });
      const layout = frameLayout(format, { width, height, stride: 151 });
      const image = (to) =>
        fromFrame(encode(format, [pixels], layout), { format, width, height, layout: layout.planes, to });
      const ordered = (channels) =>
        makePixels({ width, height, channels }, (x, y, c) =>
          c < format.length ? elementAt(pixels, x, y, [2, 1, 0, 3][c]) : 255,
        );
      await expectImage(image('rgb'), ordered(3));
      await expectImage(image('rgba'), ordered(4));
      await expectImage(image('gray'), await read(toGray(imageOf(ordered(3))), { device }));
    });
  }

  it('runs from the bytes through a crop and a flip to grey in one launch, and compiles nothing for new numbers', async () => {
    const chain = (width, x, matrix) => {
      const { data, options } = frameOf('nv12', width, 20, { stride: width + 3 });
      const gray = toGray(flip(crop(fromFrame(data, { ...options, matrix }), { x, y: x }), 'x'));
      return countWork(device, async () => (await keep(gray, { device })).dispose());
    };
    assert.deepEqual(await chain(50, 3, 'bt601'), { launches: 1, compiles: 1 });
    assert.deepEqual(await chain(72, 8, 'bt709'), { launches: 1, compiles: 0 });
  });
});

describe('frame layouts', () => {
  const sizes = (...args) =>
    frameLayout(...args).planes.map(({ offset, stride, byteLength }) => [offset, stride, byteLength]);
  const fullHd = { width: 1920, height: 1080 };

  it('gives the sizes that drivers use', () => {
    assert.equal(frameLayout('nv12', fullHd).byteLength, 3110400);
    assert.deepEqual(sizes('nv12mt', fullHd), [
      [0, 1920, 2088960],
      [2088960, 1920, 1044480],
    ]);
    assert.deepEqual(sizes('nv12mt', { ...fullHd, alignHeight: 64 })[1], [2088960, 1920, 1105920]);
    assert.deepEqual(sizes('nv12mt', { width: 720, height: 480 }), [
      [0, 768, 368640],
      [368640, 768, 196608],
    ]);
    assert.deepEqual(sizes('i420', { width: 5, height: 3 }), [
      [0, 5, 15],
      [15, 3, 6],
      [21, 3, 6],
    ]);
    assert.deepEqual(sizes('i420', { width: 6, height: 10, stride: 8, alignHeight: 16 }), [
      [0, 8, 128],
      [128, 4, 32],
      [160, 4, 32],
    ]);
    assert.deepEqual(sizes('nv21', { width: 5, height: 3 }), [
      [0, 5, 15],
      [15, 6, 12],
    ]);
    assert.deepEqual(sizes('yuyv', { width: 5, height: 3 }), [[0, 12, 36]]);
  });

  it('orders the test tiles as the V4L2 documentation draws them', () => {
    const places = [
      0, 1, 6, 7, 8, 9, 2, 3, 4, 5, 10, 11, 12, 13, 18, 19, 20, 21, 14, 15, 16, 17, 22, 23, 24, 25, 26, 27, 28, 29,
    ];
    for (const [place, [column, row]] of tileOrder(6, 5).entries()) assert.equal(places[6 * row + column], place);
  });

  it('gives both sizes when a buffer is too short', () => {
    const frame = { format: 'nv12', width: 6, height: 4 };
    assert.throws(
      () => fromFrame(new Uint8Array(20), frame),
      fovealError('SHAPE_MISMATCH', /fromFrame: data .* 36 bytes .* 20 bytes/),
    );
    const planes = [new Uint8Array(24), new ArrayBuffer(11)];
    assert.throws(
      () => fromFrame(planes, { ...frame, to: 'gray' }),
      fovealError('SHAPE_MISMATCH', /data\[1\] .* 12 bytes .* 11 bytes/),
    );
  });

  it('refuses other data, formats and strides', () => {
    const frame = { format: 'nv12', width: 6, height: 4 };
    const data = new Uint8Array(99);
    for (const [call, message] of [
      [() => fromFrame(new Uint16Array(99), frame), /data must be bytes/],
      [() => fromFrame([data, data, data], frame), /the 2 planes of nv12/],
      [() => fromFrame(data, { ...frame, format: 'NV12' }), /format must be 'nv12'/],
      [() => fromFrame(data, { ...frame, layout: [{ offset: 0, stride: 6 }] }), /layout must be an array of 2/],
      [
        () =>
          fromFrame(data, {
            ...frame,
            layout: [
              { offset: 0, stride: 6 },
              { offset: 24, stride: 5 },
            ],
          }),
        /layout\[1\].stride/,
      ],
      [() => frameLayout('nv12mt', { width: 6, height: 4, stride: 192 }), /multiple of 128/],
    ]) {
      assert.throws(call, fovealError('INVALID_ARGUMENT', message));
    }
  });
});
