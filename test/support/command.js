// Runs the `foveal` command, as a child process or in this one.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { mock } from 'node:test';
import { fileURLToPath } from 'node:url';

export const BIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** On WebAssembly unless the arguments or `env` say otherwise. `onStart` gets the child process. */
export async function foveal(args, { cwd, env, onStart } = {}) {
  // So short a run ends before optimising its JavaScript pays, unless it solves for a camera.
  const flags = args[0] === 'calibrate' ? [] : ['--no-opt'];
  const child = spawn(process.execPath, [...flags, BIN, ...args], {
    cwd,
    env: { ...process.env, FOVEAL_DEVICE: 'wasm', ...env },
  });
  onStart?.(child);
  const [stdout, stderr, [status, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  return { status, signal, stdout, stderr, records: () => recordsIn(stdout) };
}

/**
 * The same without a new process, so that runs share their compiled kernels. It takes over the working folder and the
 * console, so only one may run at a time.
 */
export async function fovealHere(args, { cwd = '.' } = {}) {
  const { runProgram } = await import('../../dist/modules/cli/program.js');
  const printed = { log: '', error: '' };
  const [folder, { env }] = [process.cwd(), process];
  const mocks = Object.keys(printed).map((name) =>
    mock.method(console, name, (line) => (printed[name] += `${line}\n`)),
  );
  process.chdir(cwd);
  process.env = { ...env, FOVEAL_DEVICE: 'wasm' };
  await runProgram(args);
  const status = process.exitCode ?? 0;
  process.chdir(folder);
  Object.assign(process, { env, exitCode: undefined });
  for (const { mock } of mocks) mock.restore();
  return { status, stdout: printed.log, stderr: printed.error, records: () => recordsIn(printed.log) };
}

function recordsIn(stdout) {
  return stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** Exit status 2, and one line on stderr, after whatever progress a slow run has shown. */
export function assertRefused({ status, stderr }, message) {
  assert.match(stderr, /^(\d+(\/\d+ frames| done)[^\n]*\n)*foveal: [^\n]+\n$/);
  assert.match(stderr, message);
  assert.equal(status, 2);
}
