// Warnings about results that would mislead if they passed in silence.

import { LONGEST_LIKELY_METRES } from '../../formats/calibration/reading.js';
import { describeOrigin, type Origin } from '../pairs/pair.js';
import type { AlignmentReport } from './align.js';
import type { Job } from './job.js';
import type { RigReport } from './rig/words.js';

/** Views that have nothing in common still agree on a few pixels by chance. */
const ALMOST_EMPTY = 0.1;

export function warnOfResults(
  { options, ranges, warnOnce }: Job,
  report: Origin & { density: number; rig?: RigReport; alignment?: AlignmentReport },
): void {
  const { density, rig, alignment } = report;
  if (alignment && Number.isNaN(alignment.before)) {
    warnOnce('align', `${describeOrigin(report)}: too few points match for --align to measure the rows`);
  }
  // A warning that named the cause says more.
  if (density < ALMOST_EMPTY && !ranges.hasWarned) {
    const causes = `the pictures have texture, and that ${rig ? 'the calibration and the range suit' : 'the range suits'} them`;
    const lower = options.minConfidence ? 'lower --min-confidence, or ' : '';
    const share = `only ${(100 * density).toFixed(1)}% of its pixels are known`;
    warnOnce('empty', `${describeOrigin(report)}: the map is almost empty, as ${share}; ${lower}check that ${causes}`);
  }
  const distances = options.depth ?? options.cloud ?? options.mesh;
  if (distances && rig && !rig.unit && rig.baseline > LONGEST_LIKELY_METRES) {
    const problem = `the calibration states no unit, and its baseline of ${Number(rig.baseline.toPrecision(5))}`;
    warnOnce('unit', `${problem} is hardly in metres, so neither are the distances; give --unit mm, cm or m`);
  }
}
