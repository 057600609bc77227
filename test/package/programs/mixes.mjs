// An image, a device and an error from one way of loading the package, used through the other.

import assert from 'node:assert/strict';
import * as imported from 'foveal';
import * as importedFiles from 'foveal/node';
import required from './required.cjs';

for (const [name, entry] of Object.entries({ foveal: imported, files: importedFiles })) {
  assert.deepEqual({ ...entry }, { ...required[name] });
}
const kept = await imported.keep(await required.files.load('data/left.png'));
assert.equal((await required.foveal.keep(required.foveal.full(1, kept))).device, kept.device);
await assert.rejects(importedFiles.load('data/missing.png'), required.foveal.FovealError);
console.log('one copy');
