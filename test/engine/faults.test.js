// What happens when memory runs out, a device dies, or work piles up.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { it } from 'node:test';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { flip, full, keep, read, stereoMatch } from 'foveal';
import { defineKernel, param, pixelImage, routineImage } from '../../dist/modules/engine/index.js';
import { cacheOf } from '../../dist/modules/engine/run/cache.js';
import * as ir from '../../dist/modules/kernel/index.js';
import { countWork, onEachDevice, openTestDevice, withTraits } from '../support/devices.js';
import {
  assertPixels,
  elementAt,
  fovealError,
  imageOf,
  makePixels,
  randomPixels,
  randomSource,
} from '../support/pixels.js';
import { sampledRuns } from '../support/sample.js';

const PIXELS = randomPixels({ width: 48, height: 6 });
const WORD = { dtype: 'u32', width: 1, height: 1, channels: 1, batch: 1 };

const mirrored = (pixels) => makePixels(pixels, (x, y) => elementAt(pixels, pixels.width - 1 - x, y));

async function assertWorks(device) {
  assertPixels(await read(flip(imageOf(PIXELS), 'x'), { device }), mirrored(PIXELS));
}

function launching(kernel, launches) {
  const plan = (steps) => {
    const target = steps.output().buffer;
    for (let count = 0; count < launches; count++) steps.launch(kernel, undefined, 1, { target });
  };
  return routineImage({ name: kernel.name, plan }, { shape: WORD, inputs: [] });
}

const churn = defineKernel({
  name: 'churn',
  groupSize: 1,
  parameters: { target: param.output('u32') },
  body({ target }) {
    const state = ir.variable(target.load(0));
    ir.forRange(0, 50_000, () => state.update((value) => value.xor(value.shr(7)).mul(69069).add(1)));
    target.store(0, state.get());
  },
});

const LONG_JOB = launching(churn, 600);

/** Makes the device act as if it had only this many bytes. */
function limitMemory(device, limit) {
  const { backend } = device;
  const allocate = backend.allocate.bind(backend);
  backend.allocate = async (bytes) => {
    const { used, pooled } = device.memory();
    return used + pooled + bytes > limit ? undefined : allocate(bytes);
  };
}

const KILLERS = {
  // A real fault would end every CUDA device of this process, so the driver's answer to one is played instead.
  cuda: ({ backend: { context } }) => {
    const attempt = context.attempt.bind(context);
    context.attempt = (name, ...rest) => (name === 'cuEventQuery' ? 700 : attempt(name, ...rest));
  },
  webgpu: ({ backend }) => backend.device.destroy(),
  opencl: ({ backend: { context } }) => {
    const attempt = context.attempt.bind(context);
    context.attempt = (name, ...rest) => (name === 'clGetEventInfo' ? -5 : attempt(name, ...rest));
  },
  wasm: ({ backend }) => backend.runner.workers[0].stop(),
};

function runScript(kind, source) {
  const options = { env: { ...process.env, FOVEAL_DEVICE: kind }, timeout: 60_000 };
  return promisify(execFile)(process.execPath, ['--expose-gc', '--input-type=module', '-e', source], options);
}

onEachDevice('faults', (device) => {
  const block = (width) => full(1, { width, height: 1024, dtype: 'u8' });

  it('empties the pool before giving up, and works after running out', () =>
    withTraits(device, {}, async (small) => {
      limitMemory(small, 2 ** 20);
      (await keep(block(768), { device: small })).dispose();
      const kept = await keep(block(512), { device: small });
      assert.equal(small.memory().pooled, 0);
      await assert.rejects(
        keep([block(256), block(768)], { device: small }),
        fovealError('OUT_OF_MEMORY', /^keep: .*786432/),
      );
      kept.dispose();
      assert.equal(small.memory().used, 0);
      await assertWorks(small);
    }));

  if (device.kind !== 'webgpu') {
    it('learns from the real allocator that memory has run out', async () => {
      assert.equal(await device.backend.allocate(2 ** 44), undefined);
      await assertWorks(device);
    });
  }

  it('rejects what is pending when the default device is lost, then opens another', async () => {
    const { device: first } = await keep(imageOf(PIXELS), { device: device.kind });
    await read(launching(churn, 1), { device: first });
    const pending = Promise.allSettled([
      read(LONG_JOB, { device: first }),
      read(LONG_JOB, { device: first }),
      first.finish(),
    ]);
    await setImmediate();
    KILLERS[device.kind](first);
    assert.deepEqual(
      (await pending).map(({ reason }) => reason?.code),
      ['DEVICE_LOST', 'DEVICE_LOST', 'DEVICE_LOST'],
    );
    await assertWorks(device.kind);
  });

  if (device.kind === 'webgpu') {
    it('rejects work that WebGPU would only have logged', () =>
      withTraits(device, {}, async (own) => {
        const kept = await keep(imageOf(PIXELS), { device: own });
        kept.recipe.holder.storage.allocation.buffer.handle.destroy();
        await assert.rejects(read(flip(kept, 'x')), fovealError('INTERNAL', /WebGPU refused work.*destroyed/s));
      }));
  }

  it('gives 200 evaluations at once their own results, and leaks nothing for aborted ones', async () => {
    const reason = new Error('no longer wanted');
    const jobs = Array.from({ length: 200 }, (_, at) => {
      const pixels = randomPixels({ width: 17 + at, height: 3 }, at);
      const controller = new AbortController();
      return { pixels, controller, result: read(flip(imageOf(pixels), 'x'), { device, signal: controller.signal }) };
    });
    const outcomes = Promise.allSettled(jobs.map(({ result }) => result));
    const isAborted = (at) => at % 3 === 0;
    for (const [at, { controller }] of jobs.entries()) if (isAborted(at)) controller.abort(reason);
    for (const [at, outcome] of (await outcomes).entries()) {
      if (isAborted(at)) assert.equal(outcome.reason, reason);
      else assertPixels(outcome.value, mirrored(jobs[at].pixels));
    }
    assert.equal(device.memory().used, 0);
  });

  it('keeps the event loop turning during a long evaluation, and stops it between launches', async () => {
    await read(launching(churn, 1), { device });
    const controller = new AbortController();
    const { launches } = await countWork(device, async () => {
      const result = read(LONG_JOB, { device, signal: controller.signal });
      // Only an event loop that turns gets here before the job has ended.
      for (let turn = 0; turn < 5; turn++) await setImmediate();
      controller.abort();
      await assert.rejects(result, { name: 'AbortError' });
    });
    assert.ok(launches > 0 && launches < 600, `${launches} launches`);
    assert.equal(device.memory().used, 0);
    await assertWorks(device);
  });

  it('bounds its memory and its caches over thousands of frames of changing sizes', () =>
    withTraits(device, {}, async (own) => {
      const largest = 400 * 50;
      let most = 0;
      const frames = sampledRuns(device, 10_000, 2000);
      for (let frame = 0; frame < frames; frame++) {
        const size = { width: 16 + ((frame * 7) % 383), height: 1 + ((frame * 13) % 49), dtype: 'u8' };
        (await keep(flip(full(frame % 200, size), 'x'), { device: own })).dispose();
        most = Math.max(most, own.memory().pooled);
      }
      const { programs, plans } = cacheOf(own);
      assert.ok(
        most < 80 * largest && programs.size < 4 && plans.length <= 256,
        `${most} ${programs.size} ${plans.length}`,
      );
    }));

  it('settles two first evaluations at once, frees a forgotten image, and lets Node exit', async () => {
    const { stdout } = await runScript(
      device.kind,
      `import { setTimeout } from 'node:timers/promises';
      import { full, keep, read } from 'foveal';
      const image = full(7, { width: 1, height: 1 });
      const results = await Promise.all([read(image), read(image)]);
      const device = await keep(image).then((kept) => kept.device);
      while (device.memory().used > 0) await setTimeout(5, gc());
      console.log(device.kind, results[0].data[0], results[1].data[0], (await read(image)).data[0]);
      gc();`,
    );
    assert.equal(stdout, `${device.kind} 7 7 7\n`);
  });

  if (device.kind === 'cuda') {
    it('assembles kernels with a driver that has no libraries', () =>
      withTraits(device, {}, (old) => {
        old.backend.context.driver.loadLibrary = undefined;
        return assertWorks(old);
      }));
  }

  if (device.kind !== 'wasm') return;

  it('forgets old kernels, and compiles them again when they are wanted', async () => {
    const numbered = { name: 'numbered', reads: 'same', compute: ({ variant }) => ir.constant(variant, 'u32') };
    for (const variant of [...Array(700).keys(), 0]) {
      assert.equal((await read(pixelImage(numbered, { shape: WORD, variant }), { device })).data[0], variant);
    }
    assert.ok(cacheOf(device).programs.size <= 513);
  });

  it('gives the same map on any number of workers', async () => {
    const pair = [1, 2].map((seed) => imageOf(randomPixels({ width: 300, height: 70 }, seed, [0, 5])));
    const map = stereoMatch(...pair, { speckleSize: 0, uniqueness: 1, leftRightTolerance: Infinity });
    const expected = await read(map, { device });
    for (const threads of [1, 3, 7]) {
      const own = await openTestDevice('wasm', { threads });
      assertPixels(await read(map, { device: own }), expected);
      await own.close();
    }
  });

  it('lets the event loop turn in a loop of small evaluations that never waits for anything else', async () => {
    let turns = 0;
    const counting = (async () => {
      for (; turns < 3; turns++) await setImmediate();
    })();
    const image = await keep(imageOf(randomPixels({ width: 512, height: 64 })), { device });
    for (let calls = 0; turns < 3; calls++) {
      assert.ok(calls < 200_000, 'the event loop never had a turn');
      await read(flip(image, 'x'), { device });
    }
    image.dispose();
    await counting;
  });

  it('mixes short and long launches, whichever threads take them', async () => {
    const random = randomSource(5);
    const tall = randomPixels({ width: 48, height: 4000 });
    for (const threads of [1, 2, 5]) {
      const own = await openTestDevice('wasm', { threads });
      const images = await keep([PIXELS, tall].map(imageOf), { device: own });
      const expected = [PIXELS, tall].map(mirrored);
      for (let round = 0; round < 60; round++) {
        const which = Math.floor(2 * random());
        const flipped = await keep(flip(images[which], 'x'), { device: own });
        if (random() < 0.3) (await keep(launching(churn, Math.ceil(100 * random())), { device: own })).dispose();
        if (random() < 0.3) await setTimeout(1);
        assertPixels(await read(flipped), expected[which]);
        flipped.dispose();
      }
      await own.close();
    }
  });
});
