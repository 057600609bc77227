// Records the uploads and launches of a plan.

import type { Traits } from '../../devices/backend.js';
import { bytesOfArray } from '../../image/dtype.js';
import { ceilDivide } from '../../image/integers.js';
import { identityOf, keyOf } from '../graph/keys.js';
import type { Deferred } from './deferred.js';
import { forOwnItems, GPU_GROUP_SIZE, ITEM_COUNTS, itemsPerGroup } from './items.js';
import type { ItemKernel, Kernel } from './kernel.js';
import { type LaunchStep, piecesOfLaunch } from './launches.js';
import { PlanBuffer } from './layout.js';
import { type Bindings, type Exactly, type Given, group, type ParameterSet, type Seen } from './parameter.js';

export interface UploadStep {
  readonly kind: 'upload';
  readonly buffer: PlanBuffer;
  /** The index of the node whose pixels to upload. */
  readonly node: number;
}

export interface TableStep {
  readonly kind: 'table';
  readonly buffer: PlanBuffer;
  readonly contents: Uint8Array | Deferred<Uint8Array>;
}

export type Step = UploadStep | TableStep | LaunchStep;

/** What schedules, stencils and routines record their work with. */
export interface Launcher {
  readonly traits: Traits;
  /** Scratch memory with unspecified contents. */
  temporary(bytes: number): PlanBuffer;
  /** A read-only table, which stays on the device between evaluations. */
  constant(data: ArrayBufferView): PlanBuffer;
  /** The same for one that follows from the image's numbers, and is uploaded again when they change. */
  table(bytes: number, contents: Deferred<ArrayBufferView>): PlanBuffer;
  /** `cost` is about how many instructions a GPU thread takes. Give it where that grows with an argument. */
  launch<P extends ParameterSet, Variant, Arguments extends Given<P>>(
    kernel: Kernel<P, Variant>,
    variant: NoInfer<Variant>,
    groups: number,
    args: Exactly<Arguments, P>,
    cost?: number,
  ): void;
  /** Runs a kernel for each of `count` items, on any device. `cost` is about how many instructions an item takes. */
  forEach<P extends ParameterSet, Variant, Arguments extends Given<P>>(
    kernel: ItemKernel<P, Variant>,
    variant: NoInfer<Variant>,
    count: number,
    args: Exactly<Arguments, P>,
    cost?: number,
  ): void;
}

export function recordInto(steps: Step[], traits: Traits): Launcher {
  const addTable = (bytes: number, contents: TableStep['contents']): PlanBuffer => {
    const buffer = new PlanBuffer(bytes);
    steps.push({ kind: 'table', buffer, contents });
    return buffer;
  };

  const addLaunch = (whole: Omit<LaunchStep, 'load'>, cost: number): void => {
    for (const piece of piecesOfLaunch(whole, cost, traits)) steps.push(piece);
  };

  /** Gives the key of the kernel's code, and the way to open its parameters. */
  const bind = <P extends ParameterSet>(kernel: { parameters: P }, variant: unknown, args: Given<P>) => {
    const bindings: Bindings = new Map();
    const all = group(kernel.parameters);
    const form = all.bind('', args, bindings);
    const open = (): Seen<P> => all.open('', form);
    return { bindings, open, key: `${identityOf(kernel)} ${keyOf([variant, form])}` };
  };

  return {
    traits,
    temporary: (bytes) => new PlanBuffer(bytes),
    constant: (data) => addTable(data.byteLength, bytesOfArray(data)),
    table: (bytes, contents) => addTable(bytes, contents.map(bytesOfArray)),

    launch(kernel, variant, groups, args, cost = 16) {
      if (groups === 0) return;
      const { bindings, open, key } = bind(kernel, variant, args);
      const { name, groupSize: size = GPU_GROUP_SIZE } = kernel;
      const groupSize = typeof size === 'number' ? size : size(variant);
      const source = { name, groupSize, body: () => kernel.body(open(), variant) };
      addLaunch({ kind: 'launch', source, key, groups, bindings }, cost);
    },

    forEach(kernel, variant, count, args, cost = 16) {
      if (count === 0) return;
      const { bindings, open, key } = bind(kernel, variant, args);
      const perGroup = itemsPerGroup(traits, count, cost);
      const countsForm = ITEM_COUNTS.bind('items', { count, perGroup }, bindings);
      const body = (): void =>
        forOwnItems(traits.schedule, ITEM_COUNTS.open('items', countsForm), (index) =>
          kernel.item(index, open(), variant),
        );
      const source = { name: kernel.name, groupSize: GPU_GROUP_SIZE, body };
      addLaunch({ kind: 'launch', source, key, groups: ceilDivide(count, perGroup), bindings }, cost);
    },
  };
}
