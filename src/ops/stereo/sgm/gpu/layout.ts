// How a GPU cuts the work: rows into bands that fit its memory, and a pixel's disparities among a team.

import type { StoredImage, Traits } from '../../../../engine/index.js';
import { clampNumber, nextPowerOfTwo, roundUp } from '../../../../image/integers.js';
import { type Band, bandsOf } from '../bands.js';
import { DISPARITY_ALIGNMENT } from '../path-cost.js';
import type { MatchSettings } from '../search.js';
import { type Gait, gaitOf, type PathKind, volumesOf } from './gaits.js';
import type { TeamShape } from './teams.js';

/** The most disparities for each member of a team, and the most where the team would otherwise outgrow the device's own. */
const PER_MEMBER = { usual: 20, most: 32 };

export interface GpuLayout {
  readonly shape: TeamShape;
  /** Disparities in a volume. */
  readonly depth: number;
  /** One row of a volume, which is padded as the images' rows are. */
  readonly rowBytes: number;
  readonly gaits: readonly Gait[];
  /** Whether there are more paths than the GPU holds at once. */
  readonly isCrowded: boolean;
  readonly bands: readonly Band[];
}

export function gpuLayout(image: StoredImage, { disparities, paths }: MatchSettings, traits: Traits): GpuLayout {
  const least = roundUp(disparities, DISPARITY_ALIGNMENT);
  const [fewest, most] = [PER_MEMBER.most, PER_MEMBER.usual].map((perMember) => nextPowerOfTwo(least / perMember));
  const size = clampNumber(traits.teamSize, fewest, most);
  const shape = { size, perMember: roundUp(least / size, 4) };
  const depth = size * shape.perMember;
  const [rows, rowBytes] = [image.height * image.batch, image.rowPixels * depth];
  const kinds: PathKind[] = paths === 8 ? ['rows', 'columns', 'diagonals'] : ['rows', 'columns'];
  // These kernels take about four times the registers that let a GPU hold all its threads.
  const isCrowded = 4 * size * (2 * rows + (paths / 2 - 1) * image.width) > traits.threads;

  const pairing = (forced: readonly PathKind[]) => {
    const gaits = kinds.map((kind) => {
      const crowd = { paths: kind === 'rows' ? rows : image.width, mustPair: forced.includes(kind), isCrowded };
      return gaitOf(kind, shape, crowd, traits);
    });
    const volumes = gaits.map(volumesOf);
    const withCosts = volumes.reduce((count, more) => count + more, 1);
    const bytes = Math.min(traits.maxBufferBytes / Math.max(...volumes), traits.scratchBytes / withCosts);
    return { gaits, rowsThatFit: Math.max(1, Math.floor(bytes / rowBytes)) };
  };
  const common = { shape, depth, rowBytes, isCrowded };
  // Pairing diagonals makes up for the memory that a team's unused lanes take.
  const whole = pairing(depth > least ? ['diagonals'] : []);
  if (whole.rowsThatFit >= rows) return { ...common, gaits: whole.gaits, bands: bandsOf(rows, rows) };

  // Only paired paths cross from band to band, and only between two segments.
  const { gaits, rowsThatFit } = pairing(kinds);
  const steps = Math.min(nextPowerOfTwo(rowsThatFit + 1) / 2, Math.max(...gaits.map((gait) => gait.steps)));
  return {
    ...common,
    gaits: gaits.map((gait) => ({ ...gait, steps: Math.min(gait.steps, steps) })),
    bands: bandsOf(rows, rowsThatFit - (rowsThatFit % steps)),
  };
}
