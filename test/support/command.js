// Runs the `foveal` command as a child process.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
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
  const records = () =>
    stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  return { status, signal, stdout, stderr, records };
}

/** Exit status 2, and one line on stderr, after whatever progress a slow run has shown. */
export function assertRefused({ status, stderr }, message) {
  assert.match(stderr, /^(\d+(\/\d+ frames| done)[^\n]*\n)*foveal: [^\n]+\n$/);
  assert.match(stderr, message);
  assert.equal(status, 2);
}
