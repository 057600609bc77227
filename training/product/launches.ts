// An image's CUDA launches as plain data, which the trainer replays on its own memory. Planning needs no GPU.

import { cudaTraits } from '../modules/devices/cuda/traits.js';
import type { ImageNode } from '../modules/engine/graph/node.js';
import { graphOf } from '../modules/engine/graph/walk.js';
import { linkPlan } from '../modules/engine/plan/link.js';
import { draftPlan } from '../modules/engine/plan/planner.js';
import type { Image } from '../modules/image/image.js';
import type { Compiled } from '../modules/kernel/signature.js';
import { compilePtx } from '../modules/targets/ptx/index.js';
import { entryName } from '../modules/targets/ptx/printer.js';

/** An H100's. They choose among schedules that give the same result, so they serve any card with the memory. */
const TRAITS = cudaTraits({
  capability: 90,
  multiprocessors: 132,
  threadsPerMultiprocessor: 2048,
  sharedBytesPerMultiprocessor: 228 * 1024,
  freeBytes: 16 * 2 ** 30,
});

const hex = ({ buffer, byteOffset, byteLength }: ArrayBufferView): string =>
  Buffer.from(buffer, byteOffset, byteLength).toString('hex');

export class Recorder {
  private readonly programs = new Map<string, Compiled<string>>();
  private readonly capability: number;

  constructor(capability: number) {
    this.capability = capability;
  }

  get kernels(): { entry: string; ptx: string }[] {
    return [...this.programs.values()].map(({ code, signature }) => ({ entry: entryName(signature), ptx: code }));
  }

  /** Buffers are known by their numbers. The inputs' widths must be multiples of 16, so that no row is padded. */
  record(result: Image, inputs: readonly Image[]) {
    const graph = graphOf([result as ImageNode]);
    const plan = linkPlan(draftPlan(graph, TRAITS, true), ({ key, source }) => {
      if (!this.programs.has(key)) this.programs.set(key, compilePtx(source, this.capability));
      return this.programs.get(key) as Compiled<string>;
    });
    plan.watch.update(graph.nodes);

    const programs: unknown[] = [...this.programs.values()];
    const [sizes, inputBuffers]: number[][] = [[], []];
    const [tables, launches]: object[][] = [[], []];
    for (const { action, buffers } of plan.steps) {
      for (const { slot, bytes } of buffers) sizes[slot] = bytes;
      const slots = buffers.map(({ slot }) => slot);
      if (action.kind === 'upload') inputBuffers[inputs.indexOf(graph.nodes[action.node])] = slots[0];
      else if (action.kind === 'table') tables.push({ buffer: slots[0], contents: hex(action.contents) });
      else {
        const { program, groups, numbers } = action;
        const threads = program.signature.groupSize;
        launches.push({ kernel: programs.indexOf(program), groups, threads, buffers: slots, numbers: hex(numbers) });
      }
    }
    return { sizes, inputs: inputBuffers, result: plan.results[0], tables, launches };
  }
}
