// Records the uploads and launches of a plan.

import type { Traits } from '../../devices/backend.js';
import { bytesOf } from '../../image/dtype.js';
import type { Shape } from '../../image/image.js';
import { ceilDivide } from '../../image/integers.js';
import { divisorArgument } from '../../kernel/divisor.js';
import type { Kernel } from '../../kernel/kernel.js';
import type { LaunchArguments } from '../graph/pixel-function.js';
import { fillWords, repack, repackRows } from '../schedules/flat.js';
import { type ItemKernel, itemsPerGroup, kernelOf } from '../schedules/items.js';
import type { PlanBuffer, StoredImage } from './layout.js';

export interface UploadStep {
  readonly kind: 'upload';
  readonly buffer: PlanBuffer;
  /** A table, or the index of the node whose pixels to upload. */
  readonly from: Uint8Array | number;
}

export interface LaunchStep {
  readonly kind: 'launch';
  readonly kernel: Kernel<unknown>;
  readonly variant: unknown;
  readonly groups: number;
  readonly args: LaunchArguments;
}

/** An image's rows in a buffer, at any pitch. */
export interface Rows {
  readonly buffer: PlanBuffer;
  readonly pitchBytes: number;
}

export function rowsOf({ buffer, pitch, dtype }: StoredImage): Rows {
  return { buffer, pitchBytes: pitch * bytesOf(dtype) };
}

export class StepRecorder {
  readonly traits: Traits;
  readonly steps: (UploadStep | LaunchStep)[] = [];

  constructor(traits: Traits) {
    this.traits = traits;
  }

  upload(buffer: PlanBuffer, from: UploadStep['from']): void {
    this.steps.push({ kind: 'upload', buffer, from });
  }

  launch<Variant>(kernel: Kernel<Variant>, variant: Variant, groups: number, args: LaunchArguments): void {
    if (groups > 0) this.steps.push({ kind: 'launch', kernel: kernel as Kernel<unknown>, variant, groups, args });
  }

  forEach<Variant>(
    items: ItemKernel<Variant>,
    variant: Variant,
    count: number,
    args: LaunchArguments,
    cost = 16,
  ): void {
    const perGroup = itemsPerGroup(this.traits, count, cost);
    const counts = { '#items': count, '#itemsPerGroup': perGroup };
    this.launch(kernelOf(items, this.traits.schedule), variant, ceilDivide(count, perGroup), { ...args, ...counts });
  }

  fill(target: PlanBuffer, word: number): void {
    this.forEach(fillWords, undefined, target.bytes / 16, { target, word }, 4);
  }

  repack({ dtype, width, height, channels, batch }: Shape, source: Rows, target: Rows): void {
    const [rows, rowBytes] = [height * batch, width * channels * bytesOf(dtype)];
    const args = { source: source.buffer, sourcePitch: source.pitchBytes, target: target.buffer };
    if (this.traits.schedule === 'cpu' && rowBytes >= 16) {
      this.forEach(repackRows, undefined, rows, { ...args, rowBytes, targetPitch: target.pitchBytes }, rowBytes / 4);
      return;
    }
    const targetPitch = divisorArgument(target.pitchBytes);
    this.forEach(repack, undefined, ceilDivide(rows * target.pitchBytes, 16), { ...args, targetPitch });
  }
}
