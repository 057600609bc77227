// Words for a calibration that cannot be used as it stands.

import type { Notice } from '../../page/notices.js';
import { describeSize, namesOf } from '../../page/words.js';
import type { Misfit } from '../stages/fit.js';
import type { Study } from '../stages/study.js';
import { LENS_WORDS, note, pressing, REMOVE_RIG, setting, warning } from './remedies.js';

export const UNIT_QUESTION = note(
  'The calibration does not state its unit. Which is it?',
  setting('Millimetres', { unit: 'mm' }),
  setting('Centimetres', { unit: 'cm' }),
  setting('Metres', { unit: 'm' }),
);

export function misfitNotice(misfit: Misfit, { rig, plan, cures }: Study): Notice {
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
