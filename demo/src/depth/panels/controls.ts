// The Depth tab's two forms: how the views are made, and how they are matched.

import type { DisparityRange } from 'foveal';
import { element, field, offer } from '../../page/dom.js';
import { VisitorError } from '../../page/explain.js';
import { type Source, sizeOf, videosOf } from '../inputs/source.js';
import { type MatchOptions, QUALITIES, type QualityName } from '../stages/qualities.js';
import type { Setup } from '../stages/setup.js';

export const setupForm = element<HTMLFormElement>('#setup');
export const matchForm = element<HTMLFormElement>('#matching');

export interface Settings {
  readonly quality: QualityName;
  readonly options: MatchOptions;
  readonly isSteadied: boolean;
  readonly maxDepth?: number;
}

const RANGE_FIELDS = ['minDisparity', 'disparities'] as const;
const TUNING_FIELDS = ['fill', 'p1', 'p2', 'uniqueness', 'speckleSize'];

field(matchForm, 'quality').append(...Object.entries(QUALITIES).map(([name, { label }]) => new Option(label, name)));

export function readSetup(): Setup {
  const isOn = (name: keyof Setup): boolean => field(setupForm, name).checked;
  const choice = <Name extends keyof Setup>(name: Name) => (field(setupForm, name).value || undefined) as Setup[Name];
  return {
    layout: choice('layout'),
    isSwapped: isOn('isSwapped'),
    isAligned: isOn('isAligned'),
    maxPixels: Number(choice('maxPixels')),
    lens: choice('lens'),
    unit: choice('unit'),
    reverse: choice('reverse'),
    isRescaled: isOn('isRescaled'),
    isRectified: isOn('isRectified'),
  };
}

export function writeSetup(change: Partial<Setup>): void {
  for (const [name, value] of Object.entries(change)) {
    Object.assign(field(setupForm, name), typeof value === 'boolean' ? { checked: value } : { value: value ?? '' });
  }
}

/** As if the visitor had set the controls. */
export function changeSetup(change: Partial<Setup>): void {
  writeSetup(change);
  setupForm.dispatchEvent(new Event('change'));
}

export function clearRange(): void {
  for (const name of RANGE_FIELDS) field(matchForm, name).value = '';
}

/** What suited the last pictures says nothing of these. */
export function resetFor(source: Source): void {
  const { width, height } = sizeOf(source.pictures[0]);
  const isLive = videosOf(source).length > 0;
  const layout = width >= height ? 'side-by-side' : 'top-bottom';
  writeSetup({ layout, isSwapped: false, isAligned: false, isRescaled: false, maxPixels: isLive ? 4e5 : 1e6 });
  offer(field(setupForm, 'layout'), source.pictures.length === 1);
  offer(field(matchForm, 'isSteadied'), isLive);
  field(matchForm, 'quality').value = isLive ? 'fast' : 'standard';
  clearRange();
}

/** Undefined for an empty box, which leaves the choice to the page or the library. */
function numberIn(name: string): number | undefined {
  const { validity, validationMessage, value, labels } = field(matchForm, name);
  if (!validity.valid) throw new VisitorError(`${labels?.[0].textContent?.trim()}: ${validationMessage}`);
  return value === '' ? undefined : Number(value);
}

export function readSettings(fitted: DisparityRange): Settings {
  const quality = field(matchForm, 'quality').value as QualityName;
  for (const name of TUNING_FIELDS) field(matchForm, name).disabled = !QUALITIES[quality].isTunable;
  for (const name of RANGE_FIELDS) field(matchForm, name).placeholder = String(fitted[name]);
  const [p1, p2] = [numberIn('p1'), numberIn('p2')];
  if ((p1 ?? 0) > (p2 ?? Infinity)) throw new VisitorError('The penalty for a slope cannot exceed that for a jump.');
  const options = {
    minDisparity: numberIn('minDisparity') ?? fitted.minDisparity,
    disparities: numberIn('disparities') ?? fitted.disparities,
    minConfidence: numberIn('minConfidence'),
    fill: field(matchForm, 'fill').checked,
    p1,
    p2,
    uniqueness: numberIn('uniqueness'),
    speckleSize: numberIn('speckleSize'),
  };
  return { quality, options, isSteadied: field(matchForm, 'isSteadied').checked, maxDepth: numberIn('maxDepth') };
}
