// Stores an expression one element at a time, where its code is too long to repeat for each lane.

import type { Traits } from '../../devices/backend.js';
import { bytesOf } from '../../image/dtype.js';
import { forRange, variable } from '../../kernel/control.js';
import { bitsOf, integerOf } from '../../kernel/ir.js';
import { constant } from '../../kernel/value.js';
import type { Expression, FusedInput } from '../plan/expression.js';
import { defineItemKernel } from '../plan/kernel.js';
import type { StoredImage } from '../plan/layout.js';
import * as param from '../plan/param.js';
import type { Launcher } from '../plan/steps.js';

/** Emulated f64 of this cost takes seconds to compile if each of a thread's elements has its own copy of the code. */
export const MAX_UNROLLED_EMULATION = 10;

export function suitsElements(expression: Expression, { emulatesF64 }: Traits): boolean {
  return emulatesF64 && expression.costInF64 > MAX_UNROLLED_EMULATION;
}

/** Each item is one element, or a word of narrow ones, which a loop fills. */
const storeElements = defineItemKernel({
  name: 'elements',
  parameters: { image: param.fused, target: param.output() },
  item(index, { image, target }) {
    const bits = bitsOf(image.dtype);
    if (bits >= 32) return target.as(image.dtype).store(index, image.at(image.elementRun(index, 1)));
    const word = variable(constant(0, 'u32'));
    forRange(0, 32 / bits, (lane) => {
      const element = image.at(image.elementRun(index.mul(32 / bits).add(lane), 1));
      word.set(word.get().or(element.to(integerOf(bits, false)).to('u32').shl(lane.mul(bits))));
    });
    target.as('u32').store(index, word.get());
  },
});

export function storeByElements(steps: Launcher, image: FusedInput, { buffer: target, dtype }: StoredImage): void {
  steps.forEach(storeElements, undefined, target.bytes / Math.max(4, bytesOf(dtype)), { image, target });
}
