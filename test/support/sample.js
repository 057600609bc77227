// A software adapter takes up to seconds to compile a kernel, so it gets a sample of the cases. Every other device
// runs them all. Each test file that left cases out says how many.

import { relative } from 'node:path';

let leftOut = 0;

process.on('exit', () => {
  if (leftOut > 0) console.log(`${relative('.', process.argv[1])}: the software adapter left out ${leftOut} cases`);
});

/** All of the cases, or on a software adapter a sample: one in every so many, or else a list of its own. */
export function sampled({ backend }, cases, sample = 5) {
  if (!backend.isSoftware) return cases;
  const taken = Array.isArray(sample) ? sample : cases.filter((_, at) => at % sample === 0);
  leftOut += cases.length - taken.length;
  return taken;
}

/** How many random cases a property gets. */
export function sampledRuns({ backend }, runs, sample) {
  if (!backend.isSoftware) return runs;
  leftOut += runs - sample;
  return sample;
}

/** Options for a test that a software adapter skips. */
export function beyondSample(device) {
  return { skip: sampledRuns(device, 1, 0) === 0 && 'a software adapter is too slow' };
}
