// Tells someone who holds a board before a camera what to do next, and when to stop.

import { cheapest } from '../../camera/statistics.js';
import { note } from '../terminal.js';
import { describePattern } from './board-options.js';
import type { Collection } from './collection.js';
import type { Sighting } from './sighting.js';

const REGIONS = ['top left', 'top', 'top right', 'left', 'middle', 'right', 'bottom left', 'bottom', 'bottom right'];
const TILTS = ['to the left', 'upwards', 'to the right', 'downwards'];

/** The ninth of the left picture that has had the fewest corners. */
function barestRegion(sightings: readonly Sighting[]): string {
  const counts = REGIONS.map(() => 0);
  for (const { left, sizes } of sightings) {
    const [{ width, height }] = sizes;
    for (const { x, y } of left) counts[3 * Math.floor((3 * y) / height) + Math.floor((3 * x) / width)]++;
  }
  return cheapest(REGIONS, (region) => counts[REGIONS.indexOf(region)]);
}

export class Coach {
  readonly #collection: Collection;
  readonly #wanted: number;
  #taken = 0;
  #hasDoubtedBoard = false;
  #isInterrupted = false;
  readonly #interrupt = (): void => {
    this.#isInterrupted = true;
  };

  constructor(collection: Collection, wanted: number) {
    this.#collection = collection;
    this.#wanted = wanted;
    process.once('SIGINT', this.#interrupt);
    note(`show both cameras the whole board, and hold it still in ${wanted} places; Ctrl-C calibrates with fewer`);
  }

  get isDone(): boolean {
    return this.#isInterrupted || this.#taken >= this.#wanted;
  }

  advise(): void {
    const { picker, otherPattern } = this.#collection;
    if (!picker && otherPattern && !this.#hasDoubtedBoard) {
      this.#hasDoubtedBoard = true;
      note(`${describePattern(otherPattern)} inner corners show, which is not what --board says`);
    }
    const steady = picker?.steady ?? [];
    if (steady.length <= this.#taken) return;
    this.#taken = steady.length;
    const next = `; next, the picture's ${barestRegion(steady)}, tilted ${TILTS[this.#taken % TILTS.length]}`;
    note(`view ${this.#taken} of ${this.#wanted}${this.isDone ? '' : next}`);
  }

  /** From here on, Ctrl-C ends the command. */
  leave(): void {
    process.off('SIGINT', this.#interrupt);
  }
}
