// Closing, the event loop, and arrays that a program takes away in mid-flight.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { add, crop, findBlobs, findTemplate, fromPixels, keep, read, threshold } from 'foveal';
import { onEachDevice, openTestDevice } from '../support/devices.js';
import { assertPixels, fovealError, imageOf, randomPixels } from '../support/pixels.js';
import { sampled } from '../support/sample.js';

const PIXELS = randomPixels({ width: 48, height: 30 });
const IMAGE = imageOf(PIXELS);

async function afterMicrotasks(count, act) {
  for (let at = 0; at < count; at++) await undefined;
  act();
}

const WAYS_TO_LOSE = {
  transferred: (buffer) => structuredClone(buffer, { transfer: [buffer] }),
  shrunk: (buffer) => buffer.resize(16),
};

const newBuffer = (way, bytes) => new ArrayBuffer(bytes, way === 'shrunk' ? { maxByteLength: bytes } : undefined);

onEachDevice('life cycle', (device) => {
  const calls = [
    ['findBlobs', (options) => findBlobs(threshold(IMAGE, 200), options)],
    ['findTemplate', (options) => findTemplate(IMAGE, crop(IMAGE, { x: 5, y: 5, width: 16, height: 16 }), options)],
  ];
  for (const [name, call] of sampled(device, calls, calls.slice(0, 1))) {
    it(`lets a started ${name} finish when it is closed, and refuses a later one`, async () => {
      const own = await openTestDevice(device.kind);
      const [started, closing] = [call({ device: own }), own.close()];
      await assert.rejects(call({ device: own }), fovealError('DISPOSED'));
      assert.deepEqual(await started, await call({ device }));
      await closing;
      assert.deepEqual(own.memory(), { used: 0, pooled: 0 });
    });
  }

  it('finishes a copy between devices that are both closed meanwhile', async () => {
    const [source, target] = [await openTestDevice(device.kind), await openTestDevice('wasm', { threads: 1 })];
    const kept = await keep([IMAGE, IMAGE], { device: source });
    const reads = [target, 'wasm'].map((other) => read([...kept], { device: other }));
    await Promise.all([source.close(), target.close()]);
    for (const pixels of (await Promise.all(reads)).flat()) assertPixels(pixels, PIXELS);
  });

  it('reads from a shared device that is closed meanwhile', async () => {
    const kept = await keep(IMAGE, { device: device.kind });
    const [pixels] = await Promise.all([read(kept, { device: device.kind }), kept.device.close()]);
    assertPixels(pixels, PIXELS);
  });

  it('lets timers fire in any loop of calls', async () => {
    const kept = await keep(IMAGE, { device });
    const loops = {
      uploads: async () => (await keep(IMAGE, { device })).dispose(),
      downloads: () => read(kept),
      kernels: async () => (await keep(add(kept, 1))).dispose(),
      'no work': async () => (await keep(kept)).dispose(),
      finish: () => device.finish(),
    };
    for (const [name, call] of Object.entries(loops)) {
      await call();
      const signal = AbortSignal.timeout(1);
      for (let count = 0; !signal.aborted; count++) {
        assert.ok(count < 100_000, `${name} starved a timer`);
        await call();
      }
    }
    kept.dispose();
  });

  for (const [way, lose] of Object.entries(WAYS_TO_LOSE)) {
    const size = { width: 64, height: 64 };
    const filled = (value) => fromPixels(new Uint8Array(4096).fill(value), size);

    it(`never gives other pixels for a borrowed array that is ${way}`, async () => {
      let refusals = 0;
      for (let delay = 0; delay < 12; delay++) {
        await read(add(filled(77), 1), { device });
        const mine = new Uint8Array(newBuffer(way, 4096)).fill(1);
        const pending = read(add(fromPixels(mine, { ...size, borrow: true }), 1), { device });
        const [outcome] = await Promise.allSettled([pending, afterMicrotasks(delay, () => lose(mine.buffer))]);
        if (outcome.value) assert.deepEqual(outcome.value.data, new Uint8Array(4096).fill(2));
        else await assert.rejects(pending, fovealError('INVALID_ARGUMENT', /borrowed array must stay/));
        if (!outcome.value) refusals++;
      }
      assert.ok(device.kind !== 'wasm' || refusals > 0);
    });

    it(`refuses an into that is ${way} at any moment, and works afterwards`, async (context) => {
      const { backend } = device;
      const download = backend.download.bind(backend);
      const moments = [(act) => act(), (act) => context.mock.method(backend, 'download', losing(act), { times: 1 })];
      const losing = (act) => (downloads) => Promise.all([download(downloads), act()]);
      for (const arrange of moments) {
        const into = new Uint8Array(newBuffer(way, 4096));
        const pending = read(filled(3), { device, into });
        arrange(() => lose(into.buffer));
        await assert.rejects(pending, fovealError('INVALID_ARGUMENT', /into must stay/));
        assertPixels(await read(IMAGE, { device }), PIXELS);
      }
    });
  }
});
