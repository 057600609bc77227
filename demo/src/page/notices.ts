// What the page has to tell the visitor, with buttons for what they can do about it.

import { make } from './dom.js';

export interface Remedy {
  readonly label: string;
  apply(): unknown;
}

export interface Notice {
  readonly kind: 'error' | 'warning' | 'note';
  readonly text: string;
  readonly remedies?: readonly Remedy[];
}

const shown = new WeakMap<HTMLElement, string>();

function boxOf({ kind, text, remedies = [] }: Notice): HTMLElement {
  const buttons = remedies.map(({ label, apply }) => make('button', { type: 'button', onclick: apply }, label));
  return make('div', { className: `notice ${kind}` }, make('p', {}, text), ...buttons);
}

/** Leaves the area alone if it says this already, so that a film does not take a button from under a finger. */
export function showNotices(area: HTMLElement, notices: readonly Notice[]): void {
  const wording = JSON.stringify(notices);
  if (shown.get(area) === wording) return;
  shown.set(area, wording);
  area.replaceChildren(...notices.map(boxOf));
}
