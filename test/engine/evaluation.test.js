// Images and evaluation: fromPixels, read, keep, and the choice of device.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import { add, flip, fromPixels, full, keep, listDevices, max, min, openDevice, read } from 'foveal';
import { countWork, devices, onEachDevice, openTestDevice, withTraits } from '../support/devices.js';
import {
  ARRAYS,
  assertPixels,
  DTYPES,
  elementAt,
  fovealError,
  imageOf,
  makePixels,
  randomPixels,
} from '../support/pixels.js';

const PIXELS = randomPixels({ width: 21, height: 5, channels: 3 });

const upsideDown = (pixels) =>
  makePixels(pixels, (x, y, ...rest) => elementAt(pixels, x, pixels.height - 1 - y, ...rest));

onEachDevice('evaluation', (device) => {
  it('returns what it was given, whatever the shape and the stride', async () => {
    const length = (max) => fc.integer({ min: 1, max });
    const shapes = fc.record({
      dtype: fc.constantFrom(...DTYPES),
      width: length(70),
      height: length(6),
      channels: length(5),
      batch: length(3),
    });
    const roundTrip = async (shape, padding, borrow) => {
      const { dtype, ...size } = shape;
      const row = shape.width * shape.channels;
      const strided = randomPixels({ dtype, width: row + padding + 1, height: shape.height * shape.batch });
      const image = fromPixels(strided.data.subarray(1), { ...size, rowStride: strided.width, borrow });
      const expected = makePixels(shape, (x, y, c, b) =>
        elementAt(strided, 1 + x * shape.channels + c, b * shape.height + y),
      );
      assertPixels(await read(image, { device }), expected);
    };
    await fc.assert(fc.asyncProperty(shapes, fc.nat(40), fc.boolean(), roundTrip), { seed: 1, numRuns: 60 });
  });

  it('moves an image that is larger than any staging buffer', async () => {
    const data = new Uint32Array(2101 * 2100).map((_, at) => at);
    const result = await read(fromPixels(data, { width: 2101, height: 2100 }), { device });
    assert.ok(Buffer.from(result.data.buffer).equals(Buffer.from(data.buffer)));
  });

  it('copies the array at the call, a Buffer too', async () => {
    const buffer = Buffer.from([1, 2, 3]);
    const first = fromPixels(buffer, { width: 3, height: 1 });
    const second = fromPixels(buffer.fill(9), { width: 3, height: 1 });
    const results = await read([first, second], { device });
    assert.deepEqual(
      results.map(({ data }) => [...data]),
      [
        [1, 2, 3],
        [9, 9, 9],
      ],
    );
  });

  it('does not let the shape of an image be changed', async () => {
    const image = fromPixels(new Uint8Array(4), { width: 2, height: 2 });
    const kept = await keep(image, { device });
    kept.dispose();
    for (const subject of [image, kept]) assert.throws(() => Object.assign(subject, { width: 1000 }), TypeError);
  });

  it('refuses a borrowed array, or `into`, whose buffer has been transferred', async () => {
    const [data, into] = [new Uint8Array(4), new Uint8Array(4)];
    const size = { width: 2, height: 2 };
    const reads = [
      read(fromPixels(data, { ...size, borrow: true }), { device }),
      read(fromPixels(data, size), { device, into }),
    ];
    structuredClone(null, { transfer: [data.buffer, into.buffer] });
    await Promise.all([
      assert.rejects(reads[0], fovealError('INVALID_ARGUMENT', /^read: a borrowed array .* detached/)),
      assert.rejects(reads[1], fovealError('INVALID_ARGUMENT', /^read: into .* detached/)),
    ]);
  });

  it('fills `into`, and nothing around it', async () => {
    const around = new Uint8Array(PIXELS.data.length + 2).fill(7);
    const into = around.subarray(1, -1);
    assert.equal((await read(imageOf(PIXELS), { device, into })).data, into);
    assert.deepEqual([...around], [7, ...PIXELS.data, 7]);
  });

  it('fills the same large arrays again and again, in any order', async () => {
    const size = { width: 512, height: 256, dtype: 'u32' };
    const arrays = Array.from({ length: 10 }, () => new Uint32Array(512 * 256 + 3).subarray(3));
    for (let value = 0; value < 50; value++) {
      const into = arrays[value % arrays.length];
      await read(full(value, size), { device, into });
      assert.ok(into.every((element) => element === value));
    }
  });

  it('sees each change to a borrowed array and to a number, when the same launches recur', async () => {
    const data = new Uint32Array(512 * 256);
    for (let frame = 0; frame < 12; frame++) {
      const image = fromPixels(data.fill(frame), { width: 512, height: 256, borrow: true });
      const raised = add(image, frame >> 3);
      const results = await read([min(raised), max(raised), flip(raised, 'y')], { device });
      for (const { data: values } of results) assert.equal(values[0], frame + (frame >> 3));
    }
  });

  it('runs shared work once', async () => {
    const source = await keep(imageOf(randomPixels({ width: 32, height: 4 })), { device });
    const flipped = flip(source, 'y');
    const { launches } = await countWork(device, () => read([flipped, flipped, source]));
    assert.equal(launches, 1);
    source.dispose();
  });

  it('holds memory only for what is kept', async () => {
    const kept = await keep([imageOf(PIXELS), flip(imageOf(PIXELS), 'y')], { device });
    assert.equal(kept[0].device, device);
    assertPixels(await read(kept[1]), upsideDown(PIXELS));
    assert.ok(device.memory().used >= 2 * PIXELS.data.length);
    kept[Symbol.dispose]();
    assert.equal(device.memory().used, 0);
  });

  it('lets started evaluations outlive a dispose, and refuses later ones', async () => {
    const kept = await keep(imageOf(PIXELS), { device });
    const again = await keep(kept);
    const started = read(flip(kept, 'y'));
    kept.dispose();
    kept.dispose();
    await assert.rejects(read(flip(kept, 'y')), fovealError('DISPOSED', /^read: /));
    assertPixels(await started, upsideDown(PIXELS));
    assertPixels(await read(again), PIXELS);
    again[Symbol.dispose]();
    assert.equal(device.memory().used, 0);
  });

  it('copies an image that is kept elsewhere', async () => {
    const other = await openTestDevice(devices.at(devices.indexOf(device) - 1).kind);
    const kept = await keep(imageOf(PIXELS), { device: other });
    assertPixels(await read(flip(kept, 'y'), { device }), upsideDown(PIXELS));
    assert.equal(device.memory().used, 0);
    await other.close();
  });

  it('lets started evaluations outlive a close, and refuses later ones', async () => {
    const own = await openTestDevice(device.kind);
    const kept = await keep(imageOf(PIXELS), { device: own });
    const started = read(flip(kept, 'y'));
    await Promise.all([own.close(), own.close()]);
    assertPixels(await started, upsideDown(PIXELS));
    for (const late of [
      () => read(kept),
      () => read(kept, { device }),
      () => keep(imageOf(PIXELS), { device: own }),
      () => own.finish(),
    ]) {
      await assert.rejects(late, fovealError('DISPOSED', /closed/));
    }
    kept.dispose();
    assert.deepEqual(own.memory(), { used: 0, pooled: 0 });
  });

  it("refuses an image over the device's limit", () =>
    withTraits(device, { maxBufferBytes: 4096 }, (small) =>
      assert.rejects(
        keep(full(1, { width: 64, height: 64 }), { device: small }),
        fovealError('LIMIT_EXCEEDED', /16384 bytes.*4096/),
      ),
    ));
});

describe('arguments', () => {
  const size = { width: 2, height: 2 };
  const image = fromPixels(new Uint8Array(4), size);

  it('takes the dtype from the array', () => {
    for (const [dtype, Kind] of [...Object.entries(ARRAYS), ['u8', Uint8ClampedArray]]) {
      assert.equal(fromPixels(new Kind(4), size).dtype, dtype);
    }
  });

  it('takes the size from pixels, or from an image', async () => {
    const pixels = await read(fromPixels(Uint8Array.of(1, 2, 3, 4), { width: 1, height: 2, channels: 2 }), {
      device: 'wasm',
    });
    assert.deepEqual(await read(fromPixels(pixels.data, pixels), { device: 'wasm' }), pixels);
    assert.deepEqual({ ...fromPixels(new Float32Array(4), image) }, { ...image, dtype: 'f32' });
  });

  for (const [call, code, message] of [
    [() => fromPixels(new Uint8Array(4), { ...size, dtype: 'f32' }), 'INVALID_ARGUMENT', /unknown option 'dtype'/],
    [() => fromPixels([1, 2, 3, 4], size), 'INVALID_ARGUMENT', /^fromPixels: data must be a typed array/],
    [
      () => fromPixels(new Uint8Array(12), size),
      'SHAPE_MISMATCH',
      /4 elements long for a 2×2 u8 image, but got a Uint8Array of 12/,
    ],
    [() => fromPixels(new Uint8Array(4), { ...size, rowStride: 3 }), 'SHAPE_MISMATCH', /at least 5/],
    [
      () => fromPixels(new Uint8Array(4), { ...size, width: 0 }),
      'INVALID_ARGUMENT',
      /width must be a whole number of at least 1, but got 0/,
    ],
    [() => fromPixels(new Uint8Array(4), { ...size, chanels: 1 }), 'INVALID_ARGUMENT', /unknown option 'chanels'/],
    [() => fromPixels(new Uint8Array(4), { width: 65536, height: 32768 }), 'LIMIT_EXCEEDED', /2147483647/],
    [() => read(Promise.resolve(image)), 'INVALID_ARGUMENT', /await missing/],
    [() => read(image, { into: new Float32Array(4) }), 'INVALID_ARGUMENT', /into must be .* 4 u8/],
    [() => read(image, { into: new Uint8Array(5) }), 'SHAPE_MISMATCH', /into/],
    [() => read(image, { device: 'metal' }), 'INVALID_ARGUMENT', /device must be .*, but got 'metal'/],
    [() => keep([image, 3]), 'INVALID_ARGUMENT', /^keep: images\[1\] must be an image/],
    [() => keep(new Array(2)), 'INVALID_ARGUMENT', /^keep: images\[0\] must be an image/],
    [() => read(new Array(2)), 'INVALID_ARGUMENT', /^read: images\[0\] must be an image/],
    [() => keep(image, { signal: true }), 'INVALID_ARGUMENT', /signal/],
    [() => openDevice('wasm', { threads: 0 }), 'INVALID_ARGUMENT', /threads/],
    [() => openDevice('cuda', { index: 999 }), 'DEVICE_UNAVAILABLE', /cuda is not available: ./],
  ]) {
    it(`refuses with ${message}`, () => assert.rejects(async () => call(), fovealError(code, message)));
  }

  it('lists every kind of device, with a reason for each missing one', async () => {
    const listings = await listDevices({ all: true });
    assert.deepEqual(
      listings.map(({ kind }) => kind),
      ['cuda', 'webgpu', 'wasm', 'opencl'],
    );
    for (const { kind, name, available, reason } of listings) {
      assert.ok(available ? name : reason);
      if (devices.some((device) => device.kind === kind)) assert.ok(available);
    }
  });
});
