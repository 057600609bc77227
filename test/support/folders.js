// Folders for tests to write in.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A new folder that is removed after the test. Returns a function that gives paths inside it. */
export function scratchFolder(test) {
  const folder = mkdtempSync(join(tmpdir(), 'foveal-test-'));
  test.after(() => rmSync(folder, { recursive: true, force: true }));
  return (...names) => join(folder, ...names);
}
