import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { census, keep, read, stereoMatch } from 'foveal';
import { platform } from '../../../dist/modules/devices/platform-node.js';
import { cacheOf } from '../../../dist/modules/engine/run/cache.js';
import { countWork, onEachDevice, openTestDevice, withTraits } from '../../support/devices.js';
import { assertPixels, elementAt, fovealError, imageOf, makePixels, randomPixels } from '../../support/pixels.js';
import { beyondSample } from '../../support/sample.js';
import { nearest } from '../../support/sgm-twins.js';
import { grayOf, referenceMaps, referenceMatch, scenePair } from '../../support/stereo-reference.js';

/** The disparities, then any confidences. */
function mapsOf(device, [left, right], { mask, ...options } = {}) {
  const result = stereoMatch(imageOf(left), imageOf(right), { ...options, mask: mask && imageOf(mask) });
  return read(options.confidence ? [result.disparity, result.confidence] : [result], { device });
}

const match = async (...call) => (await mapsOf(...call))[0];

/** Noise, and the same noise as a camera `shift` pixels of disparity away sees it. */
function shiftedNoise(shift, size = { width: 101, height: 37 }, range = undefined) {
  const wide = randomPixels({ ...size, width: size.width + 40 }, 5, range);
  return [0, shift].map((offset) => makePixels(size, (x, y) => elementAt(wide, x + 20 + offset, y)));
}

function valuesIn(map, firstColumn, endColumn) {
  return new Set(map.data.filter((_, at) => at % map.width >= firstColumn && at % map.width < endColumn));
}

const maskOf = (shape) => makePixels(shape, (x, y, _, batch) => Number((x + 2 * batch) % 23 > 3 && y !== 5));

const SMALL = { width: 45, height: 14 };

/** A name, the images' shape, the scene, and the options. */
const CASES = [
  ['the defaults', { width: 151, height: 35 }, { far: 20, near: 41 }, {}],
  [
    '4 paths and a negative minimum',
    { width: 67, height: 21 },
    { far: -9, near: 2 },
    { paths: 4, minDisparity: -14, disparities: 21 },
  ],
  [
    'a range that its teams overhang',
    { width: 97, height: 9 },
    { far: 30, near: 44 },
    { disparities: 70, minDisparity: 3, speckleSize: 8 },
  ],
  [
    'the largest range',
    { width: 40, height: 3 },
    { far: 3, near: 8 },
    { disparities: 1024, minDisparity: -1000, speckleSize: 0 },
  ],
  [
    'a wide pair',
    { width: 531, height: 3 },
    { far: 3, near: 20 },
    { disparities: 21, minDisparity: 2, speckleSize: 0 },
  ],
  ['one disparity', SMALL, { far: 2, near: 2 }, { disparities: 1, minDisparity: 2 }],
  [
    'a range beside the image',
    SMALL,
    { far: 2, near: 6 },
    { disparities: 16, minDisparity: 300, leftRightTolerance: Infinity },
  ],
  ['one pixel', { width: 1, height: 1 }, { far: 0, near: 0 }, { disparities: 16, speckleSize: 0 }],
  ['narrow images', { width: 7, height: 40 }, { far: 1, near: 2 }, { disparities: 5, speckleSize: 3 }],
  ['the largest penalties', SMALL, { far: 2, near: 6 }, { disparities: 13, p1: 193, p2: 193, speckleSize: 0 }],
  ['no penalties', SMALL, { far: 2, near: 6 }, { disparities: 16, p1: 0, p2: 0, speckleSize: 0 }],
  [
    'strict checks',
    SMALL,
    { far: 2, near: 6 },
    { disparities: 16, p1: 7, p2: 193, uniqueness: 0.5, leftRightTolerance: 0.25, speckleSize: 0 },
  ],
  [
    'no checks',
    SMALL,
    { far: 2, near: 6 },
    { disparities: 16, uniqueness: 1, leftRightTolerance: Infinity, subpixel: false, speckleSize: 0 },
  ],
  [
    'a filled batch in colour',
    { ...SMALL, channels: 3, batch: 3 },
    { far: 2, near: 8 },
    { disparities: 16, fill: true, mask: maskOf({ ...SMALL, batch: 3 }) },
  ],
  [
    '12 bits of RGBA, filled to whole pixels',
    { ...SMALL, dtype: 'u16', channels: 4 },
    { far: 2, near: 8, levels: 4096 },
    { disparities: 16, fill: true, subpixel: false },
  ],
  [
    'the right view',
    { ...SMALL, batch: 2 },
    { far: 2, near: 8 },
    { disparities: 16, view: 'right', speckleSize: 10, mask: maskOf(SMALL) },
  ],
  ['confidence', SMALL, { far: 2, near: 6 }, { disparities: 16, speckleSize: 5, confidence: true }],
  [
    'fast matching of a batch, filled where confident',
    { width: 291, height: 17, batch: 2 },
    { far: -2, near: 9 },
    { quality: 'fast', disparities: 21, minDisparity: -5, fill: true, confidence: true, minConfidence: 0.25 },
  ],
  [
    'fast matching of every fourth pixel of the right view',
    { width: 150, height: 22 },
    { far: 12, near: 30 },
    { quality: 'fast', disparities: 170, view: 'right', paths: 8, mask: maskOf({ width: 150, height: 22 }) },
    'beyond the sample',
  ],
  [
    'fast matching of every eighth pixel',
    { width: 203, height: 41, channels: 3 },
    { far: 12, near: 30 },
    { quality: 'fast', disparities: 650, minDisparity: -301, fill: true, subpixel: false, confidence: true },
    'beyond the sample',
  ],
  [
    'fast matching of one pixel',
    { width: 1, height: 1 },
    { far: 0, near: 0 },
    { quality: 'fast', disparities: 1, fill: true, confidence: true },
    'beyond the sample',
  ],
].map(([name, shape, scene, options, isBeyondSample]) => {
  const pair = scenePair(shape, scene);
  const [expected, confidence] = referenceMaps(...pair, options);
  return { name, pair, options, expected, confidence, isBeyondSample };
});

onEachDevice('stereoMatch', (device) => {
  for (const { name, pair, options, expected, confidence, isBeyondSample } of CASES) {
    it(`equals the reference with ${name}`, isBeyondSample && beyondSample(device), async () => {
      const maps = await mapsOf(device, pair, options);
      assertPixels(maps[0], expected);
      if (confidence) assertPixels(maps[1], confidence, { label: 'confidence' });
    });
  }

  for (const [name, scratchBytes] of [
    ['the defaults', 1],
    ['the defaults', 900_000],
    ['4 paths and a negative minimum', 30_000],
    ['a filled batch in colour', 30_000],
    ['fast matching of a batch, filled where confident', 20_000],
  ]) {
    it(`gives the same in bands of ${scratchBytes} bytes with ${name}`, async () => {
      const { pair, options, expected } = CASES.find((test) => test.name === name);
      const whole = await countWork(device, () => match(device, pair, options));
      await withTraits(device, { scratchBytes }, async (small) => {
        const banded = await countWork(small, async () => assertPixels(await match(small, pair, options), expected));
        assert.ok(banded.launches > whole.launches);
      });
    });
  }

  it("gives the same where a volume would pass the device's limit for one buffer", async () => {
    const [{ pair, options, expected }] = CASES;
    await withTraits(device, { maxBufferBytes: 500_000 }, async (small) =>
      assertPixels(await match(small, pair, options), expected),
    );
  });

  it("matches 1920×1080×128 under WebGPU's default limit for one buffer", beyondSample(device), async () => {
    const pair = shiftedNoise(17, { width: 1920, height: 1080 });
    await withTraits(device, { maxBufferBytes: 2 ** 27 }, async (limited) =>
      assert.deepEqual(valuesIn(await match(limited, pair, { subpixel: false }), 24, 1912), new Set([17])),
    );
  });

  if (device.kind !== 'wasm') {
    for (const [at, disparities] of [96, 144, 190, 256, 288, 380, 500, 640, 700].entries()) {
      it(`equals the reference with the teams for ${disparities} disparities`, beyondSample(device), async () => {
        const pair = scenePair({ width: 77, height: 10 }, { far: 3, near: 8 });
        const options = { disparities, minDisparity: 40 - disparities, speckleSize: 0 };
        await withTraits(device, { threads: at % 2 ? 64 : 2 ** 20 }, async (other) =>
          assertPixels(await match(other, pair, options), referenceMaps(...pair, options)[0]),
        );
      });
    }

    it('gives the same whether or not all paths fit the GPU at once', async () => {
      const [{ pair, options, expected }] = CASES;
      for (const threads of [64, 2 ** 20]) {
        await withTraits(device, { threads }, async (other) =>
          assertPixels(await match(other, pair, options), expected),
        );
      }
    });
  }

  if (device.kind === 'webgpu') {
    it("gives the same on an application's GPUDevice, with default limits and no subgroups", async (t) => {
      const [{ pair, options, expected }] = CASES;
      const gpuDevice = await (await (await platform.gpu()).requestAdapter()).requestDevice();
      const shared = await openTestDevice('webgpu', { gpuDevice });
      t.after(() => shared.close().then(() => gpuDevice.destroy()));
      assertPixels(await match(shared, pair, options), expected);
    });
  }

  it('neither plans nor compiles for new penalties, uniqueness or least disparity', async () => {
    const pair = scenePair(SMALL, { far: 2, near: 6 });
    const structure = { disparities: 16, speckleSize: 5 };
    await match(device, pair, structure);
    const plans = cacheOf(device).plans.length;
    for (const numbers of [{ p1: 6 }, { p2: 50 }, { uniqueness: 0.6 }, { minDisparity: -3 }, {}]) {
      const options = { ...structure, ...numbers };
      const { compiles } = await countWork(device, async () =>
        assertPixels(await match(device, pair, options), referenceMatch(...pair, options)),
      );
      assert.deepEqual({ numbers, compiles, plans: cacheOf(device).plans.length }, { numbers, compiles: 0, plans });
    }
  });

  it('leaves nothing of one pair in the next', async () => {
    await match(device, shiftedNoise(9), { disparities: 16 });
    const pair = shiftedNoise(5);
    assertPixels(await match(device, pair, { disparities: 16 }), referenceMatch(...pair, { disparities: 16 }));
  });

  it('tells a disparity of 0 from unknown, and finds negative ones', async () => {
    const options = { minDisparity: -16, disparities: 32, subpixel: false };
    assert.deepEqual(valuesIn(await match(device, shiftedNoise(0), options), 0, 101), new Set([0]));
    assert.deepEqual(valuesIn(await match(device, shiftedNoise(-5), options), 1, 95), new Set([-5]));
  });

  it('matches the left band, and black pixels', async () => {
    const map = await match(device, shiftedNoise(5, undefined, [0, 3]), { subpixel: false });
    assert.deepEqual(valuesIn(map, 7, 100), new Set([5]));
  });

  it('gives both views of a shift the same sign', async () => {
    const map = await match(device, shiftedNoise(5), { disparities: 16, subpixel: false, view: 'right' });
    assert.deepEqual(valuesIn(map, 1, 94), new Set([5]));
  });

  it('has no sub-pixel bias', async () => {
    const size = { width: 120, height: 400 };
    const wide = randomPixels({ ...size, width: 700 });
    const blurred = (at, y) => [0, 1, 2, 3, 4, 5, 6, 7].reduce((sum, tap) => sum + elementAt(wide, at + tap, y), 0) / 8;
    const meanOffset = async (quarters) => {
      const pair = [0, quarters].map((offset) => makePixels(size, (x, y) => blurred(4 * x + offset, y)));
      const known = (await match(device, pair, { disparities: 16 })).data.filter(Number.isFinite);
      return known.reduce((sum, value) => sum + value, 0) / known.length - 5;
    };
    const [below, above] = [await meanOffset(19), await meanOffset(21)];
    assert.ok(above > 0.05 && Math.abs(above + below) < 0.02, `offsets of ${below} and ${above}`);
  });

  it(`stays within ${device.kind === 'wasm' ? 3 : 10} bytes for each pixel and disparity`, async () => {
    const size = { width: 256, height: 192 };
    await withTraits(device, {}, async (fresh) => {
      const pair = [1, 2].map((seed) => imageOf(randomPixels(size, seed)));
      (await keep(stereoMatch(...pair), { device: fresh })).dispose();
      const { used, pooled } = fresh.memory();
      assert.equal(used, 0);
      assert.ok(pooled / (size.width * size.height * 128) <= (device.kind === 'wasm' ? 3 : 10), `${pooled} bytes`);
    });
  });
});

onEachDevice('census', (device) => {
  it('sets one bit for a darker pixel above the centre', async () => {
    const patch = makePixels({ width: 9, height: 7 }, (x, y) => (x === 4 && y === 2 ? 10 : 100));
    const result = await read(census(imageOf(patch)), { device });
    // That neighbour is the 23rd in row order, and the first is bit 30.
    assert.deepEqual([elementAt(result, 4, 3, 0), elementAt(result, 4, 3, 1)], [1 << 8, 0]);
  });

  for (const shape of [
    { width: 37, height: 9, batch: 2 },
    { dtype: 'u16', width: 3, height: 2, channels: 3 },
  ]) {
    it(`equals a plain loop on ${JSON.stringify(shape)}`, async () => {
      const pixels = randomPixels(shape);
      const gray = grayOf(pixels);
      const expected = makePixels({ ...pixels, dtype: 'u32', channels: 2 }, (x, y, half, batch) => {
        let bits = 0;
        for (let at = 32 * half; at < 32 * half + 31; at++) {
          const neighbour = nearest(gray, x + (at % 9) - 4, y + Math.floor(at / 9) - 3, 0, batch);
          bits = 2 * bits + Number(elementAt(gray, x, y, 0, batch) > neighbour);
        }
        return bits;
      });
      assertPixels(await read(census(imageOf(pixels)), { device }), expected);
    });
  }
});

describe('stereoMatch arguments', () => {
  const image = imageOf(randomPixels(SMALL));
  const other = (changes) => imageOf(randomPixels({ ...SMALL, ...changes }));
  for (const [right, options, code, message] of [
    [other({ width: 44 }), {}, 'SHAPE_MISMATCH', /right must be the size of left, 45×14, but got a 44×14 u8 image/],
    [other({ dtype: 'f32' }), {}, 'INVALID_ARGUMENT', /right must be of dtype u8 or u16/],
    [image, { p2: 5000 }, 'INVALID_ARGUMENT', /p2 must be .* 193, but got 5000/],
    [image, { p1: 50, p2: 40 }, 'INVALID_ARGUMENT', /p1 must be at most p2/],
    [image, { disparities: 1025 }, 'LIMIT_EXCEEDED', /at most 1024/],
    [image, { disparities: 0 }, 'INVALID_ARGUMENT', /disparities/],
    [image, { quality: 'best' }, 'INVALID_ARGUMENT', /quality must be 'fast' or 'standard'/],
    [image, { minConfidence: 50 }, 'INVALID_ARGUMENT', /minConfidence must be .* 1, but got 50/],
    [image, { paths: 5 }, 'INVALID_ARGUMENT', /paths must be 4 or 8/],
    [image, { leftRightTolerance: NaN }, 'INVALID_ARGUMENT', /leftRightTolerance/],
    [image, { mask: other({ height: 3 }) }, 'SHAPE_MISMATCH', /mask/],
    [image, { numDisparities: 64 }, 'INVALID_ARGUMENT', /unknown option 'numDisparities'/],
  ]) {
    it(`refuses with ${message}`, () =>
      assert.throws(() => stereoMatch(image, right, options), fovealError(code, message)));
  }
});
