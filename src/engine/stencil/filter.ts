// Plans a filter: both passes in one tile where its margins are small, and otherwise a pass or a plane at a time.

import { bytesOf } from '../../image/dtype.js';
import { isSameSize } from '../../image/image.js';
import type { Expression, FusedInput } from '../plan/expression.js';
import { asFused } from '../plan/fuse.js';
import { paddedImage, type StoredImage } from '../plan/layout.js';
import type { ParameterSet } from '../plan/parameter.js';
import type { Launcher } from '../plan/steps.js';
import { isElementwise, MAX_UNROLLED_CHANNELS } from '../schedules/runs.js';
import { bufferLimit, StencilLaunch } from './launch.js';
import { chooseTile } from './layout.js';
import type { PlannedFilter, PlannedPass } from './stencil.js';
import { reachOf, Strips } from './strips.js';

/** The overlap between tiles at which a trip through memory is cheaper: for two passes together, and for one. */
const MAX_OVERLAP = { fused: 1.7, single: 3 };

/** The code of what follows a filter stands once for each row of a cell. */
const MAX_LAST_COST = 48;

/** Buffers that a filter's source may read, and that its passes may bind. */
export const SOURCE_BINDINGS = 2;
const PASS_BINDINGS = 2;

export interface FilterJob extends PlannedFilter {
  /** It has padded rows. */
  readonly source: FusedInput;
  /** The height, where the images are strips. */
  readonly stripRows?: number;
}

/** Filters a stored batch of narrow images by way of strips. Says whether those suit the filter, and fit the device. */
export function filterInStrips(steps: Launcher, job: PlannedFilter, images: StoredImage, target: StoredImage): boolean {
  const { stencil, passes, rule, shape } = job;
  if (!isSameSize(images, shape)) return false;
  const sources = [{ image: asFused(paddedImage(images)), rule, fill: passes[0].fill }];
  const { planes } = new StencilLaunch(steps, stencil, { sources, passes });
  const strips = new Strips(steps, shape, reachOf(planes[planes.length - 1].plane));
  const [laid, filtered] = [strips.imageFor(images), strips.imageFor(shape)];
  if (!strips.fit(laid, filtered)) return false;
  strips.lay(images, laid, rule, passes[0].fill);
  new FilterPlan(steps, { ...job, source: asFused(laid), shape: filtered, stripRows: shape.height }).writeTo(filtered);
  strips.take(filtered, target);
  return true;
}

export class FilterPlan {
  private readonly steps: Launcher;
  private readonly job: FilterJob;

  constructor(steps: Launcher, job: FilterJob) {
    this.steps = steps;
    this.job = job;
  }

  /** Whether the filter's last launch can compute an expression of its result, and store that instead. */
  canEndWith(last: Expression): boolean {
    const { traits } = this.steps;
    const { channels, dtype } = last.result;
    const filtered = this.job.shape.channels;
    if (filtered === 1 ? channels > MAX_UNROLLED_CHANNELS : !isElementwise(last)) return false;
    if (last.cost > MAX_LAST_COST || last.isSlanted || (traits.emulatesF64 && last.costInF64 > 0)) return false;
    const { planes } = this.launchOf(this.job.source, this.job.passes);
    const { lanes, reads } = planes[planes.length - 1].plane;
    const bindings = Math.max(SOURCE_BINDINGS, reads.length) + PASS_BINDINGS + last.storedCount + 1;
    const storesWords = (lanes * (channels / filtered) * bytesOf(dtype)) % 4 === 0;
    return bindings <= traits.maxBindings && storesWords;
  }

  /** The target has padded rows. */
  writeTo(target: StoredImage, last?: FusedInput): void {
    const { source, passes, shape } = this.job;
    const { traits } = this.steps;
    const whole = this.launchOf(source, passes, last);
    const sharedTile =
      passes.length === 2 && chooseTile(whole.planes, traits, MAX_OVERLAP.fused, { rows: this.job.stripRows });
    if (sharedTile) whole.inTiles(target, sharedTile);
    else if (passes.length === 1) this.run(whole, target);
    else {
      const down = this.launchOf(source, [passes[0]]);
      const { dtype } = down.planes[down.planes.length - 1].plane;
      const between = paddedImage({ ...source.shape, dtype, height: shape.height });
      const fits = between.buffer.bytes <= bufferLimit(traits);
      if (fits) this.run(down, between);
      this.run(fits ? this.launchOf(asFused(between), [passes[1]], last) : whole, target);
    }
  }

  private launchOf(
    image: FusedInput,
    passes: readonly PlannedPass<unknown, ParameterSet>[],
    last?: FusedInput,
  ): StencilLaunch {
    const { stencil, rule } = this.job;
    return new StencilLaunch(this.steps, stencil, { sources: [{ image, rule, fill: passes[0].fill }], passes, last });
  }

  private run(launch: StencilLaunch, target: StoredImage): void {
    const size = chooseTile(launch.planes, this.steps.traits, MAX_OVERLAP.single, { rows: this.job.stripRows });
    if (size) launch.inTiles(target, size);
    else launch.inStages(target);
  }
}
