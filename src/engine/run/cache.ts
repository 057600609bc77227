// Each device's compiled kernels and ready plans, both bounded. The kernel least recently planned with goes first, and
// the oldest plan: planning again is cheap, and reordering on every hit is not.

import type { Backend, Program } from '../../devices/backend.js';
import type { OpenDevice } from '../../devices/device.js';
import type { Graph } from '../graph/walk.js';
import type { LaunchStep } from '../plan/launches.js';
import { linkPlan, type Plan, requireFit } from '../plan/link.js';
import { draftPlan } from '../plan/planner.js';

const MAX_PROGRAMS = 512;
const MAX_PLANS = 256;

/** Characters of all plans' keys, which grow with their graphs. */
const MAX_KEY_LENGTH = 2 ** 22;

const caches = new WeakMap<OpenDevice, PlanCache>();

export function cacheOf(device: OpenDevice): PlanCache {
  return caches.get(device) ?? (caches.set(device, new PlanCache(device.backend)).get(device) as PlanCache);
}

function touch<T>(entries: Map<string, T>, key: string): T | undefined {
  const entry = entries.get(key);
  if (entry && entries.delete(key)) entries.set(key, entry);
  return entry;
}

export class PlanCache {
  readonly programs = new Map<string, Program>();
  readonly plans = new Map<string, Plan>();
  private readonly backend: Backend;
  private keyLength = 0;

  constructor(backend: Backend) {
    this.backend = backend;
  }

  /** A promise only if the plan is new. */
  planFor(graph: Graph, packed: boolean): Plan | Promise<Plan> {
    const key = packed ? `${graph.key} packed` : graph.key;
    return this.plans.get(key) ?? this.makePlan(graph, packed, key);
  }

  private async makePlan(graph: Graph, packed: boolean, key: string): Promise<Plan> {
    const { traits } = this.backend;
    const draft = draftPlan(graph, traits, packed);
    requireFit(draft, traits);
    await this.compileMissing(draft.steps.filter((step) => step.kind === 'launch'));
    const plan = linkPlan(draft, (step) => this.programs.get(step.key) as Program);
    this.remember(key, plan);
    return plan;
  }

  private async compileMissing(launches: readonly LaunchStep[]): Promise<void> {
    if (this.programs.size > MAX_PROGRAMS) await this.forgetOldPrograms();
    const missing = new Map(launches.flatMap(({ key, source }) => (touch(this.programs, key) ? [] : [[key, source]])));
    const outcomes = await Promise.allSettled(
      [...missing].map(async ([key, source]) => this.programs.set(key, await this.backend.compile(source))),
    );
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }

  private async forgetOldPrograms(): Promise<void> {
    await this.backend.fence()();
    this.plans.clear();
    this.keyLength = 0;
    for (const [key, program] of [...this.programs].slice(0, -MAX_PROGRAMS / 2)) {
      this.programs.delete(key);
      this.backend.discard(program);
    }
  }

  private remember(key: string, plan: Plan): void {
    for (const oldest of this.plans.keys()) {
      if (this.plans.size < MAX_PLANS && this.keyLength + key.length <= MAX_KEY_LENGTH) break;
      this.plans.delete(oldest);
      this.keyLength -= oldest.length;
    }
    this.plans.set(key, plan);
    this.keyLength += key.length;
  }
}
