// Guesses how long a launch will take, from the last one of the same program.

import { ceilDivide } from '../../image/integers.js';

export interface Launch {
  readonly program: object;
  readonly groups: number;
  /** Of all its buffers, as a measure of its size. */
  readonly bytes: number;
}

export class Forecast {
  private readonly threads: number;
  private readonly millisecondsPerByte = new WeakMap<object, number>();

  constructor(threads: number) {
    this.threads = threads;
  }

  learn({ program, groups, bytes }: Launch, groupMilliseconds: number): void {
    this.millisecondsPerByte.set(program, (groupMilliseconds * groups) / bytes);
  }

  /** Infinite for a program that has not run. */
  milliseconds({ program, groups, bytes }: Launch): number {
    const group = ((this.millisecondsPerByte.get(program) ?? Infinity) * bytes) / groups;
    return group * ceilDivide(groups, this.threads);
  }
}
