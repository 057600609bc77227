// The way into the drivers' C interfaces.

import type Koffi from 'koffi';
import { packages } from '#packages';
import { loadFailure } from './native-package.js';

/** A driver's compiler runs on the stack that koffi gives a call on another thread, by default only 128 KiB. */
export const COMPILER_STACK_BYTES = 2 ** 23;

export async function loadKoffi(): Promise<typeof Koffi> {
  const koffi = await packages.koffi().catch((error) => {
    throw loadFailure('koffi', error);
  });
  try {
    if ((koffi.config().async_stack_size ?? 0) < COMPILER_STACK_BYTES) {
      koffi.config({ async_stack_size: COMPILER_STACK_BYTES });
    }
  } catch {
    // The program has used koffi already, which fixes its settings.
  }
  return koffi;
}
