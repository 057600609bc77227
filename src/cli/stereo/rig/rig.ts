// A run's calibration. What its files leave open is settled from the first pictures that match.

import { type Calibration, LENSES, type Lens, type Size } from '../../../camera/calibration.js';
import { layoutOf } from '../../../camera/layout.js';
import type { ViewOptions } from '../../../camera/rectification.js';
import type { Device } from '../../../devices/device.js';
import { openCalibrationFiles } from '../../../files/calibration.js';
import type { CalibrationOptions } from '../../../formats/calibration/options.js';
import type { CalibrationFiles } from '../../../formats/calibration/parse.js';
import type { Checks } from '../../../image/checks.js';
import { FovealError } from '../../../image/errors.js';
import { type RectifiedPair, rectify } from '../../../ops/stereo/rectify.js';
import { describeOrigin, type Origin, type RawViews } from '../../pairs/pair.js';
import { note, warn } from '../../terminal.js';
import type { RigOptions } from './options.js';
import { type Arrangement, type Choice, settle, type Verdict } from './settle.js';
import { describeRearrangement, flagsOf, type RigReport, reportOf } from './words.js';

/** A film may start dark. After this many pairs that match in no way, the likeliest reading stands. */
const MAX_ATTEMPTS = 10;

const AS_GIVEN: Arrangement = { isExchanged: false };
const EXCHANGED: Arrangement = { isExchanged: true };

export class Rig {
  /** The likeliest reading, at the file's usual size. Its unit and range hold for every other. */
  readonly calibration: Calibration;
  readonly #check: Checks;
  readonly #files: CalibrationFiles;
  readonly #options: CalibrationOptions;
  readonly #view: ViewOptions;
  readonly #lenses: readonly (Lens | undefined)[];
  readonly #arrangements: readonly Arrangement[];
  #choice: Choice;
  #attemptsLeft: number;
  #used: { readonly key: string; readonly calibration: Calibration } | undefined;

  static async open(check: Checks, options: RigOptions): Promise<Rig | undefined> {
    return options.calibration && new Rig(check, await openCalibrationFiles(check, options.calibration), options);
  }

  private constructor(check: Checks, files: CalibrationFiles, options: RigOptions) {
    const { lens, unit, kittiCameras, rigCameras: cameras, reverse } = options;
    this.#check = check;
    this.#files = files;
    this.#options = { lens, unit, kittiCameras, cameras };
    this.#view = { fieldOfView: options.fieldOfView };
    const guess = lens ? undefined : files.reading(this.#options).lensGuess;
    this.#lenses = guess === undefined ? [undefined] : guess === 'fisheye' ? [...LENSES].reverse() : LENSES;
    const calibration = files.calibration({ ...this.#options, lens: lens ?? this.#lenses[0], reverse });
    // A stored range is for the stored views.
    this.calibration = options.fieldOfView ? { ...calibration, disparityRange: undefined } : calibration;
    this.#arrangements = arrangementsOf(this.calibration, options);
    this.#choice = { ...this.#arrangements[0], lens: this.#lenses[0] };
    this.#attemptsLeft = this.#lenses.length * this.#arrangements.length > 1 ? MAX_ATTEMPTS : 0;
  }

  /** Of the last pair that was rectified. */
  get report(): RigReport {
    return reportOf(this.#used?.calibration ?? this.calibration, this.#choice);
  }

  async rectify(pictures: RawViews, origin: Origin, device: Device): Promise<RectifiedPair> {
    if (this.calibration.raw?.left.width === undefined && this.calibration.raw?.right.width === undefined) {
      this.#check.sameSize(`'${origin.right}'`, pictures.right, `'${origin.left}'`, pictures.left);
    }
    if (this.#attemptsLeft > 0) await this.#settle(pictures, describeOrigin(origin), device);
    return this.#viewsFor(pictures, this.#choice);
  }

  async #settle(pictures: RawViews, name: string, device: Device): Promise<void> {
    const viewsFor = (choice: Choice): RectifiedPair | undefined => {
      try {
        return this.#viewsFor(pictures, choice);
      } catch (error) {
        // If no choice fits, the likeliest one's error comes when it is used.
        if (!(error instanceof FovealError)) throw error;
      }
    };
    const verdict = await settle({ lenses: this.#lenses, arrangements: this.#arrangements, viewsFor }, device);
    const isFirst = this.#attemptsLeft === MAX_ATTEMPTS;
    this.#attemptsLeft = verdict ? 0 : this.#attemptsLeft - 1;
    if (verdict) {
      this.#choice = verdict.choice;
      this.#announce(name, verdict);
    } else if (isFirst && this.#choice.lens && viewsFor(this.#choice)) {
      warn(`${name}: too little matches to tell the lens model; assumed --lens ${this.#choice.lens}`);
    }
  }

  #announce(name: string, { choice, rivals }: Verdict): void {
    const [{ isExchanged, reverse }] = this.#arrangements;
    if (choice.isExchanged !== isExchanged || choice.reverse !== reverse) {
      warn(`${name}: ${describeRearrangement(choice)} (${flagsOf({ ...choice, lens: undefined })})`);
    }
    if (rivals.length > 0) {
      const others = rivals.map(flagsOf).join(', or ');
      warn(`${name}: chose ${flagsOf(choice)}, but the pictures fit ${others} as well, and distances would differ`);
    } else if (choice.lens) {
      note(`${name}: the calibration names no lens model, and the pictures fit --lens ${choice.lens}`);
    }
  }

  #viewsFor({ left, right }: RawViews, choice: Choice): RectifiedPair {
    const [first, second] = choice.isExchanged ? [right, left] : [left, right];
    return rectify(first, second, this.#calibrationFor(first, choice), this.#view);
  }

  #calibrationFor({ width, height }: Size, { lens = this.#options.lens, reverse }: Choice): Calibration {
    const key = [width, height, lens, reverse].join();
    if (this.#used?.key !== key) {
      this.#used = { key, calibration: this.#files.calibration({ ...this.#options, width, height, lens, reverse }) };
    }
    return this.#used.calibration;
  }
}

function arrangementsOf({ raw, rectified }: Calibration, { order, reverse }: RigOptions): Arrangement[] {
  if (order || reverse || !raw) return [{ isExchanged: order === 'exchanged', reverse }];
  const reversals = rectified ? (['translation'] as const) : (['translation', 'pose'] as const);
  const backwards = reversals.map((part) => ({ isExchanged: false, reverse: part }));
  // A file that says its rig is swapped is the likelier to be at fault; otherwise it is the order of the images.
  return layoutOf(raw) === 'left' ? [AS_GIVEN, ...backwards, EXCHANGED] : [AS_GIVEN, EXCHANGED, ...backwards];
}
