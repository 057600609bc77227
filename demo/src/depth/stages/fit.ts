// Whether a rig's calibration suits a pair.

import { type Calibration, FovealError, rectify, scaleCalibration } from 'foveal';
import { unlessRefused } from '../../page/explain.js';
import type { Size } from '../../page/words.js';
import { inFilesTerms, parseFiles, type Rig } from '../inputs/rig.js';
import type { Pair } from './frame.js';
import type { Setup } from './setup.js';

export type Misfit =
  | { readonly kind: 'lens' }
  | { readonly kind: 'size'; readonly stated?: Size; readonly canRescale: boolean }
  | { readonly kind: 'reading'; readonly reason: string };

/** At most one of the two. */
export interface Fit {
  readonly calibration?: Calibration;
  readonly misfit?: Misfit;
}

export function statedSizeOf({ raw, rectified }: Calibration): Size | undefined {
  const { width, height } = [raw?.left, raw, rectified].find((part) => part?.width !== undefined) ?? {};
  return width && height ? { width, height } : undefined;
}

function readFor({ files }: Rig, { width, height }: Size, { lens, unit, reverse, isRectified }: Setup): Calibration {
  const options = { lens, unit, reverse };
  // A file that serves several sizes may lack this one, which is then reported like any other misfit.
  const whole = unlessRefused(() => parseFiles(files, { ...options, width, height })) ?? parseFiles(files, options);
  return isRectified && whole.rectified ? { rectified: whole.rectified, unit: whole.unit } : whole;
}

/** Operations are lazy, so trying `rectify` computes nothing. */
export function fitRig(rig: Rig | undefined, pair: Pair, setup: Setup): Fit {
  if (!rig) return {};
  if (rig.lensChoice === 'needed' && !setup.lens) return { misfit: { kind: 'lens' } };
  const suits = (calibration: Calibration): boolean => !!unlessRefused(() => rectify(...pair, calibration));
  try {
    const calibration = readFor(rig, pair[0], setup);
    if (suits(calibration)) return { calibration };
    const stated = statedSizeOf(calibration);
    const rescaled = stated && scaleCalibration(calibration, pair[0].width / stated.width);
    const canRescale = !!rescaled && suits(rescaled);
    return canRescale && setup.isRescaled
      ? { calibration: rescaled }
      : { misfit: { kind: 'size', stated, canRescale } };
  } catch (error) {
    if (!(error instanceof FovealError)) throw error;
    return { misfit: { kind: 'reading', reason: inFilesTerms(rig.files, error) } };
  }
}
