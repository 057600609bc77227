// Plans for a modest WebGPU adapter, without running them.

import { graphOf } from '../../dist/modules/engine/graph/walk.js';
import { requireFit } from '../../dist/modules/engine/plan/link.js';
import { draftPlan } from '../../dist/modules/engine/plan/planner.js';

/** WebGPU's default limits. */
const MODEST_GPU = {
  schedule: 'gpu',
  threads: 2 ** 18,
  maxBufferBytes: 2 ** 27,
  scratchBytes: 2 ** 29,
  maxBindings: 8,
  sharedBytes: 2 ** 14,
  residentSharedBytes: 2 ** 15,
  teamSize: 1,
  emulatesF64: true,
  groupsMayWait: false,
};

export function launchesOnModestGpu(image) {
  const draft = draftPlan(graphOf([image]), MODEST_GPU, false);
  requireFit(draft, MODEST_GPU);
  return draft.steps.filter(({ kind }) => kind === 'launch');
}
