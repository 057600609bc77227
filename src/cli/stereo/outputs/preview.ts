// The disparities as a colour picture.

import type { DisparityRange } from '../../../camera/calibration.js';
import { read } from '../../../engine/run/read.js';
import type { Pixels } from '../../../image/image.js';
import { colorize } from '../../../ops/color/colorize.js';
import { max, min } from '../../../ops/reduce/reductions.js';
import type { Job } from '../job.js';
import type { Match } from '../match.js';
import { drawKey, type Span } from './key.js';

export async function drawPreview({ source, film, options, rig }: Job, match: Match): Promise<Pixels> {
  // Colours that followed each frame's own extremes would flicker.
  const own = source.kind === 'still' ? await extremesOf(match) : spanOf(match.range);
  const span = film?.widenSpan(own) ?? own;
  const picture = await read(colorize(match.disparity, span));
  const cameraInMetres = rig?.calibration.unit === 'm' ? match.camera : undefined;
  if (options.key) await drawKey(picture, span, match.disparity.device, cameraInMetres);
  return picture;
}

function spanOf({ minDisparity, disparities }: DisparityRange): Span {
  return { min: minDisparity, max: minDisparity + disparities };
}

async function extremesOf({ disparity, range }: Match): Promise<Span> {
  const [low, high] = (await read([min(disparity), max(disparity)])).map(({ data }) => data[0]);
  return low < high ? { min: low, max: high } : spanOf(range);
}
