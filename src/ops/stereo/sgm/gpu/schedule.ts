// Semi-global matching on a GPU, a band at a time: a cost volume, the paths' volumes, then the winners.

import { times } from '../../../../image/integers.js';
import type { MatchPlan, MatchSettings } from '../search.js';
import { type Boundaries, GpuStages } from './stages.js';

export function planOnGpu(plan: MatchPlan, settings: MatchSettings): void {
  const stages = new GpuStages(plan, settings);
  const { bands } = stages.layout;
  const boundaries = times(bands.length + 1, () => stages.newBoundary());
  const around = (at: number): Boundaries | undefined =>
    bands.length > 1 ? { above: boundaries[at], below: boundaries[at + 1] } : undefined;

  const rightKeys = stages.newRightKeys();
  // Bands are finished from the top, so the upward paths must first be brought to every boundary.
  for (let at = bands.length - 1; at > 0; at--) {
    stages.paths(bands[at], stages.costs(bands[at]), { boundaries: around(at), upwardOnly: true });
  }
  for (const [at, band] of bands.entries()) {
    const families = stages.paths(band, stages.costs(band), { boundaries: around(at) });
    stages.winners(band, families, rightKeys);
  }
  stages.rightView(rightKeys);
}
