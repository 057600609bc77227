// Results in words.

import type { Device } from '../../devices/device.js';
import type { DisparityScore } from '../../ops/stereo/score.js';
import { describeOrigin } from '../pairs/pair.js';
import { describeAlignment } from './align.js';
import type { Job } from './job.js';
import type { StereoOptions } from './options.js';
import type { PairReport } from './pair.js';
import { describeRange } from './range.js';
import { describeRig } from './rig/words.js';

const percent = (fraction: number): string => `${(100 * fraction).toFixed(1)}%`;
const duration = (milliseconds: number): string => `${milliseconds.toFixed(milliseconds < 100 ? 1 : 0)} ms`;

function describeDevice({ kind, name }: Device): string {
  return `${kind} (${name})`;
}

function describeBad(bad: number, { tolerance }: StereoOptions): string {
  return `${percent(bad)} unknown or off by more than ${tolerance === 'kitti' ? '3 px and 5%' : `${tolerance} px`}`;
}

function describeScore({ bad, meanError }: DisparityScore, options: StereoOptions): string {
  if (Number.isNaN(bad)) return 'not scored: the truth has no known pixel';
  return `${describeBad(bad, options)}${Number.isNaN(meanError) ? '' : `; mean error ${meanError.toFixed(2)} px`}`;
}

/** For a run of one pair. */
export function describePair(report: PairReport, device: Device, options: StereoOptions): string[] {
  const { width, height, milliseconds, density, score, outputs, rig, alignment } = report;
  return [
    `device   ${describeDevice(device)}`,
    ...(rig ? [`rig      ${describeRig(rig)}`] : []),
    ...(alignment ? [`rows     ${describeAlignment(alignment)}`] : []),
    `matched  ${width}×${height}, disparities ${describeRange(report)}, ${percent(density)} of pixels known`,
    `time     ${duration(milliseconds)}, which includes compiling the kernels`,
    ...(score ? [`error    ${describeScore(score, options)}`] : []),
    `wrote    ${outputs.join(', ') || 'nothing; -o saves the disparities, and --preview a picture'}`,
  ];
}

/** For one frame among many. */
export function describeFrame(report: PairReport, options: StereoOptions): string {
  const { milliseconds, density, score } = report;
  const facts = [`disparities ${describeRange(report)}`, `${percent(density)} known`, duration(milliseconds)];
  return `${describeOrigin(report)}: ${[...facts, ...(score ? [describeScore(score, options)] : [])].join(', ')}`;
}

export function frameCount(count: number): string {
  return `${count} ${count === 1 ? 'frame' : 'frames'}`;
}

/** What became of a sequence's frames. */
export class Tally {
  skipped = 0;
  failed = 0;
  #matched = 0;
  #scored = 0;
  #totalBad = 0;

  count({ score }: PairReport): void {
    this.#matched++;
    if (!score || Number.isNaN(score.bad)) return;
    this.#scored++;
    this.#totalBad += score.bad;
  }

  print({ options, source }: Job, seconds: number, device: Device): void {
    // A folder's were counted and announced before the run.
    const skipped = source.kind === 'folder' ? 0 : this.skipped;
    if (this.#matched + this.failed + skipped === 0) return;
    const parts = [
      `matched ${frameCount(this.#matched)} in ${seconds.toFixed(1)} s on ${describeDevice(device)}`,
      ...(skipped > 0 ? [`${skipped} already done`] : []),
      ...(this.failed > 0 ? [`${this.failed} failed`] : []),
    ];
    console.error(parts.join('; '));
    if (this.#scored > 0 && !options.json) {
      console.log(`mean of ${frameCount(this.#scored)}: ${describeBad(this.#totalBad / this.#scored, options)}`);
    }
  }
}
