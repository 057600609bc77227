// The third way to define an operation: a filter, as passes that each build planes on the one before.

import type { Shape } from '../../image/image.js';
import type { BorderRule } from '../graph/pixel-function.js';
import type { Deferred } from '../plan/deferred.js';
import type { StoredImage } from '../plan/layout.js';
import type { Machine } from '../plan/machine.js';
import type { NumberArgument } from '../plan/param.js';
import type { Given, ParameterSet, Seen } from '../plan/parameter.js';
import type { Launcher } from '../plan/steps.js';
import type { Plane } from './plane.js';

export interface StencilPlan<Numbers> extends Pick<Launcher, 'traits' | 'constant' | 'table'> {
  readonly shape: Shape;
  readonly numbers: Deferred<Numbers>;
}

export interface PlannedPass<Pass, P extends ParameterSet> {
  /** Plain data about structure. Each new one compiles a kernel. */
  readonly pass: Pass;
  /** Under the rule `fill`, what lies outside the pass's input. */
  readonly fill: NumberArgument;
  readonly arguments: Given<P>;
}

/** One pass; or one along y and then one along x. */
export interface Passes<Pass, P extends ParameterSet> {
  readonly rule: BorderRule;
  readonly passes: readonly PlannedPass<Pass, P>[];
}

/** Neither method may depend on anything but its parameters. */
export interface Stencil<Settings, Numbers, Pass, P extends ParameterSet> {
  readonly name: string;
  /** Of each pass. Those of all passes may bind two buffers between them. */
  readonly parameters: P;
  plan(plan: StencilPlan<Numbers>, settings: Settings): Passes<Pass, NoInfer<P>>;
  /** It also runs before there is a kernel, to lay planes out, so only a plane's own methods may ask for `parameters`. */
  build(source: Plane, pass: Pass, machine: Machine, parameters: () => Seen<P>): Plane;
}

export type AnyStencil = Stencil<unknown, unknown, unknown, ParameterSet>;

/** A filter with its passes planned. `shape` is that of its own result. */
export interface PlannedFilter extends Passes<unknown, ParameterSet> {
  readonly stencil: AnyStencil;
  readonly shape: Shape;
}

/** Filters a stored batch of narrow images in a way of its own, and says whether it could. */
export type NarrowFilter = (steps: Launcher, job: PlannedFilter, images: StoredImage, target: StoredImage) => boolean;

export function defineStencil<Settings, Numbers, Pass, P extends ParameterSet>(
  stencil: Stencil<Settings, Numbers, Pass, P>,
): Stencil<Settings, Numbers, Pass, P> {
  return stencil;
}
