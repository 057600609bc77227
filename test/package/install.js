// The package as others install it. This needs the npm registry, so it runs apart: npm run test:package.

import assert from 'node:assert/strict';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { pathToFileURL } from 'node:url';
import { newFolder, projectWith, ROOT, run } from '../support/install.js';

const [LEFT, RIGHT, TRUTH] = ['left', 'right', 'truth'].map((name) => join(ROOT, `samples/${name}.png`));

const PROGRAM = `
import { scoreDisparity, stereoMatch } from 'foveal';
import { load, loadDisparity } from 'foveal/node';
const [left, right, truth] = process.argv.slice(2);
const map = stereoMatch(await load(left), await load(right), { disparities: 64, fill: true });
console.log(JSON.stringify(await scoreDisparity(map, await loadDisparity(truth))));
`;

/** A repository of the working tree's sources, so that building it disturbs no other test. */
const source = newFolder();
for (const part of [
  'package.json',
  'package-lock.json',
  'tsconfig.json',
  'bundle.js',
  'README.md',
  'LICENSE',
  '.gitignore',
  'src',
  'bench',
  'training',
]) {
  cpSync(join(ROOT, part), join(source, part), { recursive: true });
}
await run(source, 'git', 'init', '--quiet');
await run(source, 'git', 'add', '.');
await run(
  source,
  'git',
  '-c',
  'user.name=test',
  '-c',
  'user.email=test@example.com',
  'commit',
  '--quiet',
  '--message',
  'sources',
);
await run(source, 'npm', 'ci', '--prefer-offline', '--no-audit', '--no-fund');
await run(source, 'npm', 'pack');
const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json')));
const tarball = join(source, `foveal-${version}.tgz`);

const foveal = (project, ...args) => run(project, 'npx', '--no-install', 'foveal', ...args, '--json').then(JSON.parse);

async function assertMainJob(project) {
  writeFileSync(join(project, 'main.js'), PROGRAM);
  const fromLibrary = JSON.parse(await run(project, process.execPath, 'main.js', LEFT, RIGHT, TRUTH));
  const { score } = await foveal(project, 'stereo', LEFT, RIGHT, '--disparities', '64', '--fill', '--truth', TRUTH);
  assert.deepEqual(score, fromLibrary);
  assert.ok(score.meanError < 1.5, `a mean error of ${score.meanError}`);
}

it('runs the main job when installed from git', async () => {
  await assertMainJob(await projectWith(`git+${pathToFileURL(source)}`));
});

it('runs it from a tarball with install scripts off, and then without koffi or webgpu', async () => {
  const project = await projectWith(tarball, '--ignore-scripts');
  await assertMainJob(project);
  const reasons = async () => (await foveal(project, 'devices')).devices.map(({ reason = '' }) => reason).join('\n');
  assert.doesNotMatch(await reasons(), /npm install/);

  for (const name of ['koffi', 'webgpu']) rmSync(join(project, 'node_modules', name), { recursive: true });
  await assertMainJob(project);
  assert.match(await reasons(), /npm install koffi\n.*npm install webgpu/);
});

it('satisfies publint and are-the-types-wrong', async () => {
  assert.match(await run(source, 'npx', '--no-install', 'publint', '--strict', tarball), /All good/);
  assert.match(await run(source, 'npx', '--no-install', 'attw', tarball), /No problems found/);
});
