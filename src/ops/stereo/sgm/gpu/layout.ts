// How a GPU cuts the work: rows into bands that fit its memory, and a pixel's disparities among a team.

import type { StoredImage, Traits } from '../../../../engine/index.js';
import { roundUp } from '../../../../image/integers.js';
import { type Band, bandsOf } from '../bands.js';
import { DISPARITY_ALIGNMENT } from '../path-cost.js';
import type { MatchSettings } from '../search.js';
import { type TeamShape, teamShape } from './teams.js';

/** Disparities for each thread: few along rows, where the walk's latency counts, and 16 bytes' worth elsewhere. */
const PER_MEMBER = { alongRows: 4, elsewhere: 16 };

export interface GpuLayout {
  /** Disparities in a volume. */
  readonly depth: number;
  /** Directions, without their opposites. */
  readonly axes: number;
  /** One row of a volume, which is padded as the images' rows are. */
  readonly rowBytes: number;
  readonly alongRows: TeamShape;
  readonly acrossRows: TeamShape;
  readonly bands: readonly Band[];
}

export function gpuLayout(image: StoredImage, { disparities, paths }: MatchSettings, traits: Traits): GpuLayout {
  const { perMember } = teamShape(roundUp(disparities, DISPARITY_ALIGNMENT), PER_MEMBER.elsewhere, traits);
  const depth = roundUp(disparities, perMember);
  const axes = paths / 2;
  const rowBytes = image.rowPixels * depth;
  const volumeBytes = Math.min(traits.maxBufferBytes / axes, traits.scratchBytes / (paths + 1));
  return {
    depth,
    axes,
    rowBytes,
    alongRows: teamShape(depth, PER_MEMBER.alongRows, traits),
    acrossRows: teamShape(depth, PER_MEMBER.elsewhere, traits),
    bands: bandsOf(image.height * image.batch, Math.max(1, Math.floor(volumeBytes / rowBytes))),
  };
}
