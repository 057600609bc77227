// Chains of per-element functions: how many launches and compilations they take, and the code that they become.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import {
  absdiff,
  add,
  addWeighted,
  bitwiseXor,
  cartToPolar,
  clamp,
  compare,
  convert,
  divide,
  inRange,
  keep,
  maximum,
  multiply,
  pow,
  read,
  splitChannels,
  sqrt,
  subtract,
  threshold,
  where,
} from 'foveal';
import { graphOf } from '../../dist/modules/engine/graph/walk.js';
import { draftPlan } from '../../dist/modules/engine/plan/planner.js';
import { simdSplitter } from '../../dist/modules/kernel/lower/simd-splitter.js';
import { lowerKernel } from '../../dist/modules/kernel/lower/split.js';
import { compilePtx } from '../../dist/modules/targets/ptx/index.js';
import { wasmRule } from '../../dist/modules/targets/wasm/rule.js';
import { compileWgsl } from '../../dist/modules/targets/wgsl/index.js';
import { countWork, onEachDevice } from '../support/devices.js';
import { assertPixels, imageOf, makePixels, randomPixels, saturate } from '../support/pixels.js';

const SIZE = { width: 48, height: 5 };

const noise = (seed, shape) => imageOf(randomPixels({ ...SIZE, ...shape }, seed));

onEachDevice('fusing per-element functions', (device) => {
  /** The launches and compilations that an image takes, and the most memory in use at a launch beyond the inputs'. */
  const workFor = async (image) => {
    const { backend } = device;
    const [launch, before] = [backend.launch, device.memory().used];
    let bytes = 0;
    backend.launch = (...args) => {
      bytes = Math.max(bytes, device.memory().used - before);
      return launch.apply(backend, args);
    };
    const work = await countWork(device, async () => (await keep(image, { device })).dispose());
    backend.launch = launch;
    return { ...work, bytes };
  };

  it('runs a chain as one launch that allocates only its result', async () => {
    const inputs = await keep([noise(1), noise(2)], { device });
    const [a, b] = inputs;
    const moved = threshold(absdiff(a, b), 25);
    const chain = where(moved, addWeighted(a, 0.5, sqrt(b), 4, { dtype: 'u8' }), subtract(a, 3));
    const bytes = process.env.FOVEAL_EXACT_ALLOCATIONS ? 240 : 256;
    assert.deepEqual(await workFor(chain), { launches: 1, compiles: 1, bytes });
    inputs.dispose();
  });

  it('stores images that read the same pixels in one launch, as each would be alone', async () => {
    const inputs = await keep([noise(1, { dtype: 'f32' }), noise(2, { dtype: 'f32' }), noise(3, { channels: 3 })], {
      device,
    });
    const [x, y, colors] = inputs;
    const sum = add(x, y);
    const cases = [
      [Object.values(cartToPolar(x, y)), 1],
      [splitChannels(colors), 1],
      [[sum, subtract(sum, x)], 2],
      [[sqrt(x), sqrt(y)], 2],
      [[sum, add(x, y, { dtype: 'u8' })], 2],
    ];
    for (const [images, launches] of cases) {
      assert.equal((await workFor(images)).launches, launches);
      const together = await read(images, { device });
      for (const [at, image] of images.entries()) assertPixels(together[at], await read(image, { device }));
    }
    inputs.dispose();
  });

  it('stores more siblings than one launch can bind', async () => {
    const pixels = randomPixels(SIZE);
    const image = imageOf(pixels);
    const results = await read(
      Array.from({ length: 40 }, (_, step) => add(image, step)),
      { device },
    );
    for (const [step, result] of results.entries()) {
      assertPixels(result, { ...pixels, data: pixels.data.map((value) => Math.min(value + step, 255)) });
    }
  });

  for (const dtype of ['u8', 'i16']) {
    it(`applies a one-channel f32 gain to RGBA ${dtype} in one launch`, async () => {
      const [colors, gains] = [
        randomPixels({ ...SIZE, channels: 4, dtype }),
        randomPixels({ ...SIZE, dtype: 'f32' }, 2, [0, 1]),
      ];
      const inputs = await keep([colors, gains].map(imageOf), { device });
      const lit = multiply(...inputs, { dtype });
      assert.equal((await workFor(lit)).launches, 1);
      const data = colors.data.map((value, at) => saturate(Math.fround(value * gains.data[at >> 2]), dtype));
      assertPixels(await read(lit, { device }), { ...colors, data });
      inputs.dispose();
    });
  }

  it('compiles nothing for a new number, even one outside the range of the dtype', async () => {
    const image = await keep(noise(1, { channels: 3 }), { device });
    const chains = [
      (k) => threshold(add(image, Math.round(k)), k, { mode: 'truncate' }),
      (k) => where(compare(image, '==', k), [k, 1, 2], clamp(image, k, 1000)),
      (k) => inRange(maximum(image, k), [0, k, 0], k),
      (k) => convert(multiply(image, k, { scale: k }), 'i16', { scale: k, offset: k }),
      (k) => pow(convert(inRange(image, k, 200), 'f32'), k),
    ];
    for (const chain of chains) {
      assert.equal((await workFor(chain(10))).compiles, 1);
      for (const number of [0, 1, 2, -7, 10.6, 255, 300]) {
        const { launches, compiles } = await workFor(chain(number));
        assert.deepEqual({ number, launches, compiles }, { number, launches: 1, compiles: 0 });
      }
    }
    image.dispose();
  });

  it('gives the same bits fused as when every step is stored', async () => {
    const other = noise(2, { dtype: 'f32' });
    const steps = [
      (image) => multiply(image, other),
      (image) => add(image, other),
      (image) => subtract(add(image, 1e7), 1e7),
      (image) => divide(image, 3),
      (image) => convert(image, 'i8'),
      (image) => addWeighted(image, 0.1, other, 0.3),
    ];
    let [fused, stored] = [noise(1, { dtype: 'f32' }), noise(1, { dtype: 'f32' })];
    for (const step of steps) {
      fused = step(fused);
      stored = imageOf(await read(step(stored), { device }));
      assertPixels(await read(fused, { device }), await read(stored, { device }));
    }
  });

  it('evaluates a chain of 10,000 operations with a few kernels', async () => {
    const start = randomPixels({ ...SIZE, dtype: 'i32' }, 1, [0, 1000]);
    let [image, { data }] = [imageOf(start), start];
    for (let step = 0; step < 5000; step++) {
      image = bitwiseXor(add(image, step), step % 7);
      data = data.map((value) => (value + step) ^ (step % 7));
    }
    const work = await countWork(device, async () => assertPixels(await read(image, { device }), { ...start, data }));
    assert.ok(work.compiles <= 4 && work.launches <= 150, JSON.stringify(work));
  });

  for (const count of [12, 50]) {
    it(`sums ${count} images, more than a kernel can bind`, async () => {
      const ones = () => imageOf(makePixels(SIZE, () => 1));
      const total = Array.from({ length: count }, ones).reduce((sum, image) => add(sum, image));
      assertPixels(
        await read(total, { device }),
        makePixels(SIZE, () => count),
      );
    });
  }
});

describe('the code of narrow arithmetic', () => {
  const launchOf = (image, schedule) => {
    const traits = { schedule, threads: 1, maxBindings: 8, emulatesF64: false };
    const launches = draftPlan(graphOf([image]), traits, false).steps.filter(({ kind }) => kind === 'launch');
    assert.equal(launches.length, 1);
    return launches[0];
  };
  const changed = (dtype) => threshold(absdiff(noise(1, { dtype }), noise(2, { dtype })), 25, { dtype });
  const summed = (dtype) => add(noise(1, { dtype }), noise(2, { dtype }));
  const count = (code, pattern) => code.match(pattern)?.length ?? 0;
  const ptxOf = (image) => {
    const { source } = launchOf(image, 'gpu');
    return compilePtx(source, 90).code;
  };

  it('has 16 or 8 lanes in WebAssembly', () => {
    for (const [dtype, lanes] of Object.entries({ u8: 16, i8: 16, u16: 8, i16: 8 })) {
      const { source } = launchOf(summed(dtype), 'cpu');
      const { instructions } = lowerKernel(source, wasmRule, simdSplitter);
      const sums = instructions.filter(({ op }) => op === 'addSat');
      // One for each of the four unrolled turns, and one for the turns left over.
      assert.deepEqual(
        sums.map((sum) => [sum.element, sum.lanes]),
        Array(5).fill([dtype, lanes]),
      );
    }
  });

  it('moves 16 bytes at once in PTX, and works on whole words of lanes', () => {
    const code = ptxOf(changed('u8'));
    assert.deepEqual(
      [/ld\.global\S*\.v4/g, /st\.global\S*\.v4/g, /vabsdiff4/g].map((op) => count(code, op)),
      [2, 1, 4],
    );
    // The one comparison is of the thread's index. Unpacked, there would be another for each lane.
    assert.equal(count(code, /setp\.l[te]/g), 1);
    assert.equal(count(ptxOf(summed('u16')), /min\.u16x2/g), 4);
  });

  it('works on whole words of bytes in WGSL', () => {
    const { source } = launchOf(changed('u8'), 'gpu');
    const { code } = compileWgsl(source, { subgroupSizes: { min: 0, max: 0 }, packedDot: false });
    assert.equal(count(code, /array<vec4u>/g), 3);
    assert.equal(count(code, / = v\d+ <=? v\d+| = abs\(/g), 1);
  });
});
