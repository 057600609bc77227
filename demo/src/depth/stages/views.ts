// From a frame to the views that are matched: split, ordered, shrunk and rectified.

import { type Image, rectify, resize, type StereoCamera, scaleCalibration } from 'foveal';
import { VisitorError } from '../../page/explain.js';
import { describeSize, type Size } from '../../page/words.js';
import type { Rig } from '../inputs/rig.js';
import { type Fit, fitRig } from './fit.js';
import { type Frame, type Pair, pairIn } from './frame.js';
import type { Setup } from './setup.js';

export interface Views {
  readonly left: Image<'u8'>;
  readonly right: Image<'u8'>;
  /** These two come with a calibration. */
  readonly mask?: Image<'u8'>;
  readonly camera?: StereoCamera;
}

/** What holds for every frame of one size. */
export interface Plan extends Fit {
  readonly setup: Setup;
  /** Of one view, before it is shrunk. */
  readonly fullSize: Size;
  readonly scale: number;
}

function orderedPair(frame: Frame, { layout, isSwapped }: Setup): Pair {
  const [first, second] = pairIn(frame, layout);
  return isSwapped ? [second, first] : [first, second];
}

export function requireOneSize(name: string, sizes: readonly Size[]): void {
  const [first, second = first] = sizes.map(describeSize);
  if (first === second) return;
  const rule = 'The two views must have one size, unless their calibration gives each its own';
  throw new VisitorError(`${rule}, but those from ${name} are ${first} and ${second}.`);
}

export function planFor(frame: Frame, rig: Rig | undefined, setup: Setup): Plan {
  const pair = orderedPair(frame, setup);
  const { width, height } = pair[0];
  const scale = Math.min(1, Math.sqrt(setup.maxPixels / (width * height)));
  return { ...fitRig(rig, pair, setup), setup, fullSize: { width, height }, scale };
}

export function viewsOf(frame: Frame, { setup, calibration, scale }: Plan): Views {
  const [left, right] = orderedPair(frame, setup).map((view) => (scale < 1 ? resize(view, { scale }) : view));
  return calibration ? rectify(left, right, scaleCalibration(calibration, scale)) : { left, right };
}
