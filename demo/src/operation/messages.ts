// What the page and its worker say to each other.

import type { DeviceKind } from 'foveal';
import type { Timing } from '../page/timing.js';

export interface Job {
  readonly code: string;
  readonly amount: number;
  readonly deviceKind: DeviceKind;
  /** Sent once to each worker. */
  readonly picture?: ImageBitmap;
}

export type Outcome = { readonly picture: ImageBitmap; readonly timing: Timing } | { readonly mistake: string };

/** The visitor's own JavaScript runs between `tracing` and `traced`. */
export type Reply = 'tracing' | 'traced' | Outcome;
