// The scratch memory of a match: a plane for each channel of pixels, or of sums over windows.

import { type Launcher, type Parameter, type PlanBuffer, param, type Untyped } from '../../engine/index.js';
import { bitsOf, type Element, type Memory, type Value } from '../../kernel/index.js';
import type { Band, Match, SumType } from './job.js';

export interface Planes {
  readonly buffer: PlanBuffer;
  readonly element: Element;
  /** In elements, from one row to the next and from one plane to the next. */
  readonly pitch: number;
  readonly planeLength: number;
  /** The plane that counts as 0. */
  readonly firstPlane: number;
}

export interface PlanesView {
  readonly elements: Memory;
  readonly pitch: Value;
  readonly planeLength: Value;
  startOf(plane: Value): Value;
}

export function newPlanes(steps: Launcher, count: number, layout: Omit<Planes, 'buffer' | 'firstPlane'>): Planes {
  return {
    ...layout,
    firstPlane: 0,
    buffer: steps.temporary((count * layout.planeLength * bitsOf(layout.element)) / 8),
  };
}

export function fromPlane<P extends Planes>(all: P, plane: number): P {
  return { ...all, firstPlane: all.firstPlane + plane };
}

/** Channels whose sums are found together. */
export interface Channels {
  readonly first: number;
  readonly count: number;
}

function planes(memory: Parameter<PlanBuffer, Untyped<Memory>>, alignment: number): Parameter<Planes, PlanesView> {
  const step = param.multipleOf(alignment);
  return param.seenAs(
    param.group({
      buffer: memory,
      element: param.fixed<Element>(),
      pitch: step,
      planeLength: step,
      firstPlane: param.i32,
    }),
    ({ buffer, element, pitch, planeLength, firstPlane }) => ({
      elements: buffer.as(element),
      pitch,
      planeLength,
      startOf: (plane) => plane.add(firstPlane).mul(planeLength),
    }),
  );
}

/** Those of a band, which all have its pitch. */
export const INPUT_PLANES = planes(param.input(), 16);
export const OUTPUT_PLANES = planes(param.output(), 16);

export const TEMPLATE_ALIGNMENT = 4;
export const INPUT_TEMPLATE_PLANES = planes(param.input(), TEMPLATE_ALIGNMENT);
export const OUTPUT_TEMPLATE_PLANES = planes(param.output(), TEMPLATE_ALIGNMENT);

export const SIZE = param.group({ width: param.i32, height: param.i32 });

/** The template's channels, which hold 0 wherever the mask does, and in their padding. Both have one layout. */
export interface TemplatePlanes {
  readonly values: Planes;
  readonly mask: Planes;
  readonly width: number;
  readonly height: number;
}

export const TEMPLATE = param.group({
  values: INPUT_TEMPLATE_PLANES,
  mask: INPUT_TEMPLATE_PLANES,
  width: param.i32,
  height: param.i32,
});

/** The sums over each window: of its pairing with the template, of its elements, and of their squares. */
export const SLOTS = { paired: 0, sum: 1, energy: 2 } as const;

export type Slot = keyof typeof SLOTS;

/** The channels' planes for each slot in turn. */
export interface Sums extends Planes {
  readonly element: SumType;
  readonly channels: number;
}

export function newSums({ plan, image: { channels } }: Match, { pitch, sumsLength }: Band, element: SumType): Sums {
  const count = Object.keys(SLOTS).length * channels;
  return { ...newPlanes(plan, count, { element, pitch, planeLength: sumsLength }), element, channels };
}

/** The planes of one slot, from a channel on. */
export function slotIn(sums: Sums, slot: Slot, { first }: Pick<Channels, 'first'> = { first: 0 }): Planes {
  return fromPlane(sums, SLOTS[slot] * sums.channels + first);
}
