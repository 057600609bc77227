import assert from 'node:assert/strict';
import * as foveal from 'foveal';
import { are, evaluation, floats, gray, imagesOf, size } from './common.js';

for (const { kind, name, available, reason } of await foveal.listDevices()) {
  are<string>(kind, name, available ? '' : (reason as string));
  are<boolean>(available);
}
// Exhaustive over the kinds, both when compiled and when run.
const NEEDS_NODE: Record<foveal.DeviceKind, boolean> = { cuda: true, webgpu: false, wasm: false };
const IS_GPU: Record<foveal.DeviceChoice, boolean> = { auto: false, cuda: true, webgpu: true, wasm: false };
const listings: foveal.DeviceListing[] = await foveal.listDevices();
for (const { kind } of listings) are<boolean>(NEEDS_NODE[kind], IS_GPU[kind]);
assert.equal(listings.map(({ kind }) => kind).join(), 'cuda,webgpu,wasm');
are<foveal.DeviceChoice>('auto', 'cuda', 'webgpu', 'wasm');
const device = await foveal.openDevice('wasm', { index: 0, threads: 1, gpuDevice: undefined });
are<foveal.DeviceOptions>({ gpuDevice: {} });
are<string>(device.kind, device.name);
are<boolean>(NEEDS_NODE[device.kind]);
are<number>(device.memory().used, device.memory().pooled);

const layout = { width: 2, height: 1, channels: 1, batch: 1, rowStride: 2, borrow: true };
imagesOf('u8', foveal.fromPixels(new Uint8ClampedArray(2), layout satisfies foveal.PixelLayout));
imagesOf('i16', foveal.fromPixels(new Int16Array(2), layout));
are<number>(gray.width, gray.height, gray.channels, gray.batch);

const kept = await foveal.keep(gray, { ...evaluation, device });
are<foveal.Device>(kept.device);
const pixels = await foveal.read(kept, { ...evaluation, device, into: new Uint8Array(size.width * size.height) });
are<Uint8Array>(pixels.data);
are<'u8'>(pixels.dtype);
are<number>(pixels.width, pixels.height, pixels.channels, pixels.batch);
const both = await foveal.keep([gray, floats], evaluation);
are<Float32Array>((await foveal.read(both, evaluation))[1].data);
for (const held of [kept, both]) {
  held.dispose();
  held[Symbol.dispose]();
}
await device.finish();
await device.close();

const canvasPixels = await foveal.toImageData(gray, evaluation);
are<Uint8ClampedArray<ArrayBuffer>>(canvasPixels.data);
are<number>(canvasPixels.width, canvasPixels.height);
are<'srgb'>(canvasPixels.colorSpace);
imagesOf('u8', foveal.fromImageData(canvasPixels));

// Node has no pictures, so these get as far as the argument that follows the options.
await assert.rejects(
  foveal.draw(gray, { ...size, getContext: () => null }, evaluation),
  /^FovealError: draw: (the )?canvas/,
);
const picture: Promise<foveal.KeptImage<'u8'>> = foveal.fromSource({}, evaluation);
await assert.rejects(picture, /^FovealError: fromSource: source/);

const failures: [foveal.ErrorCode, () => unknown][] = [
  ['INVALID_ARGUMENT', () => foveal.boxBlur(gray, { size: -1 })],
  ['SHAPE_MISMATCH', () => foveal.add(gray, foveal.transpose(gray))],
  ['LIMIT_EXCEEDED', () => foveal.full(0, { width: 2 ** 24, height: 2 ** 24 })],
  ['DEVICE_UNAVAILABLE', () => foveal.openDevice('cuda', { index: 999 })],
  ['DISPOSED', () => foveal.read(kept)],
  ['BAD_FILE', () => foveal.parseCalibration('{')],
];
for (const [code, fail] of failures) await assert.rejects(async () => fail(), { name: 'FovealError', code });
for (const code of ['OUT_OF_MEMORY', 'DEVICE_LOST', 'INTERNAL'] as const) {
  const error = new foveal.FovealError(code, 'message', { cause: 1 });
  assert.deepEqual([error instanceof Error, error.code, error.cause], [true, code, 1]);
}
