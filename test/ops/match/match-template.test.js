import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import { fromPixels, full, matchTemplate, read } from 'foveal';
import { scoreMap } from '../../../dist/modules/ops/match/match-template.js';
import { countWork, onEachDevice, withTraits } from '../../support/devices.js';
import { assertScores, CORRELATIONS, cropPixels, METHODS } from '../../support/matching.js';
import { cv, withOpenCv } from '../../support/opencv.js';
import {
  assertPixels,
  DTYPES,
  elementAt,
  fovealError,
  imageOf,
  isFloat,
  makePixels,
  randomPixels,
} from '../../support/pixels.js';
import { launchesOnModestGpu } from '../../support/plans.js';
import { beyondSample, sampled } from '../../support/sample.js';

/** Every way that a method can take, whichever the cost model would choose. */
function waysOf(method, dtype, { backend }) {
  const hasExactSums = method === 'shd' || Number(dtype.slice(1)) <= 16;
  const elementwise = hasExactSums && method !== 'zsad' && method !== 'lsad' ? 'pairs' : 'direct';
  const hasTiles = backend.traits.schedule === 'cpu' && dtype.endsWith('8');
  return CORRELATIONS.includes(method) ? [elementwise, 'transform', ...(hasTiles ? ['tiles'] : [])] : [elementwise];
}

function scoresOf({ image, template, mask, method = 'ccoeffNormed' }, device, way) {
  const [operands, masks] = [[image, template].map(imageOf), mask && imageOf(mask)];
  return read(
    way ? scoreMap(...operands, masks, { method, way }) : matchTemplate(...operands, { method, mask: masks }),
    { device },
  );
}

/** Checks each way against the reference, and gives their scores. */
async function checkWays(match, device, options) {
  const maps = [];
  for (const way of waysOf(match.method, match.image.dtype, device)) {
    maps.push(await scoresOf(match, device, way));
    assertScores(maps.at(-1), match, { label: way, ...options });
  }
  return maps;
}

/** Flat panels, with specks of text and a few pixels that are barely different. */
function screenshot(width, height, dtype = 'u8', unit = 1) {
  const noise = randomPixels({ width, height }, 3);
  return makePixels({ dtype, width, height }, (x, y) => {
    const panel = [250, 32, 240, 128][(Math.floor(x / 150) + Math.floor(y / 110)) % 4];
    const isText = y % 110 < 14 && x % 150 < 60 && elementAt(noise, x, y) < 90;
    return unit * (isText ? 255 - panel : panel + Number(x % 300 === 100 && y % 220 === 90));
  });
}

describe('matchTemplate', () => {
  const image = imageOf(randomPixels({ width: 20, height: 10, channels: 3, batch: 2 }));
  const template = (changes) => imageOf(randomPixels({ width: 4, height: 3, channels: 3, ...changes }));

  it('refuses a template or mask that does not suit the image', () => {
    const refuses = (code, message, ...args) => assert.throws(() => matchTemplate(...args), fovealError(code, message));
    refuses('SHAPE_MISMATCH', /no larger than the image, 20×10×3.*21×3×3/, image, template({ width: 21 }));
    refuses('SHAPE_MISMATCH', /no larger/, image, template({ width: 30, height: 30 }));
    refuses('SHAPE_MISMATCH', /channels/, image, template({ channels: 1 }));
    refuses('SHAPE_MISMATCH', /batch/, image, template({ batch: 3 }));
    refuses('INVALID_ARGUMENT', /dtype, u8.*f32/, image, template({ dtype: 'f32' }));
    refuses('INVALID_ARGUMENT', /template must be an image/, image, [1, 2]);
    refuses('INVALID_ARGUMENT', /method must be 'sqdiff'/, image, template(), { method: 'toString' });
    refuses('INVALID_ARGUMENT', /unknown option 'metric'/, image, template(), { metric: 'sad' });
    refuses('INVALID_ARGUMENT', /integer/, template({ dtype: 'f32' }), template({ dtype: 'f32' }), { method: 'shd' });
    for (const changes of [{ width: 5 }, { channels: 2 }, { batch: 2 }]) {
      refuses('SHAPE_MISMATCH', /mask/, image, template(), { mask: template(changes) });
    }
  });
});

onEachDevice('matchTemplate', (device) => {
  const { isSoftware } = device.backend;
  const [fullWidth, fullHeight] = isSoftware ? [480, 270] : [1920, 1080];

  it('gives scores worked by hand', async () => {
    const image = fromPixels(Uint8Array.of(1, 3, 2, 6, 6), { width: 5, height: 1 });
    const template = fromPixels(Uint8Array.of(1, 3), { width: 2, height: 1 });
    const expected = {
      ssd: [0, 5, 10, 34],
      ccorr: [10, 9, 20, 24],
      ncc: [1, 9 / Math.sqrt(130), 1, 24 / Math.sqrt(720)],
      ccoeff: [2, -1, 4, 0],
      zncc: [1, -1, 1, 0],
      sqdiffNormed: [0, 5 / Math.sqrt(130), 0.5, 1],
      sad: [0, 3, 4, 8],
      zsad: [0, 3, 2, 2],
      lsad: [0, 3.5, 0, 6],
      zssd: [0, 4.5, 2, 2],
      lssd: [0, 6.125, 0, 18],
      shd: [0, 2, 4, 5],
    };
    for (const [method, scores] of Object.entries(expected)) {
      const wanted = makePixels({ dtype: 'f32', width: 4 }, (x) => scores[x]);
      assertPixels(await read(matchTemplate(image, template, { method }), { device }), wanted, {
        absolute: 1e-6,
        label: method,
      });
    }
  });

  const side = fc.integer({ min: 1, max: 13 });
  const cases = fc.record({
    sizes: fc.tuple(side, side, fc.nat(22), fc.nat(10)),
    batches: fc.constantFrom([1, 1], [3, 1], [2, 2], [1, 2]),
    seed: fc.nat(),
  });

  function checkRandomly(dtype, method, channels, masked, numRuns) {
    const check = async ({ sizes: [width, height, right, below], batches, seed }) => {
      // A mean near 0 would leave the gain of lsad and lssd to rounding.
      const range = isFloat(dtype) ? [-20, 100] : undefined;
      const image = randomPixels(
        { dtype, width: width + right, height: height + below, channels, batch: batches[0] },
        seed,
        range,
      );
      const template = randomPixels({ dtype, width, height, channels, batch: batches[1] }, seed + 1, range);
      const maskShape = { width, height, channels: channels === 2 ? 2 : 1, batch: batches[1] };
      const mask = masked ? randomPixels(maskShape, seed + 2, [0, 2]) : undefined;
      const [elementwise, ...transformed] = await checkWays({ image, template, mask, method }, device);
      if (waysOf(method, dtype, device)[0] === 'pairs')
        for (const scores of transformed) assertPixels(scores, elementwise);
    };
    return fc.assert(fc.asyncProperty(cases, check), { seed: 6, numRuns });
  }

  const SAMPLES = [
    ['u8', 'ccoeffNormed', 1, false],
    ['u8', 'sqdiff', 3, true],
    ['u8', 'sad', 3, true],
    ['u16', 'lssd', 2, true],
    ['u32', 'shd', 2, false],
    ['f32', 'ccoeffNormed', 1, true],
    ['f64', 'zsad', 1, false],
  ];
  const everyCombination = DTYPES.flatMap((dtype, d) =>
    METHODS.filter((method) => method !== 'shd' || !isFloat(dtype)).flatMap((method, m) => {
      const masks = ['u8', 'u16', 'f32', 'f64'].includes(dtype) ? [false, true] : [m % 2 === 0];
      return masks.map((masked) => [dtype, method, 1 + ((d + m + Number(masked)) % 5), masked]);
    }),
  );
  for (const [dtype, method, channels, masked] of sampled(device, everyCombination, SAMPLES)) {
    it(`equals the reference every way: ${method} of ${dtype}×${channels}${masked ? ', masked' : ''}`, () =>
      checkRandomly(dtype, method, channels, masked, isSoftware ? 6 : 3));
  }

  it('equals OpenCV', async () => {
    const image = randomPixels({ width: 61, height: 47, channels: 3 });
    const template = cropPixels(image, 20, 9, 17, 12);
    const mask = randomPixels({ width: 17, height: 12 }, 2, [0, 3]);
    for (const [code, method] of sampled(device, [...METHODS.slice(0, 6).entries()], 6)) {
      for (const masks of [[], [mask]]) {
        const expected = withOpenCv([image, template, ...masks], (a, b, ...rest) =>
          cv.matchTemplate(a, b, rest.pop(), code, ...rest),
        );
        const absolute = 2e-5 * Math.max(...expected.data);
        assertPixels(await scoresOf({ image, template, mask: masks[0], method }, device), expected, {
          absolute,
          label: method,
        });
      }
    }
  });

  it('stays finite for a masked template on flat ground', async () => {
    const isInDisc = (x, y) => Math.hypot(x - 3.5, y - 3.5) < 4;
    const image = makePixels({ width: 64, height: 64 }, (x, y) =>
      isInDisc(x - 20, y - 30) ? 40 + 90 * Number(x > 23) : 255,
    );
    const mask = makePixels({ width: 8, height: 8 }, isInDisc);
    for (const { data } of await checkWays(
      { image, template: cropPixels(image, 20, 30, 8, 8), mask, method: 'ccoeffNormed' },
      device,
    )) {
      assert.deepEqual([data[30 * 57 + 20], data[0], data.at(-1)], [1, 0, 0]);
    }
  });

  it('scores a flat template, or an empty mask, 0 everywhere', async () => {
    for (const [dtype, value] of [
      ['u8', 77],
      ['f32', 0.1],
    ]) {
      const image = randomPixels({ dtype, width: 40, height: 30 });
      const [flat, mask] = [value, 1].map((fill, at) =>
        makePixels({ dtype: at ? 'u8' : dtype, width: 9, height: 9 }, () => fill),
      );
      const empty = makePixels(mask, () => 0);
      for (const match of [
        { template: flat },
        { template: flat, mask },
        { template: cropPixels(image, 3, 3, 9, 9), mask: empty },
      ]) {
        for (const { data } of await checkWays({ image, ...match, method: 'ccoeffNormed' }, device)) {
          assert.ok(data.every((score) => score === 0));
        }
      }
    }
  });

  it('keeps the variance of a large image of 250 and 251', async () => {
    const image = randomPixels({ width: fullWidth, height: fullHeight }, 1, [250, 251]);
    const template = cropPixels(image, fullWidth - 16, fullHeight - 16, 16, 16);
    for (const { data } of await checkWays({ image, template, method: 'ccoeffNormed' }, device, { step: 997 })) {
      assert.equal(
        data.findIndex((score) => score > 0.6),
        data.length - 1,
      );
      assert.equal(data.at(-1), 1);
    }
  });

  it('is not swamped by the flat panels of a screenshot', async () => {
    const image = screenshot(fullWidth, fullHeight);
    const match = { image, template: cropPixels(image, 290, 100, 64, 64) };
    for (const method of ['ccoeffNormed', 'sqdiff']) {
      const scores = await scoresOf({ ...match, method }, device, 'transform');
      assertScores(scores, { ...match, method }, { step: Math.ceil(scores.data.length / 701) });
      assert.equal(elementAt(scores, 290, 100), method === 'sqdiff' ? 0 : 1);
    }
  });

  it('recomputes the windows of floats that the transform cannot resolve', async () => {
    for (const dtype of sampled(device, ['f32', 'f64'], ['f32'])) {
      const image = screenshot(190, 125, dtype, 1 / 255);
      image.data[40 * 190 + 30] *= 1 + 2 ** -22;
      const holes = randomPixels({ width: 9, height: 7 }, 2, [0, 4]);
      const others = CORRELATIONS.map((method, at) => [method, at % 2 === 1 ? holes : undefined]);
      for (const [method, mask] of [['ccoeffNormed', undefined], ...sampled(device, others, [])]) {
        await checkWays({ image, template: cropPixels(image, 20, 8, 9, 7), mask, method }, device, { step: 3 });
      }
    }
  });

  it('neither wraps large sums nor leaves a residue in equal ones', async () => {
    const [white, black] = [255, 0].map((value) => makePixels({ width: 303, height: 302 }, () => value));
    for (const way of waysOf('sqdiff', 'u8', device)) {
      const equal = await scoresOf(
        { image: white, template: cropPixels(white, 0, 0, 25, 25), method: 'sqdiff' },
        device,
        way,
      );
      assert.ok(equal.data.every((score) => score === 0));
      const opposite = await scoresOf(
        { image: white, template: cropPixels(black, 0, 0, 300, 300), method: 'sqdiff' },
        device,
        way,
      );
      assert.deepEqual([...new Set(opposite.data)], [Math.fround(5_852_250_000)]);
    }
  });

  it('is exact on either side of the size at which sums outgrow a word', beyondSample(device), async () => {
    const image = randomPixels({ width: 182, height: 180 }, 1, [254, 255]);
    for (const side of [175, 177]) {
      for (const method of ['ccorr', 'ccoeffNormed'])
        await checkWays({ image, template: cropPixels(image, 2, 1, side, side), method }, device, { step: 7 });
    }
  });

  it('is exact across the seams of tiles, up to the largest sums', { skip: device.kind !== 'wasm' }, async () => {
    for (const [dtype, range, width, height, side] of [
      ['u8', [0, 255], 333, 201, 9],
      ['i8', [-128, 127], 97, 310, 20],
      ['u8', [254, 255], 700, 610, 600],
    ]) {
      const image = randomPixels({ dtype, width, height }, 1, range);
      const match = { image, template: cropPixels(image, 3, 5, side, side) };
      for (const mask of [undefined, randomPixels(match.template, 2, [0, 9])]) {
        const [tiles, transform] = ['tiles', 'transform'].map((way) => scoresOf({ ...match, mask }, device, way));
        assertPixels(await tiles, await transform);
      }
    }
  });

  it('gives finite scores for the largest and smallest floats', async () => {
    const extremes = [
      ['f32', 3e38],
      ['f32', 1e-30],
      ['f64', 1e308],
      ['f64', 1e-200],
    ];
    const methods = METHODS.filter((name) => name !== 'shd');
    for (const [dtype, size] of sampled(device, extremes, extremes.slice(0, 2))) {
      const plain = randomPixels({ dtype, width: 20, height: 12 }, 1, [-1, 1]);
      const image = makePixels(plain, (x, y) => size * elementAt(plain, x, y));
      const mask = randomPixels({ width: 5, height: 4 }, 2, [0, 4]);
      for (const method of sampled(device, methods, ['ccoeffNormed'])) {
        for (const way of waysOf(method, dtype, device)) {
          const scores = await scoresOf({ image, template: cropPixels(image, 6, 3, 5, 4), mask, method }, device, way);
          assert.ok(scores.data.every(Number.isFinite), `${method} of ${size}, ${way}`);
          if (method.endsWith('Normed'))
            assertScores(scores, { image: plain, template: cropPixels(plain, 6, 3, 5, 4), mask, method });
        }
      }
    }
  });

  it('gives NaN only where the mask selects a pixel that is not finite', async () => {
    const image = randomPixels({ dtype: 'f32', width: 30, height: 20 });
    const template = cropPixels(image, 1, 1, 3, 2);
    const mask = makePixels({ width: 3, height: 2 }, (x, y) => x + y > 0);
    const clean = await scoresOf({ image, template, mask }, device);
    [template.data[0], image.data[10 * 30 + 10], image.data[5 * 30 + 20]] = [
      Number.NaN,
      Number.NaN,
      Number.POSITIVE_INFINITY,
    ];
    const covers = (dx, dy) => dx >= 0 && dx < 3 && dy >= 0 && dy < 2 && dx + dy > 0;
    const expected = makePixels(clean, (x, y) =>
      covers(10 - x, 10 - y) || covers(20 - x, 5 - y) ? Number.NaN : elementAt(clean, x, y),
    );
    for (const way of waysOf('ccoeffNormed', 'f32', device)) {
      assertPixels(await scoresOf({ image, template, mask }, device, way), expected, { absolute: 1e-5 });
    }
  });

  it('works in bands, with the same result, where memory is short', async () => {
    const image = randomPixels({ width: 70, height: 90, batch: 2 });
    const match = { image, template: cropPixels(image, 5, 70, 11, 9) };
    const whole = await scoresOf(match, device);
    await withTraits(device, { scratchBytes: 200_000 }, async (small) => {
      for (const way of waysOf('ccoeffNormed', 'u8', device)) {
        const { launches } = await countWork(small, async () => assertPixels(await scoresOf(match, small, way), whole));
        const atOnce = await countWork(device, () => scoresOf(match, device, way));
        assert.ok(launches > atOnce.launches + 10, `${way}: ${launches} launches, and ${atOnce.launches} at once`);
      }
    });
  });

  for (const dtype of sampled(device, ['u8', 'f32'], ['u8'])) {
    it(`takes channels of ${dtype} one at a time where a tall template leaves no room for all`, async () => {
      const image = randomPixels({ dtype, width: 45, height: 90, channels: 3 }, 1, [0, 255]);
      const match = { image, template: cropPixels(image, 5, 9, 11, 70) };
      const whole = await scoresOf(match, device);
      await withTraits(device, { maxBufferBytes: dtype === 'u8' ? 2 ** 16 : 2 ** 17 }, async (small) => {
        assertPixels(await scoresOf(match, small, 'transform'), whole, { absolute: dtype === 'u8' ? 0 : 1e-5 });
      });
    });
  }
});

it('plans a few hundred launches for a large template on 4K, in buffers of 128 MiB', () => {
  for (const dtype of ['u8', 'f32']) {
    const blank = (width, height) => full(1, { dtype, width, height, channels: 3 });
    for (const side of [400, 1000, 2100]) {
      const { length } = launchesOnModestGpu(matchTemplate(blank(3840, 2160), blank(side, side)));
      assert.ok(length > 100 && length < (dtype === 'u8' ? 400 : 700), `${length} launches for ${side} of ${dtype}`);
    }
  }
});
