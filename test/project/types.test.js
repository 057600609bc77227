// Compiles the files in types/, which assert what the public types are, against the built declarations.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

it('gives results the types that their data will have', () => {
  const command = [pathOf('../../node_modules/typescript/bin/tsc'), '--project', pathOf('../types')];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: 'utf8' });
  assert.equal(status, 0, stdout + stderr);
});
