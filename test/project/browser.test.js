// The package in a real browser, through Vite with no configuration.

import assert from 'node:assert/strict';
import { cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { gzipSync } from 'node:zlib';
import { build, createServer, preview } from 'vite';
import { BROWSER, launchBrowser, NEEDS_BROWSER, openPage } from '../support/browser.js';
import { newFolder, ROOT } from '../support/install.js';
import { referenceMatch, scenePair } from '../support/stereo-reference.js';

const ISOLATION = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };

/** A copy and not a link, so that Vite treats foveal as it treats any dependency. */
const root = newFolder();
cpSync(join(ROOT, 'test/browser-app'), root, { recursive: true });
for (const part of ['package.json', 'dist'])
  cpSync(join(ROOT, part), join(root, 'node_modules/foveal', part), { recursive: true });
symlinkSync(join(ROOT, 'node_modules'), join(root, 'node_modules/foveal/node_modules'), 'junction');

const vite = { root, configFile: false, logLevel: 'error' };

async function bundleOf(name, from) {
  const input = join(root, `${name}.js`);
  const imports = `import { read } from 'foveal'; import { ${name} } from '${from}';`;
  writeFileSync(input, `${imports} read(${name}(...self.pair)).then(console.log);`);
  const { output } = await build({ ...vite, build: { write: false, rolldownOptions: { input } } });
  return { output, bytes: output.reduce((total, { code }) => total + gzipSync(code).length, 0) };
}

it('bundles one operation into under 80 KB gzipped, with no Node module, and the network into 600 KB more', async () => {
  const { output, bytes } = await bundleOf('stereoMatch', 'foveal');
  const added = (await bundleOf('neuralStereoMatch', 'foveal/neural')).bytes - bytes;
  assert.ok(added < 600_000, `${added} bytes more`);
  assert.ok(bytes < 80_000, `${bytes} bytes`);
  assert.deepEqual(
    output.flatMap(({ moduleIds }) => moduleIds).filter((id) => /node:|browser-external|sharp|koffi/.test(id)),
    [],
  );
});

let built;

async function serveBuilt(headers) {
  built ??= build(vite);
  await built;
  return preview({ ...vite, preview: { headers } });
}

/** With WebGPU and without. Each is slow to start, so suites share them. */
const browsers = new Map();
after(() => Promise.all([...browsers.values()].map(async (browser) => (await browser).close())));

function browserWith(webgpu) {
  if (!browsers.has(webgpu)) browsers.set(webgpu, launchBrowser({ webgpu }));
  return browsers.get(webgpu);
}

const SETTINGS = [
  {
    name: 'WebGPU, from the dev server',
    device: 'webgpu',
    expectedName: /./,
    serve: () => createServer(vite).then((server) => server.listen()),
  },
  { name: 'Wasm threads, built and isolated', device: 'wasm', expectedName: /, 3 threads$/, headers: ISOLATION },
  { name: 'one Wasm thread, built', device: 'wasm', expectedName: /, 1 thread$/, headers: {} },
];

for (const { name, device, expectedName, headers, serve = () => serveBuilt(headers) } of SETTINGS) {
  describe(`in ${BROWSER} on ${name}`, NEEDS_BROWSER, () => {
    let [server, browser, page, problems] = [];
    before(async () => {
      [server, browser] = await Promise.all([serve(), browserWith(device === 'webgpu')]);
      ({ page, problems } = await openPage(browser, server.resolvedUrls.local[0]));
      await page.waitForFunction(() => window.foveal);
    });
    after(async () => {
      await Promise.all([...browser.contexts().map((context) => context.close()), server.close()]);
      assert.deepEqual(problems, []);
    });

    it('matches a pair as the reference does', async () => {
      const size = { width: 45, height: 14 };
      const pair = scenePair(size, { far: 2, near: 6 });
      const options = { disparities: 16, speckleSize: 0 };
      const result = await page.evaluate(
        async ([kind, pair, size, options]) => {
          const device = await foveal.openDevice(kind === 'wasm' ? 'auto' : kind, { threads: 3 });
          const views = pair.map((data) => foveal.fromPixels(data, size));
          const { data } = await foveal.read(foveal.stereoMatch(...views, options), { device });
          await device.close();
          return { data, kind: device.kind, name: device.name };
        },
        [device, pair.map(({ data }) => data), size, options],
      );
      assert.equal(result.kind, device);
      assert.match(result.name, expectedName);
      assert.deepEqual([...result.data], [...referenceMatch(...pair, options).data]);
    });

    it('runs inside a worker', async () => {
      assert.deepEqual(await page.evaluate((kind) => inWorker(kind), device), [11, 12, 255]);
    });

    it('takes canvases, bitmaps and video frames, and draws them', async () => {
      const result = await page.evaluate(async (device) => {
        const original = new ImageData(21, 3);
        original.data.set(original.data.map((_, at) => (at % 4 === 3 ? 255 : at)));
        const canvas = Object.assign(document.createElement('canvas'), { width: 21, height: 3 });
        canvas.getContext('2d').putImageData(original, 0, 0);
        // Opening the device reads a first kernel's result.
        await foveal.read(foveal.full(0, { width: 1, height: 1 }), { device });
        const readbacks = device === 'webgpu' ? recordCalls(GPUBuffer, 'mapAsync') : [];
        const copies = [];
        for (const source of [canvas, await createImageBitmap(canvas), new VideoFrame(canvas, { timestamp: 0 })]) {
          const kept = await foveal.fromSource(source, { device });
          source.close?.();
          const target = new OffscreenCanvas(1, 1);
          await foveal.draw(foveal.flip(foveal.flip(kept, 'x'), 'x'), target);
          copies.push([...target.getContext('2d').getImageData(0, 0, target.width, target.height).data]);
          kept.dispose();
        }
        const refusal = await foveal.fromSource(document.createElement('video')).catch(({ code }) => code);
        return { original: [...original.data], copies, readbacks: readbacks.length, refusal };
      }, device);
      assert.deepEqual(result.copies, [result.original, result.original, result.original]);
      assert.equal(result.readbacks, 0);
      assert.equal(result.refusal, 'INVALID_ARGUMENT');
    });

    it('takes the whole picture of a video element, a stretched frame and a dense image', async () => {
      const colours = ['255 0 0', '0 255 0', '0 0 255', '255 255 0'];
      const results = await page.evaluate(
        async ([device, colours]) => {
          const canvas = Object.assign(document.createElement('canvas'), { width: 64, height: 48 });
          const context = canvas.getContext('2d');
          const video = Object.assign(document.createElement('video'), {
            muted: true,
            srcObject: canvas.captureStream(),
          });
          for (const [at, colour] of colours.entries()) {
            context.fillStyle = `rgb(${colour})`;
            context.fillRect(32 * (at % 2), 24 * (at >> 1), 32, 24);
          }
          const image = Object.assign(new Image(), { srcset: `${canvas.toDataURL()} 2x` });
          await Promise.all([image.decode(), video.play()]);
          const stretched = new VideoFrame(canvas, { timestamp: 0, displayWidth: 128, displayHeight: 48 });
          const results = [];
          for (const source of [video, stretched, image]) {
            const { data, width, height } = await foveal.read(await foveal.fromSource(source, { device }));
            const middles = [1, 3].flatMap((y) => [1, 3].map((x) => y * height * width + x * width));
            const nearest = (at) => [...data.subarray(at, at + 3)].map((level) => (level < 128 ? 0 : 255)).join(' ');
            results.push([width, height, middles.map(nearest)]);
          }
          stretched.close();
          return results;
        },
        [device, colours],
      );
      assert.deepEqual(results, [
        [64, 48, colours],
        [128, 48, colours],
        [32, 24, colours],
      ]);
    });

    it("keeps translucent pixels to within a canvas's rounding, and image elements as Wasm does", async () => {
      const { original, bitmap, elements } = await page.evaluate(async (device) => {
        const original = new ImageData(16, 16);
        original.data.set(original.data.map((_, at) => (at % 4 === 3 ? at >> 2 : (37 * at) % 256)));
        const take = async (source, device) => [
          ...(await foveal.read(await foveal.fromSource(source, { device }))).data,
        ];
        const canvas = Object.assign(document.createElement('canvas'), { width: 16, height: 16 });
        canvas.getContext('2d').putImageData(original, 0, 0);
        const image = Object.assign(new Image(), { src: canvas.toDataURL() });
        await image.decode();
        return {
          original: [...original.data],
          bitmap: await take(await createImageBitmap(original, { premultiplyAlpha: 'none' }), device),
          elements: [await take(image, device), await take(image, 'wasm')],
        };
      }, device);
      const isNear = (level, at) => Math.abs(level - original[at]) * (at % 4 === 3 ? 256 : original[at | 3]) <= 255;
      assert.ok(bitmap.every(isNear));
      if (device === 'webgpu' && BROWSER === 'chromium') assert.deepEqual(bitmap, original);
      assert.deepEqual(...elements);
    });

    if (headers === ISOLATION) {
      for (const feature of ['SharedArrayBuffer', 'Atomics.waitAsync']) {
        it(`runs on one thread without ${feature}`, async () => {
          const { page } = await openPage(browser, 'about:blank');
          await page.addInitScript(`delete globalThis.${feature}`);
          await page.goto(server.resolvedUrls.local[0]);
          const result = await page.evaluate(async () => {
            const device = await foveal.openDevice('wasm', { threads: 3 });
            const { data } = await foveal.read(foveal.add(foveal.full(2, { width: 999, height: 999 }), 3), { device });
            return [crossOriginIsolated, device.name, data.at(-1)];
          });
          assert.deepEqual(result, [true, 'WebAssembly SIMD, 1 thread', 5]);
        });
      }
    }

    if (device !== 'webgpu') return;

    it('prompts Firefox alone to look for finished work, and only while it waits', async () => {
      const [waiting, later] = await page.evaluate(async () => {
        const submissions = recordCalls(GPUQueue, 'submit');
        const countEmpty = () => submissions.splice(0).filter(([commands]) => commands.length === 0).length;
        await foveal.read(foveal.add(foveal.full(2, { width: 999, height: 999 }), 3), { device: 'webgpu' });
        const waiting = countEmpty();
        await new Promise((resolve) => setTimeout(resolve, 50));
        return [waiting, countEmpty()];
      });
      assert.deepEqual([waiting > 0, later], [BROWSER === 'firefox', 0]);
    });

    it("shares the application's GPUDevice, and leaves it alive", async () => {
      const result = await page.evaluate(async () => {
        const gpuDevice = await (await navigator.gpu.requestAdapter()).requestDevice();
        const device = await foveal.openDevice('auto', { gpuDevice });
        const { data } = await foveal.read(foveal.add(foveal.full(2, { width: 1, height: 1 }), 3), { device });
        await device.close();
        await gpuDevice.createBuffer({ size: 4, usage: GPUBufferUsage.MAP_READ }).mapAsync(GPUMapMode.READ);
        return [device.kind, data[0]];
      });
      assert.deepEqual(result, ['webgpu', 5]);
    });
  });
}
