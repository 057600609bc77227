// How a plane's code reads the neighbourhood of its cell.

import type { DType } from '../../image/dtype.js';
import { builder } from '../../kernel/builder.js';
import { concat, slice } from '../../kernel/lanes.js';
import type { Memory } from '../../kernel/memory.js';
import type { Operand, Value } from '../../kernel/value.js';

export interface WindowSource {
  readonly memory: Memory;
  readonly pitch: Value;
  readonly channels: number;
  readonly lanes: number;
  readonly as: DType;
  /** GPUs load aligned runs once and slide them in registers, whereas a CPU loads at any offset for the same cost. */
  readonly prefersAligned: boolean;
}

export class Window {
  private readonly source: WindowSource;
  private readonly origin: Value;
  private readonly loaded = new Map<string, Value>();

  constructor(source: WindowSource, origin: Value) {
    this.source = source;
    this.origin = origin;
  }

  get channels(): number {
    return this.source.channels;
  }

  /** The cell's first row, moved by whole pixels. */
  at(dx: number, dy: number): Value {
    const { channels, lanes, prefersAligned } = this.source;
    const offset = dx * channels;
    const lead = prefersAligned && this.origin.instruction.multiple % lanes === 0 ? offset & (lanes - 1) : 0;
    const first = this.run(offset - lead, dy);
    return lead === 0 ? first : slice(concat([first, this.run(offset - lead + lanes, dy)]), lead, lanes);
  }

  /** For offsets that a loop computes. The new window may be used only inside that loop. */
  moved(dx: Value, dy: Operand): Window {
    const { pitch, channels } = this.source;
    return new Window(this.source, this.origin.add(pitch.mul(dy)).add(dx.mul(channels)));
  }

  /** A row of the cell, moved by offsets that are each a constant or computed. */
  near(dx: Operand, dy: Operand, row: number): Value {
    if (typeof dx !== 'number') return this.moved(dx, dy).at(0, row);
    if (typeof dy === 'number') return this.at(dx, dy + row);
    return new Window(this.source, this.origin.add(this.source.pitch.mul(dy))).at(dx, row);
  }

  private run(offset: number, dy: number): Value {
    const { memory, pitch, lanes, as } = this.source;
    const key = `${offset} ${dy}`;
    const earlier = this.loaded.get(key);
    if (earlier && builder().isVisible(earlier.instruction)) return earlier;
    const run = memory.load(this.origin.add(pitch.mul(dy)).add(offset), lanes).to(as);
    this.loaded.set(key, run);
    return run;
  }
}
