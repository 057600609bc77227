// Which disparities to search, and warnings about a pair that will match badly.

import type { Calibration, DisparityRange, StereoCamera } from '../../camera/calibration.js';
import type { Checks } from '../../image/checks.js';
import type { Image } from '../../image/image.js';
import { clampNumber } from '../../image/integers.js';
import { MAX_DISPARITIES } from '../../ops/stereo/options.js';
import { diagnosePair, type Fault } from '../../ops/stereo/survey/diagnose.js';
import { warn } from '../terminal.js';
import type { StereoOptions } from './options.js';

/** Where the range is known, a coarse match serves only for warnings, and a sample of the frames is enough. */
const FRAMES_BETWEEN_CHECKS = 32;

export class RangeChooser {
  readonly #check: Checks;
  readonly #isCalibrated: boolean;
  readonly #options: StereoOptions;
  /** What the options and the calibration fix, if anything, and whether that includes the far end. */
  readonly #given: DisparityRange | undefined;
  readonly #isComplete: boolean;
  readonly #warned = new Set<Fault['kind']>();
  #frames = 0;

  constructor(check: Checks, options: StereoOptions, calibration: Calibration | undefined) {
    const stored = calibration?.disparityRange;
    const { disparities, minDisparity = stored?.minDisparity ?? 0 } = options;
    this.#check = check;
    this.#isCalibrated = calibration !== undefined;
    this.#options = options;
    this.#isComplete = disparities !== undefined || stored !== undefined;
    if (disparities !== undefined) this.#given = { minDisparity, disparities };
    else if (stored) this.#given = startingAt(minDisparity, stored);
    else if (options.minDisparity !== undefined) this.#given = { minDisparity, disparities: MAX_DISPARITIES };
  }

  get hasWarned(): boolean {
    return this.#warned.size > 0;
  }

  /** An estimate depends on its own frame alone, so sharding and resuming change no result. */
  async choose(name: string, left: Image, right: Image, camera?: StereoCamera): Promise<DisparityRange> {
    const given = this.#given;
    const isSampled = this.#frames++ % FRAMES_BETWEEN_CHECKS === 0;
    if (given && this.#isComplete && !isSampled) return given;
    const { estimate, fault } = await diagnosePair(this.#check, left, right, { range: given });
    const useful = camera ? inFrontOf(camera, estimate) : estimate;
    const range = given && this.#isComplete ? given : startingAt((given ?? useful).minDisparity, useful);
    if (fault && !this.#warned.has(fault.kind)) {
      this.#warned.add(fault.kind);
      warn(`${name}: ${this.#advice(fault, range, useful)}`);
    }
    return range;
  }

  #advice(fault: Fault, range: DisparityRange, estimate: DisparityRange): string {
    const useEstimate = `--min-disparity ${estimate.minDisparity} --disparities ${estimate.disparities}`;
    const rectify = this.#isCalibrated
      ? 'check that the calibration is for these cameras, in this order, and that the images are not rectified twice'
      : "give the cameras' --calibration";
    switch (fault.kind) {
      case 'unrectified': {
        const remedy = this.#options.align ? rectify : `try --align, or ${rectify}`;
        return `the views do not look rectified, as points lie about ${fault.rows.toFixed(1)} rows apart; ${remedy}`;
      }
      case 'unrelated':
        return `little matches, so the views are of different scenes or far from rectified; if they are a pair, ${rectify}`;
      case 'swapped': {
        const order = `--order ${this.#options.order === 'exchanged' ? 'given' : 'exchanged'}`;
        return `the views look swapped; use ${order} for the other order, or if the cameras converge, ${useEstimate}`;
      }
      case 'range': {
        const outside = `about ${Math.round(100 * fault.shareOutside)}% of the scene lies outside it`;
        return `the range ${describeRange(range)} looks too small, as ${outside}; try ${useEstimate}`;
      }
    }
  }
}

/** Drops the disparities beyond infinity, which the black borders of rectified views can suggest. */
function inFrontOf({ disparityOffset }: StereoCamera, range: DisparityRange): DisparityRange {
  const atInfinity = Math.floor(0 - disparityOffset);
  const isSplit = range.minDisparity < atInfinity && atInfinity < range.minDisparity + range.disparities / 2;
  return isSplit ? startingAt(atInfinity, range) : range;
}

/** The range with another start, and the same end as far as the limits allow. */
function startingAt(minDisparity: number, range: DisparityRange): DisparityRange {
  const end = range.minDisparity + range.disparities;
  return { minDisparity, disparities: clampNumber(end - minDisparity, 1, MAX_DISPARITIES) };
}

export function describeRange({ minDisparity, disparities }: DisparityRange): string {
  return `${minDisparity} to ${minDisparity + disparities - 1}`;
}
