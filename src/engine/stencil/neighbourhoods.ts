// Stores an expression whose pixel functions read neighbourhoods, from tiles of those inputs.

import { clampNumber } from '../../image/integers.js';
import type { FusedInput } from '../plan/expression.js';
import type { StoredImage } from '../plan/layout.js';
import type { Launcher } from '../plan/steps.js';
import { suitsElements } from '../schedules/elements.js';
import { MAX_UNROLLED_CHANNELS } from '../schedules/runs.js';
import { type BorderedInput, StencilLaunch } from './launch.js';
import { chooseTile } from './layout.js';
import type { PlaneBuilder } from './structure.js';

const NO_PASSES: PlaneBuilder = { name: 'neighbourhoods', parameters: {}, build: (source) => source };

/** A tile is shrunk in proportion to the cost beyond this, so that there are enough to share out, but only so far. */
const SHRINKING = { cost: 16, most: 8 };

/** Loading a tile's margins may cost about as much as computing it. */
const OVERLAP = { least: 3, costOfLoad: 8 };

/** Gives the way to store the expression, unless its margins or its code are too large for tiles. */
export function planNeighbourhoods(
  steps: Launcher,
  sources: readonly BorderedInput[],
  last: FusedInput,
): ((target: StoredImage) => void) | undefined {
  const { expression } = last;
  const images = [expression.result, ...sources.map(({ image }) => image.expression.result)];
  if (images.some(({ channels, padded }) => channels > MAX_UNROLLED_CHANNELS || !padded)) return undefined;
  if (suitsElements(expression, steps.traits)) return undefined;
  const launch = new StencilLaunch(steps, NO_PASSES, { sources, passes: [], last });
  const maxOverlap = Math.max(OVERLAP.least, expression.cost / OVERLAP.costOfLoad);
  const shrinking = clampNumber(expression.cost / SHRINKING.cost, 1, SHRINKING.most);
  const size = chooseTile(launch.planes, steps.traits, maxOverlap, { shrinking });
  return size && ((target) => launch.inTiles(target, size));
}
