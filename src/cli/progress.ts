// Progress on stderr: a bar on a terminal, and an occasional line in a log.

import { eraseLine } from './terminal.js';

const BAR_LENGTH = 24;
const LOG_INTERVAL_MILLISECONDS = 10_000;

export class Progress {
  readonly #total: number | undefined;
  readonly #stream: NodeJS.WriteStream;
  readonly #start = performance.now();
  #lastLogged = this.#start;
  #done = 0;

  /** Without a total, there is a count and no bar. */
  constructor(total: number | undefined, stream: NodeJS.WriteStream = process.stderr) {
    this.#total = total;
    this.#stream = stream;
    this.#draw();
  }

  get seconds(): number {
    return (performance.now() - this.#start) / 1000;
  }

  /** Counts one frame. Whatever `print` prints appears above the bar. */
  advance(print: () => void): void {
    this.erase();
    print();
    this.#done++;
    this.#draw();
  }

  erase(): void {
    eraseLine(this.#stream);
  }

  #draw(): void {
    if (this.#stream.isTTY) {
      // A line that wrapped could not be erased.
      this.#stream.write(`${this.#bar()}${this.#status()}`.slice(0, (this.#stream.columns || 80) - 1));
    } else if (performance.now() - this.#lastLogged >= LOG_INTERVAL_MILLISECONDS) {
      this.#lastLogged = performance.now();
      this.#stream.write(`${this.#status()}\n`);
    }
  }

  #bar(): string {
    if (this.#total === undefined) return '';
    return `[${'#'.repeat(Math.floor((BAR_LENGTH * this.#done) / this.#total)).padEnd(BAR_LENGTH, '-')}] `;
  }

  #status(): string {
    const count = this.#total === undefined ? `${this.#done} done` : `${this.#done}/${this.#total} frames`;
    if (this.#done === 0) return count;
    const rate = this.#done / this.seconds;
    if (this.#total === undefined) return `${count}, ${rate.toFixed(1)} a second`;
    const left = Math.ceil((this.#total - this.#done) / rate);
    return `${count}, ${rate.toFixed(1)} a second, ${Math.floor(left / 60)}:${String(left % 60).padStart(2, '0')} left`;
  }
}
