// Every TypeScript block in the manual that imports foveal is type-checked and run, in a folder with the samples.

import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, it } from 'node:test';
import { newFolder, ROOT, run } from '../support/install.js';

const pages = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const textOf = (page) => readFileSync(join(ROOT, page), 'utf8');

const examples = pages.flatMap((page) =>
  [...textOf(page).matchAll(/^```ts\n(import .*?)^```/gms)].map(([, code], at) => ({
    name: `${page.replace(/\W/g, '-')}-${at + 1}`,
    code,
  })),
);

describe('the manual', () => {
  const project = newFolder();
  mkdirSync(join(project, 'node_modules'));
  for (const [link, target] of [
    ['node_modules/foveal', '.'],
    ['node_modules/@types', 'node_modules/@types'],
    ['samples', 'samples'],
    ['test', 'test'],
  ]) {
    symlinkSync(join(ROOT, target), join(project, link), 'junction');
  }
  for (const { name, code } of examples) writeFileSync(join(project, `${name}.mts`), code);

  it('has examples that type-check without DOM types', async () => {
    assert.ok(examples.length > 10);
    const flags = ['--strict', '--module', 'nodenext', '--target', 'es2022', '--lib', 'es2022', '--types', 'node'];
    const files = examples.map(({ name }) => `${name}.mts`);
    await run(project, join(ROOT, 'node_modules/.bin/tsc'), ...flags, ...files).catch(({ stdout }) =>
      assert.fail(stdout),
    );
  });

  for (const { name } of examples) it(`runs ${name}`, () => run(project, process.execPath, `${name}.mjs`));

  it('links only to files that exist', () => {
    const links = pages.flatMap((page) =>
      [...textOf(page).matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, path]) => join(dirname(page), path)),
    );
    assert.deepEqual(
      links.filter((path) => !existsSync(join(ROOT, path))),
      [],
    );
  });
});
