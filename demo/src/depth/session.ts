// What the visitor has brought: one source of pictures, and one calibration.

import { element } from '../page/dom.js';
import { resetCloud } from './cloud/view.js';
import type { Rig } from './inputs/rig.js';
import type { Source } from './inputs/source.js';
import { resetFor, writeSetup } from './panels/controls.js';
import { startOver } from './pipeline.js';

export let source: Source | undefined;
let ownRig: Rig | undefined;
/** It goes when the sample does, and the visitor's own comes back. */
let sampleRig: Rig | undefined;

function forgetReading(): void {
  writeSetup({ lens: undefined, unit: undefined, reverse: undefined, isRescaled: false, isRectified: false });
}

export function hasOwnRig(): boolean {
  return !!ownRig;
}

export function setSource(next: Source, rigOfSample?: Rig): void {
  source?.close();
  if (sampleRig || rigOfSample) forgetReading();
  [source, sampleRig] = [next, rigOfSample];
  element('#source').textContent = rigOfSample ? 'Showing the sample' : `Showing ${next.name}`;
  resetFor(next);
  resetCloud();
}

export function setRig(rig: Rig | undefined): void {
  [ownRig, sampleRig] = [rig, undefined];
  forgetReading();
  writeSetup({ isAligned: false });
}

export async function refresh(): Promise<void> {
  if (!source) return;
  await startOver(source, sampleRig ?? ownRig);
  // On a phone, the control that led here may be far below.
  element('#advice').querySelector('.warning')?.scrollIntoView({ block: 'nearest' });
}
