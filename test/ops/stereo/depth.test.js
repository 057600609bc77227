import assert from 'node:assert/strict';
import { it } from 'node:test';
import { disparityToDepth, fromPixels, read, toPointCloud } from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { assertPixels, fovealError, imageOf, makePixels, randomPixels } from '../../support/pixels.js';

const row = (...values) => fromPixels(Float32Array.from(values), { width: values.length, height: 1 });

function assertClose(actual, expected) {
  const [a, b] = [actual, expected].map((values) =>
    makePixels({ dtype: 'f32', width: values.length }, (x) => values[x]),
  );
  assertPixels(a, b, { relative: 1e-6 });
}

onEachDevice('depth', (device) => {
  it('leaves an unknown disparity unknown, and makes no point of it', async () => {
    const camera = { focal: 500, baseline: 0.1 };
    assertClose((await read(disparityToDepth(row(10, NaN), camera), { device })).data, [5, NaN]);
    const cloud = await toPointCloud(row(10, NaN), camera, { device });
    assertClose(cloud.positions, [-0.005, 0, 5]);
    assert.deepEqual(Object.keys(cloud), ['positions']);
  });

  it('honours the offset, and has no depth at infinity or behind the camera', async () => {
    const camera = { focal: 100, cx: 0, cy: 0, baseline: 2, disparityOffset: 8 };
    const depth = await read(disparityToDepth(row(12, 0, -4, -8, -9, Infinity, -Infinity), camera), { device });
    assertClose(depth.data, [10, 25, 50, NaN, NaN, NaN, NaN]);
  });

  it('takes integers and batches', async () => {
    const disparity = randomPixels({ dtype: 'u16', width: 37, height: 5, batch: 2 }, 1, [1, 999]);
    const expected = { ...disparity, dtype: 'f32', data: Float32Array.from(disparity.data, (d) => 350 / (d + 0.5)) };
    const depth = disparityToDepth(imageOf(disparity), { focal: 700, baseline: 0.5, disparityOffset: 0.5 });
    assertPixels(await read(depth, { device }), expected, { relative: 1e-6 });
  });

  it('places and colours points', async () => {
    const size = { width: 2, height: 2 };
    const disparity = fromPixels(Float32Array.of(10, NaN, 5, 2), size);
    const camera = { focal: 10, cx: 0.5, cy: 0.25, baseline: 2 };
    const cloudOf = (data, channels) =>
      toPointCloud(disparity, camera, { device, color: fromPixels(data, { ...size, channels }) });
    const counting = (length) => Uint8Array.from({ length }, (_, at) => at);
    const { positions, colors } = await cloudOf(counting(12), 3);
    assertClose(positions, [-0.1, -0.05, 2, -0.2, 0.3, 4, 0.5, 0.75, 10]);
    assert.deepEqual(colors, Uint8Array.of(0, 1, 2, 6, 7, 8, 9, 10, 11));
    assert.deepEqual([...(await cloudOf(counting(16), 4)).colors], [0, 1, 2, 8, 9, 10, 12, 13, 14]);
    const grey = Uint16Array.of(65535, 1, 2570, 0);
    assert.deepEqual([...(await cloudOf(grey, 1)).colors], [255, 255, 255, 10, 10, 10, 0, 0, 0]);
  });

  it('gives an empty cloud where nothing is known', async () => {
    assert.equal((await toPointCloud(row(NaN, 0), { focal: 1, baseline: 1 }, { device })).positions.length, 0);
  });
});

it('depth refuses bad arguments', async () => {
  const camera = { focal: 1, baseline: 1 };
  const invalid = (message) => fovealError('INVALID_ARGUMENT', message);
  assert.throws(() => disparityToDepth(row(1), { focal: 1 }), invalid(/camera.baseline/));
  assert.throws(() => disparityToDepth(row(1), { ...camera, doffs: 1 }), invalid(/doffs/));
  assert.throws(() => disparityToDepth(row(1), { rectified: camera }), invalid(/rectify returns/));
  assert.throws(() => disparityToDepth(row(1), { ...camera, width: 2, height: 1 }), fovealError('SHAPE_MISMATCH'));
  const color = imageOf(randomPixels({ width: 2 }));
  await assert.rejects(toPointCloud(row(1), camera, { color }), fovealError('SHAPE_MISMATCH', /color/));
  await assert.rejects(toPointCloud(row(1), camera, { colour: color }), invalid(/colour/));
});
