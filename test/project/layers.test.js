// The check of the layers, on small packages that break each rule.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { it } from 'node:test';
import { scratchFolder } from '../support/folders.js';

const IMPORTS = { '#platform': { node: './dist/modules/devices/node.js' } };

function lint(test, sources) {
  const path = scratchFolder(test);
  writeFileSync(path('package.json'), JSON.stringify({ imports: IMPORTS }));
  for (const [file, text] of Object.entries(sources)) {
    mkdirSync(dirname(path('src', file)), { recursive: true });
    writeFileSync(path('src', file), text);
  }
  const options = { cwd: new URL('../..', import.meta.url), encoding: 'utf8' };
  const { status, stderr } = spawnSync('npm', ['run', '-s', 'lint:layers', '--', path()], options);
  return { status, faults: stderr.match(/^[^,\n]+/gm) ?? [] };
}

it('passes imports that point down', (test) => {
  const sources = {
    'ops/a/one.ts': `import '../../engine/index.js'; import '../b/two.js'; // import '../../cli/main.js';`,
    'engine/index.ts': `import '#platform'; import 'node:fs';`,
  };
  assert.deepEqual(lint(test, sources), { status: 0, faults: [] });
});

it('fails on each kind of forbidden import and circle', (test) => {
  const sources = {
    'camera/a.ts': `import type { B } from './b.js';`,
    'camera/b.ts': `export type { A } from './a.js';`,
    'formats/ply.ts': `const later = () => import('../ops/a/one.js');`,
    'kernel/value.ts': `import '#platform';`,
    'ops/a/one.ts': `import '../b/one.js'; export * from '../../engine/plan/steps.js';`,
    'ops/b/two.ts': `import '../a/deep/two.js';`,
    'stray/file.ts': '',
  };
  const faults = [
    'formats/ply.ts imports ops/a/one.ts',
    'kernel/value.ts imports devices/node.ts',
    'ops/a/one.ts imports engine/plan/steps.ts',
    'stray/file.ts is in no layer',
    'circle: camera/a.ts → camera/b.ts → camera/a.ts',
    'circle: ops/a/ → ops/b/ → ops/a/',
  ];
  assert.deepEqual(lint(test, sources), { status: 1, faults });
});
