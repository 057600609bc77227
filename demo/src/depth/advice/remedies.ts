// A remedy works the page's own controls, so the visitor can see what it did, and undo it.

import { element } from '../../page/dom.js';
import type { Notice, Remedy } from '../../page/notices.js';
import { changeSetup } from '../panels/controls.js';
import type { Setup } from '../stages/setup.js';

export function pressing(label: string, selector: string): Remedy {
  return { label, apply: () => element(selector).click() };
}

export function setting(label: string, change: Partial<Setup>): Remedy {
  return { label, apply: () => changeSetup(change) };
}

export function warning(text: string, ...remedies: Remedy[]): Notice {
  return { kind: 'warning', text, remedies };
}

export function note(text: string, ...remedies: Remedy[]): Notice {
  return { kind: 'note', text, remedies };
}

export const ADD_RIG = pressing('Add a calibration', '#rig-files');
export const MAKE_RIG = pressing('Make a calibration', '#make-rig');
export const REMOVE_RIG = pressing('Remove the calibration', '#remove-rig');

export const LENS_WORDS = { pinhole: 'ordinary', fisheye: 'fisheye' };
