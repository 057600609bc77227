// Saving on a stand-in for Windows' file systems.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { it } from 'node:test';
import timers from 'node:timers/promises';
import { fromPixels } from 'foveal';
import { save } from 'foveal/node';
import { scratchFolder } from '../support/folders.js';
import { fovealError } from '../support/pixels.js';

const saveDot = (path) => save(fromPixels(Uint8Array.of(65), { width: 1, height: 1 }), path, { device: 'wasm' });
const SAVED = 'P5\n1 1\n255\nA';
const failure = (code) => Promise.reject(Object.assign(new Error(code), { code }));

function replace(test, module, name, standIn) {
  const { mock } = test.mock.method(module, name, standIn);
  syncBuiltinESMExports();
  test.after(() => {
    mock.restore();
    syncBuiltinESMExports();
  });
  return mock;
}

it('waits for a file that is briefly locked', async (test) => {
  const at = scratchFolder(test);
  const { rename } = fs.promises;
  const codes = ['EPERM', 'EBUSY', 'EACCES'];
  replace(test, fs.promises, 'rename', (...paths) => (codes.length > 0 ? failure(codes.pop()) : rename(...paths)));
  await saveDot(at('a.pgm'));
  assert.equal(fs.readFileSync(at('a.pgm'), 'utf8'), SAVED);
});

it('gives up on a lasting lock after a few seconds, and on any other failure at once', async (test) => {
  const at = scratchFolder(test);
  fs.writeFileSync(at('a.pgm'), 'old');
  let [code, waited] = ['EIO', 0];
  replace(test, fs.promises, 'rename', () => failure(code));
  replace(test, timers, 'setTimeout', async (pause) => {
    waited += pause;
  });
  await assert.rejects(saveDot(at('a.pgm')), fovealError('BAD_FILE', /EIO/));
  assert.equal(waited, 0);
  code = 'EPERM';
  await assert.rejects(saveDot(at('a.pgm')), fovealError('BAD_FILE', /a.pgm': another program has it open/));
  assert.ok(waited > 2000 && waited < 3000);
  assert.deepEqual([fs.readdirSync(at()), fs.readFileSync(at('a.pgm'), 'utf8')], [['a.pgm'], 'old']);
});

it("writes on a RAM disk, where the system's realpath fails", async (test) => {
  const at = scratchFolder(test);
  const realpath = replace(test, fs.promises, 'realpath', () => failure('EISDIR'));
  await saveDot(at('a.pgm'));
  await saveDot(at('a.pgm'));
  assert.ok(realpath.callCount() > 0);
  assert.equal(fs.readFileSync(at('a.pgm'), 'utf8'), SAVED);
  await assert.rejects(saveDot(at('no', 'a.pgm')), fovealError('BAD_FILE', /folder '.*no' does not exist/));
});
