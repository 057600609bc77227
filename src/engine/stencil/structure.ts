// All that a stencil's kernel is built from, and the planes that follow from it.

import { internalError } from '../../image/errors.js';
import type { Area, BorderRule } from '../graph/pixel-function.js';
import type { Expression } from '../plan/expression.js';
import type { Machine } from '../plan/machine.js';
import type { ParameterSet, Seen } from '../plan/parameter.js';
import type { Reader } from '../plan/reader.js';
import { filteredThen, neighbourhoodPlane, sourcePlane } from './ends.js';
import { type PlacedPlane, placePlanes } from './layout.js';
import type { AnyStencil } from './stencil.js';

/** What builds the planes. Neighbourhoods of pixel functions have no passes. */
export type PlaneBuilder = Pick<AnyStencil, 'name' | 'parameters' | 'build'>;

export interface TiledSource {
  readonly expression: Expression;
  readonly rule: BorderRule;
  /** What `last` reads of it, where there are no passes. */
  readonly area?: Area;
}

/** A filter has one source and one or two passes. Otherwise `last` reads the sources itself. */
export interface Structure {
  readonly sources: readonly TiledSource[];
  readonly passes: readonly unknown[];
  /** Computes what is stored. Without it, that is the last pass's result. */
  readonly last?: Expression;
  readonly machine: Machine;
}

/** What planes ask of the kernel that they are in. */
export interface PlaneParameters {
  readonly passes: readonly Seen<ParameterSet>[];
  readonly last: Reader | undefined;
}

/** How many elements of a plane's row make a pixel. Neighbourhoods hold each channel in a layer of its own. */
export function channelsOf({ sources, passes }: Structure): number {
  return passes.length > 0 ? sources[0].expression.result.channels : 1;
}

/** Several rows give a GPU thread several loads to wait for at once. A small tile needs all its threads instead. */
function sourceRows({ computations }: Expression, { passes, machine }: Structure): number {
  if (machine.schedule === 'cpu' || passes.length === 0) return 1;
  return computations.length > 0 ? 2 : 4;
}

export function planesOf(stencil: PlaneBuilder, structure: Structure, seen?: PlaneParameters): PlacedPlane[] {
  const { sources, passes, last, machine } = structure;
  const channels = channelsOf(structure);
  const inKernel = (): PlaneParameters => {
    if (!seen) throw internalError(`${stencil.name} asks for its parameters outside a kernel`);
    return seen;
  };
  const openLast = (): Reader => inKernel().last as Reader;
  const loaded = sources.map(({ expression }, at) =>
    sourcePlane(at, expression, expression.result.channels / channels, sourceRows(expression, structure), machine),
  );
  if (last && passes.length === 0) {
    const areas = sources.map(({ area }) => area as Area);
    return placePlanes(neighbourhoodPlane(loaded, areas, last, machine, openLast), channels);
  }
  let [plane] = loaded;
  for (const [at, pass] of passes.entries()) plane = stencil.build(plane, pass, machine, () => inKernel().passes[at]);
  return placePlanes(last ? filteredThen(plane, channels, last, openLast) : plane, channels);
}
