// What the command says about a calibration.

import type { Calibration, Lens } from '../../../camera/calibration.js';
import { baselineOf, layoutOf, type Reversal } from '../../../camera/layout.js';
import type { Choice } from './settle.js';

/** How the calibration was used, as JSON reports it. */
export interface RigReport {
  readonly baseline: number;
  readonly unit: 'm' | null;
  /** The first camera's. Null for images that come rectified. */
  readonly lens: Lens | null;
  /** Where the file's second camera stands. */
  readonly second: 'right' | 'left' | 'below' | 'above';
  readonly order: 'given' | 'exchanged';
  readonly reverse?: Reversal;
}

export function reportOf(calibration: Calibration, { isExchanged, reverse }: Choice): RigReport {
  const { raw, unit = null } = calibration;
  const lens = raw ? (raw.left.lens ?? 'pinhole') : null;
  const order = isExchanged ? 'exchanged' : 'given';
  return { baseline: baselineOf(calibration), unit, lens, second: layoutOf(raw), order, reverse };
}

export function describeRig({ baseline, unit, lens, second }: RigReport): string {
  const length = Number(baseline.toPrecision(4));
  const places = {
    right: [],
    left: ["swapped, so the maps are in the second camera's view"],
    below: ['vertical, so the maps are turned a quarter anticlockwise'],
    above: ['vertical, so the maps are turned a quarter clockwise'],
  };
  const scale = unit ? `baseline ${length} m` : `baseline ${length} in an unstated unit (see --unit)`;
  return [scale, ...(lens === 'fisheye' ? ['fisheye lenses'] : []), ...places[second]].join('; ');
}

/** The flags that would make this choice outright. */
export function flagsOf({ lens, isExchanged, reverse }: Choice): string {
  const order = reverse ? `--reverse ${reverse}` : '--order given';
  return [...(lens ? [`--lens ${lens}`] : []), isExchanged ? '--order exchanged' : order].join(' ');
}

export function describeRearrangement({ isExchanged, reverse }: Choice): string {
  const finding = isExchanged
    ? "the images are in the other order than the calibration's cameras, so they were exchanged"
    : reverse === 'pose'
      ? "the calibration's pose goes from the second camera to the first, so it was inverted"
      : "the calibration's baseline has the wrong sign, so it was reversed, and each image kept its lens";
  return `the pictures show that ${finding}`;
}
