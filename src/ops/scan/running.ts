// The arithmetic of scans: within a run's lanes, across a team's runs, and from one step to the next.

import type { Traits } from '../../engine/index.js';
import { type DType, isFloat } from '../../image/dtype.js';
import {
  concat,
  constant,
  type Element,
  isNarrow,
  repeatAll,
  select,
  slice,
  type Team,
  type Value,
} from '../../kernel/index.js';
import { combinerOf, neutralRun, type Operator, wordOf } from '../reduce/operators.js';

export interface Arithmetic {
  readonly operator: Operator;
  readonly element: Element;
  readonly identity: number;
}

/**
 * What a stretch of a line comes to. With keys, `value` covers only its last segment, and `head` is a u32 that is not 0
 * where that segment starts inside the stretch.
 */
export type Stretch = readonly [value: Value, head?: Value];

export function sumOf(element: Element): Arithmetic {
  return { operator: 'sum', element, identity: 0 };
}

/** The type that a scan works in. Sums of integers stay exact until they are stored as floats. */
export function runningTypeOf(operator: Operator, source: DType, result: DType, { schedule }: Traits): Element {
  if (!isFloat(result)) return wordOf(result);
  if (operator !== 'sum' || isFloat(source)) return source === 'f64' ? source : result;
  // No image has enough narrow integers to pass 2⁵³, and Wasm converts an i64 one lane at a time.
  return schedule === 'cpu' && isNarrow(source) ? 'f64' : 'i64';
}

/** Eight threads read a whole cache line, which is worth barriers on a device that has no larger team. */
export function fullTeamOf({ teamSize }: Traits): number {
  return Math.max(teamSize, 8);
}

export function mapStretch(stretch: Stretch, change: (part: Value, index: number) => Value): Stretch {
  return (stretch as readonly Value[]).map(change) as unknown as Stretch;
}

/** Scans runs in which lanes `period` apart follow each other on a line. */
export class Scanner {
  readonly arithmetic: Arithmetic;
  readonly period: number;
  private readonly isSegmented: boolean;

  constructor(arithmetic: Arithmetic, period: number, isSegmented = false) {
    this.arithmetic = arithmetic;
    this.period = period;
    this.isSegmented = isSegmented;
  }

  nothing(lanes: number): Stretch {
    const { operator, element, identity } = this.arithmetic;
    const value = neutralRun(operator, { element, lanes }, identity);
    return this.isSegmented ? [value, constant(0, 'u32').splat(lanes)] : [value];
  }

  /** `first`, followed by `second`. The one with fewer lanes is repeated. */
  join(first: Stretch, second: Stretch): Stretch {
    const lanes = Math.max(first[0].lanes, second[0].lanes);
    const [[a, aHead], [b, bHead]] = [first, second].map((side) => this.repeated(side, lanes));
    const joined = combinerOf(this.arithmetic.operator)(a, b);
    return bHead ? [select(bHead.ne(0), b, joined), aHead ? aHead.or(bHead) : bHead] : [joined];
  }

  /** The inclusive scan of one run. */
  withinRun(run: Stretch): Stretch {
    let scanned = run;
    for (let distance = this.period; distance < run[0].lanes; distance *= 2) {
      scanned = this.join(this.shifted(scanned, distance), scanned);
    }
    return scanned;
  }

  /** A scanned run's last step, repeated to fill `lanes`. */
  totalOf(scanned: Stretch, lanes = this.period): Stretch {
    const last = mapStretch(scanned, (part) => slice(part, part.lanes - this.period, this.period));
    return this.repeated(last, lanes);
  }

  /** From each member's total: what the members before this one come to, and what all do. */
  withinTeam(team: Team, total: Stretch): { before: Stretch; all: Stretch } {
    const nothing = this.nothing(total[0].lanes);
    const behind = (stretch: Stretch, distance: number): Stretch =>
      mapStretch(stretch, (part, at) =>
        select(team.member.ge(distance), team.from(team.member.sub(distance), part), nothing[at] as Value),
      );
    let scanned = total;
    for (let distance = 1; distance < team.size; distance *= 2) scanned = this.join(behind(scanned, distance), scanned);
    return { before: behind(scanned, 1), all: mapStretch(scanned, (part) => team.from(team.size - 1, part)) };
  }

  /** The results for a run, from its own scan and from what comes before it. */
  results(before: Stretch | undefined, run: Stretch, scanned: Stretch, exclusive: boolean): Value {
    const own = exclusive ? this.shifted(scanned, this.period) : scanned;
    const [value] = before ? this.join(before, own) : own;
    return exclusive && run[1] ? select(run[1].ne(0), this.nothing(value.lanes)[0], value) : value;
  }

  private shifted(stretch: Stretch, distance: number): Stretch {
    const { lanes } = stretch[0];
    const nothing = this.nothing(lanes);
    return mapStretch(stretch, (part, at) => slice(concat([nothing[at] as Value, part]), lanes - distance, lanes));
  }

  private repeated(stretch: Stretch, lanes: number): Stretch {
    return mapStretch(stretch, (part) => repeatAll(part, lanes / part.lanes));
  }
}
