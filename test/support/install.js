// Projects outside the checkout that depend on foveal.

import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const scratch = mkdtempSync(join(tmpdir(), 'foveal-'));
after(() => rmSync(scratch, { recursive: true, force: true }));

/** The variables of the npm that runs the tests would steer another back to the checkout. */
export const ENVIRONMENT = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_registry)/.test(name)),
);

export async function run(cwd, command, ...args) {
  return (await promisify(execFile)(command, args, { cwd, env: ENVIRONMENT })).stdout;
}

export function newFolder() {
  return mkdtempSync(join(scratch, 'project-'));
}

export async function projectWith(source, ...flags) {
  const folder = newFolder();
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  await run(folder, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', ...flags, source);
  return folder;
}
