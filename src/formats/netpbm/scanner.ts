// The text of PBM, PGM, PPM and PFM files.

import { describeValue } from '../../image/checks.js';
import { badFile } from '../bytes.js';

const [TAB, LINE_FEED, RETURN, SPACE, HASH, ZERO] = [9, 10, 13, 32, 35, 48];
const LONGEST_WORD = 64;

const isSpace = (byte: number): boolean => byte === SPACE || (byte >= TAB && byte <= RETURN);

/** Reads words that white space and `#` comments separate. */
export class Scanner {
  readonly #bytes: Uint8Array;
  position: number;

  constructor(bytes: Uint8Array, position: number) {
    this.#bytes = bytes;
    this.position = position;
  }

  word(name: string): string {
    const start = this.#passWord(name);
    return String.fromCharCode(...this.#bytes.subarray(start, this.position));
  }

  integer(name: string, min: number, max: number): number {
    const start = this.#passWord(name);
    let value = 0;
    for (let at = start; at < this.position; at++) {
      const digit = this.#bytes[at] - ZERO;
      value = digit >= 0 && digit <= 9 ? value * 10 + digit : NaN;
    }
    if (value >= min && value <= max) return value;
    this.position = start;
    throw badFile(`its ${name} must be a whole number from ${min} to ${max}, but is ${describeValue(this.word(name))}`);
  }

  /** A sample of a text PBM, which needs no white space after it. */
  bit(): number {
    this.#passSeparators('next sample');
    const digit = this.#bytes[this.position++] - ZERO;
    if (digit !== 0 && digit !== 1) throw badFile('its samples must be 0 or 1');
    return digit;
  }

  #passSeparators(nextName: string): void {
    while (this.#atSeparator()) {
      if (this.#bytes[this.position] === HASH) this.#passComment();
      else this.position++;
    }
    if (this.position >= this.#bytes.length) throw badFile(`it is truncated before its ${nextName}`);
  }

  /** Moves past the next word, and returns where it starts. */
  #passWord(name: string): number {
    const bytes = this.#bytes;
    this.#passSeparators(name);
    const start = this.position;
    while (this.position < bytes.length && !this.#atSeparator()) {
      if (++this.position - start > LONGEST_WORD) throw badFile(`its ${name} is not a number`);
    }
    return start;
  }

  #atSeparator(): boolean {
    const byte = this.#bytes[this.position];
    return byte === HASH || isSpace(byte);
  }

  #passComment(): void {
    const bytes = this.#bytes;
    while (this.position < bytes.length && bytes[this.position] !== LINE_FEED && bytes[this.position] !== RETURN) {
      this.position++;
    }
  }
}
