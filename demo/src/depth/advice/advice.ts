// All that there is to say about the maps on show.

import type { DisparityRange } from 'foveal';
import type { Notice } from '../../page/notices.js';
import { describeSize } from '../../page/words.js';
import { clearRange, matchForm } from '../panels/controls.js';
import type { Study } from '../stages/study.js';
import { pairNotice } from './pair.js';
import { note, setting, warning } from './remedies.js';
import { misfitNotice, UNIT_QUESTION } from './rig.js';

const FULL_SIZE = setting('Use the full size', { maxPixels: Infinity });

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
  const { plan, fault, isUneven } = study;
  const { calibration, misfit, scale, fullSize } = plan;
  const notices = [
    misfit ? misfitNotice(misfit, study) : pairNotice(study),
    !fault && rangeNotice(study, range),
    !fault && isUneven && warning('The picture does not halve evenly, so every disparity may be off by a pixel.'),
    calibration && !calibration.unit && UNIT_QUESTION,
    scale < 1 && note(`The views were shrunk from ${describeSize(fullSize)}, for speed.`, FULL_SIZE),
  ];
  return notices.filter((notice) => !!notice);
}
