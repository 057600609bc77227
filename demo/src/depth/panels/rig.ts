// Shows the calibration in use, with only those controls that its files leave room for.

import type { Calibration } from 'foveal';
import { element, field, offer } from '../../page/dom.js';
import { namesOf } from '../../page/words.js';
import type { Rig } from '../inputs/rig.js';
import { describeLength } from '../stages/scene.js';
import type { Plan } from '../stages/views.js';
import { setupForm } from './controls.js';

export function describeBaseline({ raw, rectified, unit }: Calibration): string {
  const baseline = rectified?.baseline ?? Math.hypot(...(raw?.translation ?? []));
  return `cameras ${describeLength({ isInMetres: unit === 'm' }, baseline)} apart`;
}

export function showRig(rig: Rig | undefined, { calibration, setup }: Plan): void {
  const { raw, rectified, unit } = rig?.calibration ?? {};
  const state = calibration ? describeBaseline(calibration) : 'not in use';
  element('#rig').textContent = rig ? `${namesOf(rig.files)}: ${state}` : 'None, so there are no distances.';
  offer(element('#remove-rig'), !!rig);
  offer(field(setupForm, 'unit'), !!rig && !unit);
  offer(field(setupForm, 'lens'), !!rig && rig.lensChoice !== 'none');
  offer(field(setupForm, 'reverse'), !!raw);
  offer(field(setupForm, 'isRectified'), !!raw && !!rectified);
  offer(field(setupForm, 'isRescaled'), setup.isRescaled);
}
