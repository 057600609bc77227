// How a team of threads shares one pixel's disparities: each member holds a run of them in registers.

import type { Traits } from '../../../../engine/index.js';
import { clampNumber, nextPowerOfTwo } from '../../../../image/integers.js';
import {
  concat,
  constant,
  laneOf,
  type Memory,
  min,
  perLane,
  select,
  slice,
  Team,
  type Value,
} from '../../../../kernel/index.js';

export interface TeamShape {
  readonly size: number;
  readonly perMember: number;
  /** Whether the team holds more disparities than the volumes do. */
  readonly overhangs: boolean;
}

const MAX_PER_MEMBER = 32;

/** `depth` is the disparities in a volume. Members hold more than `preferred` where a team would otherwise be too large. */
export function teamShape(depth: number, preferred: number, { teamSize }: Traits): TeamShape {
  const held = nextPowerOfTwo(depth);
  const perMember = clampNumber(held / teamSize, preferred, MAX_PER_MEMBER);
  return { size: held / perMember, perMember, overhangs: held > depth };
}

export class DisparityTeam extends Team {
  readonly perMember: number;
  /** This member's first disparity. */
  readonly first: Value;
  /** Whether the volumes hold this member's disparities. */
  readonly isStored: Value;
  private readonly depth: Value;

  constructor({ size, perMember, overhangs }: TeamShape, depth: Value) {
    super(size);
    this.depth = depth;
    this.perMember = perMember;
    this.first = this.member.mul(perMember);
    this.isStored = overhangs ? this.first.lt(this.depth) : constant(1, 'bool');
  }

  /** Volumes are addressed in words, because they may pass 4 GiB. Members that overhang point at the last run. */
  wordOf(pixel: Value): Value {
    const inPixel = min(this.first, this.depth.sub(this.perMember)).shr(2);
    return pixel
      .mul(this.depth.shr(2))
      .add(inPixel)
      .assumeMultipleOf(this.perMember / 4);
  }

  loadWords(volume: Memory, pixel: Value): Value {
    return volume.load(this.wordOf(pixel), this.perMember / 4);
  }

  /** Each lane gets the value of the disparity `count` below it, and the lowest get `edge`. */
  fromBelow(values: Value, edge: number, count = 1): Value {
    const kept = values.lanes - count;
    const passed = perLane([slice(values, kept, count)], (lane) => this.from(this.member.sub(1), lane));
    return concat([select(this.member.eq(0), edge, passed), slice(values, 0, kept)]);
  }

  fromAbove(values: Value, edge: number): Value {
    const passed = this.from(this.member.add(1), laneOf(values, 0));
    return concat([slice(values, 1, values.lanes - 1), select(this.member.eq(this.size - 1), edge, passed)]);
  }
}
