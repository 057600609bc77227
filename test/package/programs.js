// The packed library under other runtimes and build tools. It needs the npm registry and a build: npm run test:package.
// Deno is found on PATH, and OLDEST_NODE names a Node of the oldest version that the package allows.

import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { on } from 'node:events';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describe, it } from 'node:test';
import { promisify } from 'node:util';
import { stringifyCalibration } from 'foveal';
import { loadCalibration } from 'foveal/node';
import { preview } from 'vite';
import { launchBrowser, NEEDS_BROWSER, onPath, openPage } from '../support/browser.js';
import { ffmpeg } from '../support/films.js';
import { ENVIRONMENT, newFolder, ROOT, run } from '../support/install.js';

const NO_REPORTING = {
  NEXT_TELEMETRY_DISABLED: '1',
  DENO_NO_UPDATE_CHECK: '1',
  DO_NOT_TRACK: '1',
  BUN_ENABLE_CRASH_REPORTING: '0',
};

const project = newFolder();
const inProject = (path) => join(project, path);
const options = (variables) => ({
  cwd: project,
  env: { ...ENVIRONMENT, ...NO_REPORTING, FOVEAL_DEVICE: 'wasm', ...variables },
});
const execute = ([command, ...args], variables) => promisify(execFile)(command, args, options(variables));
const resultOf = async (...line) => JSON.parse((await execute(...line)).stdout);

const QUIETLY = ['--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund'];
cpSync(join(ROOT, 'test/package/programs'), project, { recursive: true });
const tarball = await run(ROOT, 'npm', 'pack', '--silent', '--ignore-scripts', '--pack-destination', project);
await run(project, 'npm', 'install', ...QUIETLY, inProject(tarball.trim()));
await run(project, 'npm', 'rebuild', 'bun');

mkdirSync(inProject('data'));
for (const name of ['left.png', 'right.png']) cpSync(join(ROOT, 'samples', name), inProject(`data/${name}`));
const calibration = await loadCalibration(join(ROOT, 'samples/calib.txt'));
writeFileSync(inProject('data/rig.yml'), stringifyCalibration(calibration, { format: 'opencv' }));
ffmpeg('-f lavfi -i testsrc=s=32x24:r=10:d=0.3 -c:v ffv1', inProject('data/film.mkv'));

/** Every other way of running the job must give the very same depth. */
const expected = await resultOf([process.execPath, 'imports.mjs']);

it('finds the depth of the fuel tank, with every package loaded', () => {
  const { depth, ...rest } = expected;
  assert.ok(Math.abs(depth - 2.275) < 0.03, `${depth} m`);
  assert.deepEqual(rest, { device: 'wasm', frames: 3, unloaded: [] });
});

const deno = onPath('deno');
const RUNTIMES = {
  Node: [process.execPath],
  'the oldest Node': [process.env.OLDEST_NODE],
  Deno: [deno, 'run', '--allow-all'],
  Bun: [inProject('node_modules/.bin/bun'), '--no-install'],
};

for (const [name, runtime] of Object.entries(RUNTIMES)) {
  describe(name, { skip: !runtime[0] && !process.env.CI && `${name} was not found` }, () => {
    it('runs the job', async () => {
      const program = name.endsWith('Node') ? 'requires.cjs' : 'imports.mjs';
      assert.deepEqual(await resultOf([...runtime, program]), expected);
    });

    it('holds one copy of the library', async () => {
      assert.equal((await execute([...runtime, 'mixes.mjs'])).stdout, 'one copy\n');
    });

    if (name !== 'Deno') return;

    it('runs it on its own WebGPU', async () => {
      const variables = { FOVEAL_DEVICE: 'webgpu' };
      const { device, depth } = await resultOf(
        [deno, 'run', '--allow-all', '--deny-ffi=node_modules/webgpu', 'imports.mjs'],
        variables,
      );
      assert.equal(device, 'webgpu');
      assert.ok(Math.abs(depth - expected.depth) < 1e-5, `${depth} m`);
    });
  });
}

it('runs the job in Jest, which cannot load Dawn without a flag', async () => {
  const EXPECTED = JSON.stringify({ ...expected, unloaded: ['webgpu'] });
  const { stderr } = await execute([inProject('node_modules/.bin/jest'), '--no-watchman'], { EXPECTED });
  assert.match(stderr, /Tests: +1 passed, 1 total/);
});

async function assertShowsSum(url) {
  const browser = await launchBrowser();
  try {
    const { page, problems } = await openPage(browser, url);
    assert.match(await page.locator('output:not(:empty)').textContent(), /^11,12,255 on WebAssembly/);
    assert.deepEqual(problems, []);
  } finally {
    await browser.close();
  }
}

describe('webpack, without a warning', () => {
  async function bundle(entry, target) {
    const webpack = promisify(createRequire(inProject('package.json'))('webpack'));
    const path = inProject(target);
    const { compilation } = await webpack({ mode: 'production', context: project, entry, target, output: { path } });
    assert.deepEqual([...compilation.errors, ...compilation.warnings].map(String), []);
    return path;
  }

  it('builds for Node', async () => {
    const folder = await bundle('./bundled.mjs', 'node');
    assert.deepEqual(await resultOf([process.execPath, join(folder, 'main.js')]), expected);
  });

  it('builds for the web', NEEDS_BROWSER, async (test) => {
    const outDir = await bundle('./web.mjs', 'web');
    const page = '<link rel="icon" href="data:,"><output></output><script src="main.js"></script>';
    writeFileSync(join(outDir, 'index.html'), page);
    const server = await preview({ root: project, configFile: false, logLevel: 'error', build: { outDir } });
    test.after(() => server.close());
    await assertShowsSum(server.resolvedUrls.local[0]);
  });
});

it('builds a Next.js page and route without a warning, and serves them', NEEDS_BROWSER, async (test) => {
  const next = inProject('node_modules/.bin/next');
  const { stdout, stderr } = await execute([next, 'build']);
  assert.doesNotMatch(stdout + stderr, /warning/i);

  const server = spawn(next, ['start', '--hostname', '127.0.0.1', '--port', '0'], options());
  test.after(() => server.kill());
  let printed = '';
  for await (const [text] of on(server.stdout, 'data', { close: ['end'] })) {
    printed += text;
    if (printed.includes('Ready')) break;
  }
  const [url] = printed.match(/http:\/\/127\.0\.0\.1:\d+/);
  assert.deepEqual(await (await fetch(`${url}/depth`)).json(), expected);
  await assertShowsSum(url);
});
