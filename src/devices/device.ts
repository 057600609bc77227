// An open device: a backend, its memory pool, and the queue in which evaluations take turns.

import { platform } from '#platform';
import { FovealError } from '../image/errors.js';
import { abortable } from './abort.js';
import { type Backend, type DeviceKind, type Fence, MAX_LAUNCHES_IN_FLIGHT } from './backend.js';
import { overdueTurn } from './event-loop.js';
import { Pool } from './pool.js';
import { Turns } from './turns.js';

/** Where images are computed and kept. */
export interface Device {
  /** On OpenCL it is `'opencl'`, which this type leaves out: compare it `as AnyDeviceKind`. */
  readonly kind: DeviceKind;
  /** The hardware's name, for people. */
  readonly name: string;
  /** Bytes that kept images and running evaluations hold, and bytes that wait to be reused. */
  memory(): { used: number; pooled: number };
  /** Waits for everything queued so far. */
  finish(): Promise<void>;
  /** Lets started calls finish, then frees everything, kept images included. */
  close(): Promise<void>;
}

/** Two stretches of launches are in flight at most: one that runs, and one that waits behind it. */
const STRETCH = MAX_LAUNCHES_IN_FLIGHT / 2;

/** An abort cannot recall launches, so few are queued ahead. */
const ABORTABLE_STRETCH = 2;

export class OpenDevice implements Device {
  readonly kind: DeviceKind;
  readonly name: string;
  readonly #backend: Backend;
  readonly #pool: Pool;
  readonly #turns = new Turns();
  /** Calls that have started and will ask for more turns, with how often each has reserved the device. */
  readonly #callers = new Map<object, number>();
  #onLastCaller: (() => void) | undefined;
  #closing: Promise<void> | undefined;
  #closedWith: FovealError | undefined;
  #isShut = false;
  #stretch = 0;
  #load = 0;
  #previousStretch: Fence = async () => {};

  constructor(backend: Backend) {
    this.kind = backend.kind as DeviceKind;
    this.name = backend.name;
    this.#backend = backend;
    this.#pool = new Pool(backend, platform.setting('FOVEAL_EXACT_ALLOCATIONS') !== undefined);
  }

  get backend(): Backend {
    return this.#backend;
  }

  get pool(): Pool {
    return this.#pool;
  }

  /** Why no new work can start, if so. */
  get refusal(): FovealError | undefined {
    return this.#closedWith ?? this.#backend.failure;
  }

  memory(): { used: number; pooled: number } {
    return { used: this.#pool.used, pooled: this.#pool.pooled };
  }

  finish(): Promise<void> {
    return this.takeTurn(async () => {
      await this.#backend.fence()();
      await overdueTurn();
    });
  }

  close(): Promise<void> {
    this.#closedWith = this.refusal ?? new FovealError('DISPOSED', `the ${this.kind} device is closed`);
    if (this.#backend.failure) this.#onLastCaller?.();
    this.#closing ??= this.#shutDown();
    return this.#closing;
  }

  /**
   * Lets a caller take turns until it calls what this gives, and makes `close` wait for that. Once closing has begun, only
   * a caller that has its turn, or a reservation already, can reserve.
   */
  reserve(caller: object, hasTurn = false): () => void {
    const count = this.#callers.get(caller) ?? 0;
    if (this.#closedWith && !hasTurn && count === 0) return () => {};
    this.#callers.set(caller, count + 1);
    return () => {
      const left = (this.#callers.get(caller) as number) - 1;
      if (left > 0) this.#callers.set(caller, left);
      else this.#callers.delete(caller);
      if (this.#callers.size === 0) this.#onLastCaller?.();
    };
  }

  /** Only the task whose turn it is may use the backend. Unless this throws or rejects, `endTurn` must follow. */
  beginTurn(signal?: AbortSignal, caller: object = this): Promise<void> | undefined {
    const refusal =
      this.#closedWith && !this.#isShut && this.#callers.has(caller) ? this.#backend.failure : this.refusal;
    if (refusal) throw refusal;
    return this.#turns.begin(signal)?.then(() => {
      if (!this.#backend.failure) return;
      this.endTurn();
      throw this.#backend.failure;
    });
  }

  endTurn(): void {
    this.#turns.end();
  }

  /** Runs the task once those before it have settled. */
  async takeTurn<T>(task: () => Promise<T>, signal?: AbortSignal, caller?: object): Promise<T> {
    await this.beginTurn(signal, caller);
    try {
      return await task();
    } finally {
      this.endTurn();
    }
  }

  /**
   * Call before each launch or upload. It bounds the work in flight, and what goes to the driver at once, which a watchdog
   * may time as a whole. A `load` of 1 fills a stretch.
   */
  pace(signal: AbortSignal | undefined, load = 0): Promise<void> | undefined {
    this.#load += load;
    if (++this.#stretch < (signal ? ABORTABLE_STRETCH : STRETCH) && this.#load <= 1) return undefined;
    const current = this.#backend.fence();
    return abortable(this.#previousStretch(), signal).then(() => {
      this.#previousStretch = current;
      this.#stretch = 0;
      this.#load = load;
    });
  }

  async #shutDown(): Promise<void> {
    await this.#turns.begin();
    while (this.#callers.size > 0 && !this.#backend.failure) {
      this.#turns.end();
      await new Promise<void>((resolve) => {
        this.#onLastCaller = resolve;
      });
      await this.#turns.begin();
    }
    // This turn never ends, so nothing may wait behind it.
    this.#isShut = true;
    try {
      if (!this.#backend.failure) await this.#backend.fence()();
    } finally {
      this.#previousStretch = async () => {};
      this.#pool.close();
      await this.#backend.close();
    }
  }
}
