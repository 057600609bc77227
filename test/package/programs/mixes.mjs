// Each entry is the same whether imported or required, and all share their images, devices and errors.

import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { FovealError, full, keep } from 'foveal';

const require = createRequire(import.meta.url);

for (const path of Object.keys(require('foveal/package.json').exports).filter((path) => !path.endsWith('.json'))) {
  const entry = path.replace('.', 'foveal');
  const imported = await import(entry);
  for (const [name, required] of Object.entries(require(entry))) assert.equal(imported[name], required, name);
}
const kept = await keep(await require('foveal/node').load('data/left.png'));
assert.equal((await require('foveal').keep(full(1, kept))).device, kept.device);
await assert.rejects(require('foveal/node').load('data/missing.png'), FovealError);
console.log('one copy');
