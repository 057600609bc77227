// The calling thread's side of the ring. Waking a thread can take longer than a small launch, so while little is
// queued, the calling thread works in the last worker's place instead of waiting. It never blocks.

import { platform } from '#platform';
import { FovealError, messageOf } from '../../image/errors.js';
import { times } from '../../image/integers.js';
import type { Fence } from '../backend.js';
import { overdueTurn } from '../event-loop.js';
import type { WorkerHandle } from '../platform.js';
import { Forecast, type Launch } from './forecast.js';
import type { Range } from './heap.js';
import { joinRing, RING, RING_BYTES, type RingMember } from './ring.js';
import { type Runner, type WasmProgram, writeLaunch } from './runner.js';
import { WORKER_SOURCE } from './worker.js';

/** Milliseconds of queued work: from which the workers are woken, and from which they are left to do it all. */
const BACKLOG = { shared: 0.02, delegated: 10 };

/** Milliseconds that the calling thread spins for the workers' last groups. */
const PATIENCE = 0.5;

function isBefore(launch: number, other: number): boolean {
  return ((launch - other) | 0) < 0;
}

export class WorkerPool implements Runner {
  failure: FovealError | undefined;
  readonly workers: WorkerHandle[];
  private readonly memory: WebAssembly.Memory;
  private readonly words: Int32Array;
  private readonly member: RingMember;
  private readonly forecast: Forecast;
  /** The latest launches, whose times the forecast has yet to learn. */
  private readonly unreviewed: Launch[] = [];
  private submitted = 0;
  private reserveUntil = 0;
  private groups = 0;
  /** Milliseconds forecast since the ring was last empty. */
  private backlog = 0;
  private waiters = 0;

  constructor(memory: WebAssembly.Memory, threads: number) {
    this.memory = memory;
    this.words = new Int32Array(memory.buffer, 0, RING_BYTES / 4);
    // The memory may have served an earlier device.
    this.words.fill(0, 0, RING.firstSlot);
    this.member = joinRing({ memory, index: threads - 1, ring: RING });
    this.forecast = new Forecast(threads);
    const onEnd = (reason: string): void => this.fail(new FovealError('DEVICE_LOST', `a wasm worker died: ${reason}`));
    this.workers = times(threads, (index) =>
      platform.startWorker(WORKER_SOURCE, { memory, index, ring: RING, isReserve: index === threads - 1 }, onEnd),
    );
  }

  launch(program: WasmProgram, groups: number, buffers: readonly Range[], numbers: Uint32Array): void {
    const { words } = this;
    this.review();
    const launch = { program, groups, bytes: buffers.reduce((total, { bytes }) => total + bytes, 0) };
    const earlier = this.unreviewed.length > 0 ? this.backlog : 0;
    this.backlog = earlier + this.forecast.milliseconds(launch);
    this.unreviewed.push(launch);

    const previous = this.submitted;
    this.fillSlot(program, groups, buffers, numbers);
    this.submitted = (previous + 1) | 0;
    Atomics.store(words, RING.submitted, this.submitted);
    if (this.backlog > BACKLOG.delegated) this.useReserveUntil(this.submitted);
    // While a launch is running, the thread that finishes it wakes the others.
    const isRunning = earlier >= BACKLOG.shared && Atomics.load(words, RING.completed) !== previous;
    if (isRunning || this.backlog < BACKLOG.shared) return;
    Atomics.add(words, RING.alarm, 1);
    Atomics.notify(words, RING.alarm, groups);
  }

  fence(): Fence {
    const target = this.submitted;
    return () => this.reach(target);
  }

  async close(): Promise<boolean> {
    this.fail(new FovealError('DISPOSED', 'the wasm device is closed'));
    return (await Promise.all(this.workers.map((worker) => worker.stop()))).every(Boolean);
  }

  private review(): void {
    const completed = Atomics.load(this.words, RING.completed);
    const oldest = (this.submitted - this.unreviewed.length) | 0;
    for (let launch = oldest; launch !== completed; launch = (launch + 1) | 0) {
      const microseconds = this.words[this.member.slotOf(launch) + RING.slot.microseconds];
      this.forecast.learn(this.unreviewed.shift() as Launch, microseconds / 1000);
    }
    // A `reserveUntil` left far behind would seem to lie ahead, once the count wraps.
    if (isBefore(this.reserveUntil, completed - 2 ** 30)) this.useReserveUntil(completed);
  }

  private fillSlot(program: WasmProgram, groups: number, buffers: readonly Range[], numbers: Uint32Array): void {
    const { words } = this;
    const slot = this.member.slotOf(this.submitted);
    this.groups = (this.groups + groups) | 0;
    words[slot + RING.slot.program] = program.id;
    words[slot + RING.slot.code] = program.code.address;
    words[slot + RING.slot.codeLength] = program.codeLength;
    words[slot + RING.slot.groups] = groups;
    words[slot + RING.slot.end] = this.groups;
    words[slot + RING.slot.finished] = 0;
    words[slot + RING.slot.awaited] = 0;
    writeLaunch(words, slot + RING.slot.words, buffers, numbers);
    words[RING.pages] = this.memory.buffer.byteLength / 0x10000;
  }

  /** Has the reserve worker take part in every launch before `end`. */
  private useReserveUntil(end: number): void {
    this.reserveUntil = end;
    Atomics.store(this.words, RING.reserveUntil, end);
    Atomics.notify(this.words, RING.reserveUntil);
  }

  private async reach(target: number): Promise<void> {
    for (;;) {
      if (this.failure) throw this.failure;
      const alarm = Atomics.load(this.words, RING.alarm);
      const launch = Atomics.load(this.words, RING.completed);
      if (!isBefore(launch, target)) return;
      if (isBefore(launch, this.reserveUntil)) {
        await this.sleepUntil(isBefore(target, this.reserveUntil) ? target : this.reserveUntil);
        continue;
      }
      const pause = this.help(launch, alarm) ? overdueTurn() : this.sleepUntil((launch + 1) | 0);
      if (pause) await pause;
    }
  }

  /** Runs a group, or waits a little for the launch to end. False means that it is still in the workers' hands. */
  private help(launch: number, alarm: number): boolean {
    try {
      return this.member.runGroup(launch) || this.member.watch(alarm, PATIENCE);
    } catch (error) {
      this.fail(new FovealError('DEVICE_LOST', `a wasm kernel failed: ${messageOf(error)}`));
      return true;
    }
  }

  /** For launches that the workers are sure to finish. */
  private async sleepUntil(end: number): Promise<void> {
    const { words } = this;
    // Node would exit during the wait if no worker held it.
    if (this.waiters++ === 0) this.workers[0].hold(true);
    Atomics.store(words, this.member.slotOf(end - 1) + RING.slot.awaited, 1);
    for (;;) {
      const completed = Atomics.load(words, RING.completed);
      if (this.failure || !isBefore(completed, end)) break;
      await Atomics.waitAsync(words, RING.completed, completed).value;
    }
    if (--this.waiters === 0 && !this.failure) this.workers[0].hold(false);
  }

  private fail(failure: FovealError): void {
    this.failure ??= failure;
    Atomics.notify(this.words, RING.completed);
  }
}
