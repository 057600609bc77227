// Collects an evaluation's launches. A series that keeps recurring, with the same buffers and numbers, is replayed as one
// graph, which costs the host one call and leaves shorter gaps between the kernels.

import { MAX_LAUNCH_BYTES, MAX_LAUNCHES_IN_FLIGHT } from '../backend.js';
import type { Context } from './context.js';
import { SUCCESS } from './driver.js';

/** A graph takes about as long to launch as two kernels, and as long to make as dozens. */
const GRAPH = { fewestLaunches: 3, sightings: 3, maxCount: 128 };

const RELAXED_CAPTURE = 2;

/** Places in a launch's record, in words. The kernel's one parameter follows them. */
const RECORD = { entry: 0, groups: 2, groupSize: 3, length: 4, parameter: 6 };

const MAX_RECORD_WORDS = RECORD.parameter + MAX_LAUNCH_BYTES / 4;

/** The log starts with the one-entry list of parameter addresses that the driver takes. */
const FIRST_RECORD = 2;

interface Series {
  sightings: number;
  graph?: { readonly handle: number; readonly words: Uint32Array };
}

export class Launches {
  private readonly context: Context;
  private readonly log = new Uint32Array(FIRST_RECORD + MAX_LAUNCHES_IN_FLIGHT * MAX_RECORD_WORDS);
  private readonly address: number;
  /** By a hash of their records. */
  private readonly known = new Map<number, Series>();
  private end = FIRST_RECORD;
  private count = 0;

  constructor(context: Context) {
    this.context = context;
    this.address = Number(context.driver.addressOf(this.log));
  }

  add(entry: number, groups: number, groupSize: number, buffers: readonly number[], numbers: Uint32Array): void {
    if (this.count === MAX_LAUNCHES_IN_FLIGHT) this.submit();
    const { log, end: start } = this;
    const parameter = start + RECORD.parameter;
    const used = RECORD.parameter + 2 * buffers.length + numbers.length;
    const length = used + (used % 2);
    log[start + length - 1] = 0;
    this.setAddress(start + RECORD.entry, entry);
    log[start + RECORD.groups] = groups;
    log[start + RECORD.groupSize] = groupSize;
    log[start + RECORD.length] = length;
    log[start + RECORD.length + 1] = 0;
    for (let at = 0; at < buffers.length; at++) this.setAddress(parameter + 2 * at, buffers[at]);
    log.set(numbers, parameter + 2 * buffers.length);
    this.end += length;
    this.count++;
  }

  /** Call before anything else joins the stream. */
  submit(): void {
    const { context, count, end } = this;
    if (count === 0) return;
    this.count = 0;
    this.end = FIRST_RECORD;
    const graph = count >= GRAPH.fewestLaunches && context.driver.hasGraphs ? this.graphOf(end) : undefined;
    if (graph === undefined) this.launchEach(end);
    else context.call('cuGraphLaunch', graph, context.stream);
  }

  /** The driver lets a graph in flight finish first. */
  forgetGraphs(): void {
    for (const { graph } of this.known.values()) if (graph) this.context.attempt('cuGraphExecDestroy', graph.handle);
    this.known.clear();
  }

  private setAddress(at: number, address: number): void {
    this.log[at] = address;
    this.log[at + 1] = address / 2 ** 32;
  }

  private launchEach(end: number): void {
    const { context, log, address } = this;
    for (let at = FIRST_RECORD; at < end; at += log[at + RECORD.length]) {
      this.setAddress(0, address + 4 * (at + RECORD.parameter));
      const entry = log[at + RECORD.entry] + 2 ** 32 * log[at + RECORD.entry + 1];
      context.launch(entry, log[at + RECORD.groups], log[at + RECORD.groupSize], address);
    }
  }

  private graphOf(end: number): number | undefined {
    const { log, known } = this;
    let hash = 0;
    for (let at = FIRST_RECORD; at < end; at++) hash = Math.imul(hash ^ log[at], 0x9e3779b1) ^ (hash >>> 15);
    const series = known.get(hash);
    if (!series) {
      if (known.size === GRAPH.maxCount) this.forgetGraphs();
      known.set(hash, { sightings: 1 });
      return undefined;
    }
    if (++series.sightings === GRAPH.sightings) series.graph = this.capture(end);
    if (series.graph?.words.length !== end) return undefined;
    const { handle, words } = series.graph;
    for (let at = FIRST_RECORD; at < end; at++) if (words[at] !== log[at]) return undefined;
    return handle;
  }

  /** Gives nothing where the driver cannot make the graph, as when memory is short. */
  private capture(end: number): Series['graph'] {
    const { context } = this;
    const [graph, ready] = [new BigUint64Array(1), new BigUint64Array(1)];
    context.call('cuStreamBeginCapture_v2', context.stream, RELAXED_CAPTURE);
    this.launchEach(end);
    if (context.attempt('cuStreamEndCapture', context.stream, graph) !== SUCCESS) return undefined;
    const code = context.attempt('cuGraphInstantiateWithFlags', ready, Number(graph[0]), 0);
    context.attempt('cuGraphDestroy', Number(graph[0]));
    return code === SUCCESS ? { handle: Number(ready[0]), words: this.log.slice(0, end) } : undefined;
  }
}
