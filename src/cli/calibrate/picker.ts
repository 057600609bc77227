// Keeps the sharpest, stillest and most varied of a stream of sightings, in bounded memory.

import { cheapest } from '../../camera/statistics.js';
import { diagonalOf, gapBetween, type Sighting } from './sighting.js';

export interface Candidate extends Sighting {
  /** How far the board moves from one frame to the next, as a share of the picture's diagonal, if that is known. */
  readonly speed?: number;
}

interface Gap {
  readonly ends: readonly [Candidate, Candidate];
  readonly length: number;
}

/** Frames nearer than this, as a share of the diagonal, are one view. */
const SAME_VIEW = 0.02;

/** A hand that tries to hold still stays below this speed. */
const STEADY = 0.001;

/** A frame is poor if its fault is this many times that of the one a quarter of the way down from the best. */
const POOR = 1.5;
/** Poor frames are better than too few. */
const ENOUGH = 12;

/** In pixels. Motion counts beside blur: it shears a rolling shutter's picture, and parts two cameras that are out of step. */
function faultOf(candidate: Candidate): number {
  return candidate.blur + (candidate.speed ?? 0) * diagonalOf(candidate);
}

export class Picker {
  /** How many sightings it was offered. */
  offered = 0;
  readonly #wanted: number;
  readonly #isFilm: boolean;
  #kept: Candidate[] = [];
  #gaps: Gap[] = [];

  /** A film repeats itself and has poor frames, whereas stills are only thinned if they are too many. */
  constructor(wanted: number, isFilm: boolean) {
    this.#wanted = wanted;
    this.#isFilm = isFilm;
  }

  get kept(): readonly Candidate[] {
    return this.#kept;
  }

  /** Those in which the board was held still. */
  get steady(): Candidate[] {
    return this.#kept.filter(({ speed = Infinity }) => speed < STEADY);
  }

  offer(candidate: Candidate): void {
    this.offered++;
    for (const other of this.#kept) this.#gaps.push({ ends: [other, candidate], length: gapBetween(other, candidate) });
    this.#kept.push(candidate);
    // A film keeps spares, since which frames are poor is known only at its end.
    this.#thin(this.#isFilm ? 2 * this.#wanted : this.#wanted);
  }

  /** The final choice, in the order that they came. */
  pick(): readonly Candidate[] {
    if (this.#isFilm) {
      const ranked = this.#kept.toSorted((a, b) => faultOf(a) - faultOf(b));
      const limit = POOR * faultOf(ranked[ranked.length >> 2]);
      for (const candidate of ranked.slice(ENOUGH)) if (faultOf(candidate) > limit) this.#drop(candidate);
    }
    this.#thin(this.#wanted);
    return this.#kept;
  }

  /** Drops the worse of the two that are most alike, until they are few and varied enough. */
  #thin(limit: number): void {
    while (this.#gaps.length > 0) {
      const { ends, length } = cheapest(this.#gaps, (gap) => gap.length);
      if (this.#kept.length <= limit && !(this.#isFilm && length < SAME_VIEW)) return;
      this.#drop(ends[faultOf(ends[1]) < faultOf(ends[0]) ? 0 : 1]);
    }
  }

  #drop(candidate: Candidate): void {
    this.#kept = this.#kept.filter((other) => other !== candidate);
    this.#gaps = this.#gaps.filter(({ ends }) => !ends.includes(candidate));
  }
}
