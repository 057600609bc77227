// Saves the PTX that CUDA would run for whatever a device evaluates, for ptxas to assemble where there is no GPU.

import { createHash } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cudaTraits } from '../../dist/modules/devices/cuda/traits.js';
import { draftPlan } from '../../dist/modules/engine/plan/planner.js';
import { cacheOf } from '../../dist/modules/engine/run/cache.js';
import { compilePtx } from '../../dist/modules/targets/ptx/index.js';

const H100 = cudaTraits({
  capability: 90,
  multiprocessors: 132,
  threadsPerMultiprocessor: 2048,
  sharedBytesPerMultiprocessor: 228 * 1024,
  freeBytes: 78 * 2 ** 30,
});

/** Keys hold within one process only. Between processes, a file's name says that its code has been saved. */
const savedKeys = new Set();

/** One kernel in so many is also saved for sm_75, whose code differs only in a few fallbacks. */
const OLDER_TARGET_SAMPLE = 4;

function saveKernel(source, folder) {
  const { code } = compilePtx(source, 90);
  const hash = createHash('sha1').update(code).digest();
  const stem = join(folder, hash.toString('hex'));
  if (existsSync(`${stem}.sm_90.ptx`)) return;
  writeFileSync(`${stem}.sm_90.ptx`, code);
  if (hash[0] % OLDER_TARGET_SAMPLE === 0) writeFileSync(`${stem}.sm_75.ptx`, compilePtx(source, 75).code);
}

/** Traits that a test changes on the device, such as less memory, change for CUDA too. */
export function savePtx(device, folder) {
  const original = { ...device.backend.traits };
  const save = (graph, packed) => {
    const changes = Object.entries(device.backend.traits).filter(([name, value]) => value !== original[name]);
    for (const { kind, key, source } of draftPlan(graph, { ...H100, ...Object.fromEntries(changes) }, packed).steps) {
      if (kind !== 'launch' || savedKeys.has(key)) continue;
      savedKeys.add(key);
      saveKernel(source, folder);
    }
  };
  const cache = cacheOf(device);
  const planFor = cache.planFor.bind(cache);
  cache.planFor = (graph, packed) => {
    const plan = planFor(graph, packed);
    const isNew = plan instanceof Promise;
    return isNew ? plan.then(() => save(graph, packed)).then(() => plan) : plan;
  };
}
