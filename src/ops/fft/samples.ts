// Scalars in a buffer: all real parts, and then any imaginary parts.

import { type Launcher, type Parameter, type PlanBuffer, param, type Untyped } from '../../engine/index.js';
import { times } from '../../image/integers.js';
import { bitsOf, type Memory, type Value } from '../../kernel/index.js';
import { type RingKind, SCALAR_TYPES, type Scalar } from './rings.js';

export interface Samples {
  readonly buffer: PlanBuffer;
  readonly kind: RingKind;
  /** In scalars: a multiple of 16. */
  readonly length: number;
}

export interface SamplesView {
  readonly parts: number;
  readonly elements: Memory;
  /** Where one part of a scalar is among the elements. */
  placeOf(index: Value, part: Value | number): Value;
  load(index: Value, lanes: number): Scalar;
  store(index: Value, scalar: Scalar): void;
}

function samples(memory: Parameter<PlanBuffer, Untyped<Memory>>): Parameter<Samples, SamplesView> {
  const fields = param.group({ buffer: memory, kind: param.fixed<RingKind>(), length: param.multipleOf(16) });
  return param.seenAs(fields, ({ buffer, kind, length }) => {
    const { element, parts } = SCALAR_TYPES[kind];
    const elements = buffer.as(element);
    const placeOf = (index: Value, part: Value | number): Value => length.mul(part).add(index);
    return {
      parts,
      elements,
      placeOf,
      load: (index, lanes) => times(parts, (part) => elements.load(placeOf(index, part), lanes)),
      store(index, scalar) {
        for (const [part, value] of scalar.entries()) elements.store(placeOf(index, part), value);
      },
    };
  });
}

export const INPUT_SAMPLES = samples(param.input());
export const OUTPUT_SAMPLES = samples(param.output());

export function newSamples(steps: Launcher, kind: RingKind, length: number): Samples {
  const { element, parts } = SCALAR_TYPES[kind];
  return { buffer: steps.temporary((length * parts * bitsOf(element)) / 8), kind, length };
}
