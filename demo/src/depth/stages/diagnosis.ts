// What is wrong with a pair, and which change mends it. A change is offered only once it has been tried.

import type { Rig } from '../inputs/rig.js';
import type { Frame } from './frame.js';
import type { Setup } from './setup.js';
import { type Survey, surveyOf } from './survey.js';
import { type Plan, planFor, viewsOf } from './views.js';

export type Fault = 'alike' | 'unmatched' | 'behind' | 'misaligned';

export interface Cure {
  readonly change: Partial<Setup>;
  readonly survey: Survey;
}

/** Unrelated views agree on about 2% of their detail by chance, and a poor but true pair on 25%. */
const LEAST_MATCHED = 0.12;
const MOST_UNMOVED = 0.9;
/** In pixels. Matching suffers from about here. */
const MOST_ROW_ERROR = 0.7;

/** Converging cameras put part of a scene behind, so without a calibration nearly all of it must be. */
const MOST_BEHIND = { calibrated: 0.3, uncalibrated: 0.9 };

/** A change that matches this share as much as the best is as good, and the likelier of the two is offered. */
const AS_GOOD = 0.9;

export function faultOf({ inFront, behind, unmoved, rowError }: Survey, { calibration }: Plan): Fault | undefined {
  if (unmoved > MOST_UNMOVED) return 'alike';
  if (inFront + behind < LEAST_MATCHED) return rowError > MOST_ROW_ERROR ? 'misaligned' : 'unmatched';
  if (behind / (inFront + behind) > MOST_BEHIND[calibration ? 'calibrated' : 'uncalibrated']) return 'behind';
  return rowError > MOST_ROW_ERROR ? 'misaligned' : undefined;
}

/** The likeliest first. Lining up rows is last, because it would hide a calibration that is being misread. */
function changesToTry(frame: Frame, rig: Rig | undefined, { setup, calibration }: Plan): Partial<Setup>[] {
  const { layout, isSwapped, isRectified, reverse } = setup;
  const raw = calibration?.raw;
  const lens = raw?.left.lens === 'fisheye' ? 'pinhole' : 'fisheye';
  const changes: (Partial<Setup> | false | undefined)[] = [
    { isSwapped: !isSwapped },
    frame.length === 1 && { layout: layout === 'side-by-side' ? 'top-bottom' : 'side-by-side' },
    raw && rig?.lensChoice !== 'none' && { lens },
    raw && !isRectified && calibration?.rectified && { isRectified: true },
    raw && { reverse: reverse ? undefined : 'translation' },
    raw && !reverse && !calibration?.rectified && { reverse: 'pose' },
    !setup.isAligned && { isAligned: true },
    !setup.isAligned && { isAligned: true, isSwapped: !isSwapped },
  ];
  return changes.filter((change) => !!change);
}

/** Those of the changes that leave no fault. */
export async function curesAmong(
  changes: readonly Partial<Setup>[],
  frame: Frame,
  rig: Rig | undefined,
  { setup, calibration }: Plan,
): Promise<Cure[]> {
  const cures: Cure[] = [];
  for (const change of changes) {
    const plan = planFor(frame, rig, { ...setup, ...change });
    if (calibration && !plan.calibration) continue;
    const survey = await surveyOf(viewsOf(frame, plan), plan.setup.isAligned);
    if (!faultOf(survey, plan)) cures.push({ change, survey });
  }
  return cures;
}

export async function findCure(frame: Frame, rig: Rig | undefined, plan: Plan): Promise<Cure | undefined> {
  const cures = await curesAmong(changesToTry(frame, rig, plan), frame, rig, plan);
  const most = Math.max(...cures.map(({ survey }) => survey.inFront));
  return cures.find(({ survey }) => survey.inFront >= AS_GOOD * most);
}
