// All that is learnt from one frame, and holds for those after it.

import type { Rig } from '../inputs/rig.js';
import type { Source } from '../inputs/source.js';
import { type Cure, curesAmong, type Fault, faultOf, findCure } from './diagnosis.js';
import { type Frame, halvesEvenly } from './frame.js';
import type { Setup } from './setup.js';
import { type Survey, surveyOf } from './survey.js';
import { type Plan, planFor, requireOneSize, viewsOf } from './views.js';

export interface Study {
  readonly source: Source;
  readonly rig?: Rig;
  readonly plan: Plan;
  readonly survey: Survey;
  readonly fault?: Fault;
  readonly cures: readonly Cure[];
  /** One picture holds both views, and has a column or a row to spare. */
  readonly isUneven: boolean;
}

async function curesFor(frame: Frame, rig: Rig | undefined, plan: Plan, fault?: Fault): Promise<Cure[]> {
  if (plan.misfit?.kind === 'lens') return curesAmong([{ lens: 'pinhole' }, { lens: 'fisheye' }], frame, rig, plan);
  const cure = fault && fault !== 'alike' && !plan.misfit && (await findCure(frame, rig, plan));
  return cure ? [cure] : [];
}

export async function studyFrame(frame: Frame, source: Source, rig: Rig | undefined, setup: Setup): Promise<Study> {
  const plan = planFor(frame, rig, setup);
  if (!plan.calibration) requireOneSize(source.name, frame);
  const survey = await surveyOf(viewsOf(frame, plan), setup.isAligned);
  const fault = faultOf(survey, plan);
  const isUneven = frame.length === 1 && !halvesEvenly(frame[0], setup.layout);
  return { source, rig, plan, survey, fault, cures: await curesFor(frame, rig, plan, fault), isUneven };
}
