// Puts what a survey found into words, with a button for each remedy.

import type { DisparityRange } from 'foveal';
import { element } from '../../page/dom.js';
import type { Notice, Remedy } from '../../page/notices.js';
import { describeSize, namesOf } from '../../page/words.js';
import type { Cure, Fault } from '../stages/diagnosis.js';
import type { Misfit } from '../stages/fit.js';
import type { Setup } from '../stages/setup.js';
import type { Study } from '../stages/study.js';
import { changeSetup, clearRange, matchForm } from './controls.js';

const pressing = (label: string, selector: string): Remedy => ({ label, apply: () => element(selector).click() });
const setting = (label: string, change: Partial<Setup>): Remedy => ({ label, apply: () => changeSetup(change) });
const warning = (text: string, ...remedies: Remedy[]): Notice => ({ kind: 'warning', text, remedies });

const ADD_RIG = pressing('Add a calibration', '#rig-files');
const MAKE_RIG = pressing('Make a calibration', '#make-rig');
const REMOVE_RIG = pressing('Remove the calibration', '#remove-rig');

const LENS_WORDS = { pinhole: 'ordinary', fisheye: 'fisheye' };
const UNIT_WORDS = [
  ['mm', 'Millimetres'],
  ['cm', 'Centimetres'],
  ['m', 'Metres'],
] as const;

function rowsApart({ survey, source }: Study): string {
  // A film's figure would change at every look.
  return source.files
    ? `Points lie about ${survey.rowError.toFixed(1)} rows apart in the two views`
    : 'The rows of the two views do not line up';
}

function cureNotice({ change }: Cure, study: Study): Notice {
  const offering = (text: string, label: string): Notice => warning(text, setting(label, change));
  if (change.isAligned && 'isSwapped' in change)
    return offering('The views seem to be swapped, and their rows do not line up.', 'Swap them and line them up');
  if (change.isAligned) {
    const text = `${rowsApart(study)}, which spoils the map.`;
    const align = setting('Line up the rows', change);
    if (!study.plan.calibration)
      return warning(`${text} A calibration does better than lining them up.`, align, ADD_RIG);
    return warning(`${text} If a camera has moved since it was calibrated, distances are off too.`, align);
  }
  if (change.layout) return offering('The two views seem to be arranged the other way.', 'Split it the other way');
  if (change.lens)
    return offering(
      `The pictures fit ${LENS_WORDS[change.lens]} lenses better.`,
      `Use ${LENS_WORDS[change.lens]} lenses`,
    );
  if (change.isRectified) return offering('These pictures seem to be rectified already.', 'Do not rectify them again');
  if ('reverse' in change) return offering('The calibration seems to have its cameras backwards.', 'Reverse it');
  return offering('The left and right views seem to be swapped, so the map is wrong.', 'Swap them');
}

function faultNotice(fault: Fault, study: Study): Notice {
  const { source, plan } = study;
  if (fault === 'alike') return warning('The two views are the same picture, so they show no depth.');
  if (plan.calibration) {
    const sign = {
      unmatched: 'Little matches',
      behind: 'Much of the scene comes out behind the cameras',
      misaligned: rowsApart(study),
    }[fault];
    return warning(
      `${sign}, so do not trust the distances. Is the calibration for these cameras?`,
      REMOVE_RIG,
      MAKE_RIG,
    );
  }
  if (fault !== 'unmatched')
    return warning(`${rowsApart(study)}. These cameras need a calibration.`, ADD_RIG, MAKE_RIG);
  if (source.pictures.length > 1)
    return warning(
      'Little matches. The views are blank, or of different scenes, or need a calibration.',
      ADD_RIG,
      MAKE_RIG,
    );
  const text = `The halves of the picture from ${source.name} do not match.`;
  if (source.files)
    return warning(`${text} Is it one view of a pair?`, pressing('Add the other view', '#other-view'), ADD_RIG);
  return warning(
    `${text} Depth needs two views: a stereo camera, a film from one, or a second camera.`,
    ADD_RIG,
    MAKE_RIG,
  );
}

function misfitNotice(misfit: Misfit, { rig, plan, cures }: Study): Notice {
  const subject = `The calibration in ${namesOf(rig?.files ?? [])}`;
  if (misfit.kind === 'reading') return warning(`The calibration is not in use. ${misfit.reason}`, REMOVE_RIG);
  if (misfit.kind === 'lens') {
    const { lens } = cures[0]?.change ?? {};
    const hint = cures.length === 1 && lens ? ` The pictures fit only ${LENS_WORDS[lens]} ones.` : '';
    const choices = [setting('Ordinary', { lens: 'pinhole' }), setting('Fisheye', { lens: 'fisheye' })];
    return warning(`${subject} does not say what kind its lenses are.${hint}`, ...choices);
  }
  const stated = misfit.stated ? `views of ${describeSize(misfit.stated)}` : 'views of another size';
  const text = `${subject} is for ${stated}, and these are ${describeSize(plan.fullSize)}, so it is not in use.`;
  if (!misfit.canRescale) return warning(text, pressing('Open pictures from those cameras', '#files'), REMOVE_RIG);
  return warning(
    `${text} It can be scaled if the pictures were resized, not cropped.`,
    setting('Scale it', { isRescaled: true }),
    REMOVE_RIG,
  );
}

function rangeNotice({ survey }: Study, { minDisparity, disparities }: DisparityRange): Notice | false {
  const [low, high] = survey.span;
  const apply = (): void => {
    clearRange();
    matchForm.dispatchEvent(new Event('input'));
  };
  const isShort = low < minDisparity || high > minDisparity + disparities;
  return isShort && warning('Part of the scene is outside the range that you set.', { label: 'Fit the range', apply });
}

export function adviceOn(study: Study, range: DisparityRange): Notice[] {
  const { plan, fault, cures, isUneven } = study;
  const { calibration, misfit, scale, fullSize } = plan;
  const units = UNIT_WORDS.map(([unit, label]) => setting(label, { unit }));
  const notices: (Notice | false | undefined)[] = [
    misfit
      ? misfitNotice(misfit, study)
      : fault && (cures[0] ? cureNotice(cures[0], study) : faultNotice(fault, study)),
    !fault && rangeNotice(study, range),
    !fault && isUneven && warning('The picture does not halve evenly, so every disparity may be off by a pixel.'),
    calibration &&
      !calibration.unit && {
        kind: 'note',
        text: 'The calibration does not state its unit. Which is it?',
        remedies: units,
      },
    scale < 1 && {
      kind: 'note',
      text: `The views were shrunk from ${describeSize(fullSize)}, for speed.`,
      remedies: [setting('Use the full size', { maxPixels: Infinity })],
    },
  ];
  return notices.filter((notice) => !!notice);
}
