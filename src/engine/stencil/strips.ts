// Narrow images would leave a tile mostly empty, and mostly border. So those of a batch are laid side by side in strips, each
// with its own left and right border, filtered as wide images, and taken out again.

import type { Shape } from '../../image/image.js';
import { ceilDivide } from '../../image/integers.js';
import type { BorderRule } from '../graph/pixel-function.js';
import { paddedImage, type StoredImage } from '../plan/layout.js';
import type { NumberArgument } from '../plan/param.js';
import type { Given } from '../plan/parameter.js';
import type { Launcher } from '../plan/steps.js';
import { bufferLimit } from './launch.js';
import type { Plane } from './plane.js';
import {
  type LAYOUTS,
  layOnCpu,
  layOnGpu,
  PER_STRIP,
  STRIPS_PER_THREAD,
  takeOnCpu,
  takeOnGpu,
  wordLanes,
} from './strip-kernels.js';

/** Images up to this wide gain, if there are so many. */
const NARROW = { width: 40, batch: 16 };

export function isNarrowBatch({ width, batch }: Shape): boolean {
  return width <= NARROW.width && batch >= NARROW.batch;
}

/** The pixels that a result depends on, to its left and to its right. */
export function reachOf({ reads }: Plane): { left: number; right: number } {
  const reach = { left: 0, right: 0 };
  for (const { plane, area } of reads) {
    const earlier = reachOf(plane);
    reach.left = Math.max(reach.left, earlier.left - area.x);
    reach.right = Math.max(reach.right, earlier.right + area.x + area.width - 1);
  }
  return reach;
}

export class Strips {
  private readonly steps: Launcher;
  private readonly left: number;
  private readonly cell: number;

  constructor(steps: Launcher, { width }: Shape, { left, right } = { left: 0, right: 0 }) {
    this.steps = steps;
    this.left = left;
    this.cell = left + width + right;
  }

  /** Room for the strips of a batch. */
  imageFor(shape: Shape): StoredImage {
    return paddedImage({ ...shape, width: PER_STRIP * this.cell, batch: ceilDivide(shape.batch, PER_STRIP) });
  }

  fit(...strips: readonly StoredImage[]): boolean {
    return strips.every(({ buffer }) => buffer.bytes <= bufferLimit(this.steps.traits));
  }

  lay(images: StoredImage, strips: StoredImage, rule: BorderRule, fill: NumberArgument): void {
    const { steps } = this;
    const { dtype, height, batch, pitch } = strips;
    const args = { source: images.buffer, target: strips.buffer, layouts: this.layoutsOf(images, strips), fill };
    if (steps.traits.schedule === 'cpu') {
      steps.forEach(layOnCpu, { dtype, rule }, height * batch, args, pitch);
      return;
    }
    const runs = pitch / wordLanes(dtype);
    const count = runs * ceilDivide(batch, STRIPS_PER_THREAD.laying);
    steps.forEach(layOnGpu, { dtype, rule }, count, { ...args, runs, strips: batch }, 30 * height);
  }

  take(strips: StoredImage, images: StoredImage): void {
    const { steps } = this;
    const { dtype, batch } = strips;
    const args = { source: strips.buffer, target: images.buffer, layouts: this.layoutsOf(images, strips) };
    const period = PER_STRIP * images.height * images.pitch;
    if (steps.traits.schedule === 'cpu') {
      steps.forEach(takeOnCpu, dtype, batch, args, period);
      return;
    }
    const runs = period / wordLanes(dtype);
    steps.forEach(
      takeOnGpu,
      { dtype, inOneRow: images.pitch % wordLanes(dtype) === 0 },
      runs * ceilDivide(batch, STRIPS_PER_THREAD.taking),
      {
        ...args,
        runs,
        strips: batch,
      },
    );
  }

  private layoutsOf(
    { width, height, channels, batch, pitch }: StoredImage,
    strips: StoredImage,
  ): Given<typeof LAYOUTS> {
    return { width, height, channels, batch, pitch, left: this.left, cell: this.cell, stripPitch: strips.pitch };
  }
}
