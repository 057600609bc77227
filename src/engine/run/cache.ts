// Each device's compiled kernels and ready plans, both bounded. The kernel least recently planned with goes first, and
// the oldest plan: planning again is cheap, and reordering on every hit is not.

import type { Backend, Program } from '../../devices/backend.js';
import type { OpenDevice } from '../../devices/device.js';
import { areSameLists } from '../graph/keys.js';
import type { Graph } from '../graph/walk.js';
import type { LaunchStep } from '../plan/launches.js';
import { linkPlan, type Plan, requireFit } from '../plan/link.js';
import { draftPlan } from '../plan/planner.js';

const MAX_PROGRAMS = 512;
const MAX_PLANS = 256;

/** Of all the plans' graphs. */
const MAX_NODES = 2 ** 16;

interface KnownPlan {
  readonly structure: Graph['structure'];
  readonly packed: boolean;
  readonly nodeCount: number;
  readonly plan: Plan;
}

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
  /** Oldest first. Comparing a graph with each is quicker than making a key of it. */
  readonly plans: KnownPlan[] = [];
  private readonly backend: Backend;
  private nodeCount = 0;

  constructor(backend: Backend) {
    this.backend = backend;
  }

  /** A promise only if the plan is new. */
  planFor(graph: Graph, packed: boolean): Plan | Promise<Plan> {
    const { plans } = this;
    for (let at = plans.length - 1; at >= 0; at--) {
      if (plans[at].packed === packed && areSameLists(plans[at].structure, graph.structure)) return plans[at].plan;
    }
    return this.makePlan(graph, packed);
  }

  private async makePlan(graph: Graph, packed: boolean): Promise<Plan> {
    const { traits } = this.backend;
    const draft = draftPlan(graph, traits, packed);
    requireFit(draft, traits);
    await this.compileMissing(draft.steps.filter((step) => step.kind === 'launch'));
    const plan = linkPlan(draft, (step) => this.programs.get(step.key) as Program);
    this.remember({ structure: graph.structure, packed, nodeCount: graph.nodes.length, plan });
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
    this.plans.length = 0;
    this.nodeCount = 0;
    for (const [key, program] of [...this.programs].slice(0, -MAX_PROGRAMS / 2)) {
      this.programs.delete(key);
      this.backend.discard(program);
    }
  }

  private remember(known: KnownPlan): void {
    const { plans } = this;
    plans.push(known);
    this.nodeCount += known.nodeCount;
    while (plans.length > 1 && (plans.length > MAX_PLANS || this.nodeCount > MAX_NODES)) {
      this.nodeCount -= (plans.shift() as KnownPlan).nodeCount;
    }
  }
}
