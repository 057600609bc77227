// An operation with launches of its own.

import type { Shape } from '../../image/image.js';
import type { Deferred } from './deferred.js';
import type { FusedInput } from './expression.js';
import type { PlanBuffer, StoredImage } from './layout.js';
import type { Launcher } from './steps.js';

/** Records a routine's launches. It runs once for each structure and size, not once for each evaluation. */
export interface RoutinePlan<Numbers = unknown> extends Launcher {
  /** The shape of the first result, and of each input. */
  readonly shape: Shape;
  readonly inputShapes: readonly Shape[];
  /** Passes the image's numbers on to kernels, as `plan.numbers.get('level')`. */
  readonly numbers: Deferred<Numbers>;
  /** An input or a result, with rows padded to a multiple of 16 pixels. A narrower image costs a copy. */
  input(index: number): StoredImage;
  output(index?: number): StoredImage;
  /** The same as they are stored: rows of fewer than 16 pixels are packed. */
  inputAsStored(index: number): StoredImage;
  outputAsStored(index?: number): StoredImage;
  /** One of the routine's `fusedInputs`, for a `param.fused`. */
  fused(index: number): FusedInput;
  /** A scratch image with padded rows. */
  temporaryImage(shape: Shape): StoredImage;
  /** Sets every word of a buffer. */
  fill(buffer: PlanBuffer, word: number): void;
}

/** `plan` must depend on nothing but its parameters. New settings make a new plan, and new numbers do not. */
export interface Routine<Settings = undefined, Numbers = undefined> {
  readonly name: string;
  /** Inputs to compute inside the routine's kernels, not store. Those kernels may bind four other buffers. */
  readonly fusedInputs?: readonly number[];
  plan(plan: RoutinePlan<Numbers>, settings: Settings): void;
}
