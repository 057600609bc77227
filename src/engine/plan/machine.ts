import type { Traits } from '../../devices/backend.js';
import { bitsOf, type Element } from '../../kernel/ir.js';

/** As much of a device's traits as may go into a variant. */
export type Machine = Pick<Traits, 'schedule' | 'emulatesF64' | 'weighsPairs'>;

/** Emulated 64-bit arithmetic is so much code that it must not be unrolled. */
export function isEmulated(element: Element, { emulatesF64 }: Machine): boolean {
  return emulatesF64 && bitsOf(element) === 64;
}

/** About how many instructions one float operation takes. */
export function slowdownOf(element: Element, machine: Machine): number {
  return element === 'f64' && isEmulated(element, machine) ? 48 : 1;
}
