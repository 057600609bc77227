// Kernels as routines and schedules write them: with declared parameters, against which every launch is checked.

import type { Value } from '../../kernel/value.js';
import type { ParameterSet, Seen } from './parameter.js';

/**
 * Code that a device compiles once for each variant. The body must depend on nothing but its parameters and the variant,
 * which is plain data about structure (tap counts, modes). Sizes and numbers are parameters.
 *
 * A GPU runs the body on every thread of every group. The CPU runs it once for each group, on any worker.
 */
export interface Kernel<P extends ParameterSet, Variant> {
  readonly name: string;
  readonly parameters: P;
  /** Threads in a GPU group; 256 unless given. A multiple of 32 if the kernel uses teams. */
  readonly groupSize?: number | ((variant: Variant) => number);
  readonly body: (parameters: Seen<P>, variant: Variant) => void;
}

/** A kernel over independent items, written once: a GPU thread takes one item, and a CPU worker a run of them. */
export interface ItemKernel<P extends ParameterSet, Variant> {
  readonly name: string;
  readonly parameters: P;
  readonly item: (index: Value, parameters: Seen<P>, variant: Variant) => void;
}

export function defineKernel<P extends ParameterSet, Variant = undefined>(
  kernel: Kernel<P, Variant>,
): Kernel<P, Variant> {
  return kernel;
}

export function defineItemKernel<P extends ParameterSet, Variant = undefined>(
  kernel: ItemKernel<P, Variant>,
): ItemKernel<P, Variant> {
  return kernel;
}
