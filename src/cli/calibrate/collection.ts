// What a run has seen so far. The board's size need not be known, so sightings are sorted by kind, and one kind wins.

import type { Pattern } from '../../camera/solver/board.js';
import { cheapest } from '../../camera/statistics.js';
import { Picker } from './picker.js';
import { type Guesses, gapBetween, kindOf, type Miss, type Sighting } from './sighting.js';

/** A board that is partly out of the picture passes for a smaller one, so a larger wins with this share of the sightings. */
const RIVAL_SHARE = 0.25;

/** A jump of this share of the diagonal in one frame is a cut, as in a film made of stills. */
const CUT = 0.03;

/** From one look to the next. Infinity if they cannot be compared. */
function speedBetween(earlier: Sighting | undefined, later: Sighting | undefined): number {
  if (!earlier || !later || kindOf(earlier) !== kindOf(later)) return Infinity;
  return gapBetween(earlier, later) / ((later.pair.origin.frame as number) - (earlier.pair.origin.frame as number));
}

export class Collection {
  /** All the pairs of the source, looked at or not. */
  pairs = 0;
  /** Of stills only. */
  readonly looks: (Sighting | Miss)[] = [];
  /** The last board that was seen in place of the given one. */
  otherPattern: Pattern | undefined;
  readonly #given: Pattern | undefined;
  readonly #wanted: number;
  readonly #isFilm: boolean;
  readonly #pickers = new Map<string, Picker>();
  /** A frame waits for the next, which tells whether the board had come to rest. */
  #waiting: { readonly sighting: Sighting; readonly speed: number } | undefined;

  constructor(given: Pattern | undefined, wanted: number, isFilm: boolean) {
    this.#given = given;
    this.#wanted = wanted;
    this.#isFilm = isFilm;
  }

  /** That of the likeliest kind. */
  get picker(): Picker | undefined {
    const pickers = [...this.#pickers.values()].sort((a, b) => b.offered - a.offered);
    const rivals = pickers.filter(({ offered }) => offered >= RIVAL_SHARE * pickers[0].offered);
    return cheapest(rivals, ({ kept }) => -kept[0].left.length);
  }

  /** Until the given board turns up, any other is worth knowing of: people count squares for corners. */
  get guesses(): Guesses {
    const likeliest = this.picker?.kept[0].pattern;
    if (this.#given) return likeliest ? [this.#given] : [this.#given, undefined];
    return likeliest ? [undefined, likeliest] : [undefined];
  }

  add(look: Sighting | Miss): void {
    const given = this.#given;
    const seen = 'pattern' in look ? look : undefined;
    const isOther = seen && given && (seen.pattern.columns !== given.columns || seen.pattern.rows !== given.rows);
    if (isOther) this.otherPattern = seen.pattern;
    const sighting = isOther ? undefined : seen;
    if (this.#isFilm) {
      this.#advance(sighting);
      return;
    }
    this.looks.push(look);
    if (sighting) this.#offer(sighting, 0);
  }

  finish(): void {
    this.#advance(undefined);
  }

  #advance(next: Sighting | undefined): void {
    const speed = speedBetween(this.#waiting?.sighting, next);
    if (this.#waiting) this.#offer(this.#waiting.sighting, Math.min(this.#waiting.speed, speed));
    this.#waiting = next && { sighting: next, speed };
  }

  #offer(sighting: Sighting, speed: number): void {
    const picker = this.#pickers.get(kindOf(sighting)) ?? new Picker(this.#wanted, this.#isFilm);
    this.#pickers.set(kindOf(sighting), picker);
    picker.offer({ ...sighting, speed: speed < CUT ? speed : undefined });
  }
}
