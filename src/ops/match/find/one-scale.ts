// Searches at one scale, verifying candidates only until enough of the best are known.

import { findFlaws } from './flaws.js';
import { findCandidates } from './minima.js';
import type { Pattern } from './pattern.js';
import { take } from './ranking.js';
import type { Candidate, Search } from './search.js';
import { withoutOverlaps } from './suppress.js';
import { survivors, worstMismatches } from './verify.js';

export interface Findings {
  /** These reach the search's score. */
  readonly found: Candidate[];
  /** These are copies but for one place, and may not. */
  readonly flawed: Candidate[];
}

export async function searchScale(search: Search, pattern: Pattern, scale: number): Promise<Findings> {
  const ranked = await findCandidates(search, search.image, await pattern.at(scale), scale);
  const candidates = withoutOverlaps(ranked, pattern.isFlat);
  const findings: Findings = { found: [], flawed: [] };
  for (let count = search.enough; ; count *= 2) {
    const next = take(candidates, count);
    const verified = survivors(search, await worstMismatches(search, pattern, scale, next));
    const flaws = scale === 1 ? await findFlaws(search, pattern, verified) : undefined;
    for (const candidate of verified) {
      const mismatch = flaws?.get(candidate);
      if (mismatch === undefined) findings.found.push(candidate);
      else findings.flawed.push({ ...candidate, mismatch });
    }
    if (next.length < count) return findings;
    // Verifying only raises a mismatch, so no later candidate can do better than this.
    const { mismatch: bound } = next[count - 1];
    if (findings.found.filter(({ mismatch }) => mismatch <= bound).length >= search.enough) return findings;
  }
}
