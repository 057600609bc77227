// Words for a pair that matches badly.

import type { Notice } from '../../page/notices.js';
import type { Cure, Fault } from '../stages/diagnosis.js';
import type { Study } from '../stages/study.js';
import { ADD_RIG, LENS_WORDS, MAKE_RIG, pressing, REMOVE_RIG, setting, warning } from './remedies.js';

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
  if (fault === 'misaligned')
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

export function pairNotice(study: Study): Notice | undefined {
  const { fault, cures } = study;
  return fault && (cures[0] ? cureNotice(cures[0], study) : faultNotice(fault, study));
}
