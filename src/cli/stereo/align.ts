// --align. A film or a camera is one rig, so it is measured once. A folder's pairs may each come from another.

import type { Device } from '../../devices/device.js';
import type { Image } from '../../image/image.js';
import { alignRows, moveRows, type RowAlignment } from '../../ops/stereo/survey/align.js';

/** What `--json` prints of it. */
export type AlignmentReport = Omit<RowAlignment, 'right'>;

export class RowAligner {
  readonly #isOneRig: boolean;
  #latest: AlignmentReport | undefined;

  constructor(isOneRig: boolean) {
    this.#isOneRig = isOneRig;
  }

  /** Of the views that were last aligned. */
  get report(): AlignmentReport | undefined {
    return this.#latest;
  }

  /** Gives the right view, moved. */
  async align(left: Image, right: Image, device: Device): Promise<Image> {
    if (!this.#isOneRig || !this.#latest || Number.isNaN(this.#latest.before)) {
      const { matrix, before, after } = await alignRows(left, right, { device });
      this.#latest = { matrix, before, after };
    }
    return moveRows(right, this.#latest.matrix);
  }
}

export function describeAlignment({ before, after }: AlignmentReport): string {
  if (Number.isNaN(before)) return 'left alone, as too few points match to measure them';
  const apart = `${before.toFixed(2)} px apart`;
  return after === before ? `${apart}, and left alone` : `were ${apart}, and are now ${after.toFixed(2)}`;
}
