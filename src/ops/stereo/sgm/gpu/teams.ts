// How a team of threads shares one pixel's disparities: each member holds a run of them in registers.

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

export const GROUP_SIZE = 128;

export interface TeamShape {
  readonly size: number;
  /** A multiple of 4. */
  readonly perMember: number;
}

/** Some words of a member's run, and where they lie in a pixel. */
interface Piece {
  readonly first: number;
  readonly words: number;
  readonly offset: Value;
}

/**
 * A run's bytes move as pieces of 4, 2 or 1 words. A pixel in a volume has every member's first piece, then every member's
 * second, so that a team's accesses are aligned and adjacent whatever the run's length. Indices count words, because
 * volumes may pass 4 GiB.
 */
function piecesOf({ size, perMember }: TeamShape, member: Value): Piece[] {
  const pieces: Piece[] = [];
  const runWords = perMember / 4;
  for (let first = 0, words = 4; first < runWords; first += words) {
    while (first + words > runWords) words /= 2;
    pieces.push({ first, words, offset: member.mul(words).add(size * first) });
  }
  return pieces;
}

export class DisparityTeam extends Team {
  /** Whether this member lies beyond the volumes' disparities. */
  readonly isIdle: Value;
  private readonly pieces: readonly Piece[];
  private readonly pixelWords: number;

  /** Volumes are laid out for teams of the `whole` shape. A larger team's runs each lie within one of those pieces. */
  constructor(whole: TeamShape, { size, perMember }: TeamShape = whole) {
    super(size);
    const [words, wholeWords] = [perMember / 4, whole.perMember / 4];
    const lastMember = (whole.size * wholeWords) / words - 1;
    this.isIdle = lastMember < size - 1 ? this.member.gt(lastMember) : constant(0, 'bool');
    const word = min(this.member, lastMember).mul(words);
    const owner = word.to('u32').div(wholeWords).to('i32');
    const inRun = word.sub(owner.mul(wholeWords));
    const withinPiece = piecesOf(whole, owner).reduce(
      (found, { first, offset }) => select(inRun.ge(first), offset.add(inRun).sub(first), found),
      word,
    );
    this.pieces =
      size === whole.size
        ? piecesOf(whole, this.member)
        : [{ first: 0, words, offset: withinPiece.assumeMultipleOf(words) }];
    this.pixelWords = whole.size * wholeWords;
  }

  /** This member's run of a pixel's bytes, as words. */
  load(volume: Memory, pixel: Value): Value {
    return concat(this.pieces.map(({ offset, words }) => volume.load(pixel.mul(this.pixelWords).add(offset), words)));
  }

  store(volume: Memory, pixel: Value, run: Value): void {
    for (const { offset, first, words } of this.pieces) {
      volume.store(pixel.mul(this.pixelWords).add(offset), slice(run, first, words));
    }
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
