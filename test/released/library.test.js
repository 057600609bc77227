// What programs and files made for a released version rely on. Additions pass, and a break fails.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { full, parseCalibration, rectify } from 'foveal';
import { loadCalibration } from 'foveal/node';
import { scratchFolder } from '../support/folders.js';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

function runNode(args, cwd) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
  assert.equal(status, 0, stdout + stderr);
}

it('compiles and runs a program that uses the whole released API', (test) => {
  const path = scratchFolder(test);
  runNode([pathOf('../../node_modules/typescript/bin/tsc'), '--project', pathOf('program'), '--outDir', path()]);
  const imports = readdirSync(path()).map((file) => `await import('./${file}');`);
  writeFileSync(path('package.json'), '{ "type": "module" }');
  mkdirSync(path('node_modules'));
  symlinkSync(pathOf('../..'), path('node_modules', 'foveal'), 'junction');
  runNode(['--input-type=module', '--eval', imports.join('\n')], path());
});

/** The value without the fields that the model lacks. */
function trimmedTo(model, value) {
  if (model?.constructor !== Object) return value;
  return Object.fromEntries(Object.keys(model).map((key) => [key, trimmedTo(model[key], value?.[key])]));
}

for (const name of readdirSync(pathOf('calibrations'))) {
  it(`opens the stored calibration ${name} whole`, async () => {
    const path = pathOf(`calibrations/${name}`);
    const text = readFileSync(path, 'utf8');
    const stored = JSON.parse(text);
    for (const opened of [parseCalibration(text), await loadCalibration(path)]) {
      assert.deepEqual(trimmedTo(stored, opened), stored);
    }
    const { width, height } = stored.raw ?? stored.rectified;
    const view = full(0, { width, height });
    const { camera } = rectify(view, view, stored);
    const baseline = stored.rectified?.baseline ?? Math.hypot(...stored.raw.translation);
    assert.ok(Math.abs(camera.baseline - baseline) < 1e-9, `baseline ${camera.baseline}`);
  });
}
