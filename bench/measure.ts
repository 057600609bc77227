// Wall-clock timing through the public API.

import { type Device, fromPixels, type Image, keep, type Pixels, read } from 'foveal';
import type { Row } from './row.js';

/** Calls between waits for the device. */
const RUN_LENGTH = 20;

const SAMPLES = { min: 3, max: 15 };

/** V8 optimises a call's JavaScript over its first few thousand runs, on threads that compete with the workers. */
const WARM_UP = { calls: 4000, minMilliseconds: 150, maxMilliseconds: 1000 };

function isWarm(calls: number, callMilliseconds: number, elapsed: number): boolean {
  if (calls < 2 || elapsed < WARM_UP.minMilliseconds) return false;
  return calls >= WARM_UP.calls || callMilliseconds > 2 || elapsed >= WARM_UP.maxMilliseconds;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** Milliseconds after which a measurement settles for its fewest samples. */
const PATIENCE = 300;

/** The median time of a call. Slow calls come in shorter runs, where waiting for the device costs nothing. */
export async function medianMilliseconds(call: () => unknown, finish: () => unknown = () => {}): Promise<number> {
  const timeRun = async (length: number): Promise<number> => {
    const start = performance.now();
    for (let count = 0; count < length; count++) await call();
    await finish();
    return (performance.now() - start) / length;
  };
  let [length, calls, estimate] = [1, 0, Infinity];
  const warmUpStart = performance.now();
  while (!isWarm(calls, estimate, performance.now() - warmUpStart)) {
    estimate = await timeRun(length);
    calls += length;
    length = Math.max(1, Math.min(RUN_LENGTH, Math.floor(PATIENCE / estimate / SAMPLES.min)));
  }
  const samples: number[] = [];
  const start = performance.now();
  while (samples.length < SAMPLES.min || (samples.length < SAMPLES.max && performance.now() - start < PATIENCE)) {
    samples.push(await timeRun(length));
  }
  return median(samples);
}

/** Which calls count as a program's own, numbered from 1. A call is slow above so many milliseconds. */
const EARLY = { slow: 20, ofQuick: { first: 11, last: 50 }, ofSlow: { first: 3, last: 7 } };

/** The median time of a program's early calls, each awaited to completion, with no other warm-up. */
export async function earlyMilliseconds(call: () => unknown, finish: () => unknown): Promise<number> {
  const times: number[] = [];
  const medianOf = async ({ first, last }: typeof EARLY.ofSlow): Promise<number> => {
    while (times.length < last) {
      const start = performance.now();
      await call();
      await finish();
      times.push(performance.now() - start);
    }
    return median(times.slice(first - 1));
  };
  const slow = await medianOf(EARLY.ofSlow);
  return slow > EARLY.slow ? slow : medianOf(EARLY.ofQuick);
}

export function imageOf({ data, width, height, channels, batch }: Pixels): Image {
  return fromPixels(data, { width, height, channels, batch, borrow: true });
}

/** Times the row, then checks its result. Checking first would warm it up. */
export async function measure(
  row: Row,
  inputs: Pixels[],
  device: Device,
  method: typeof earlyMilliseconds = medianMilliseconds,
): Promise<number> {
  const kept = await keep(inputs.map(imageOf), { device });
  try {
    const call = async (): Promise<void> => {
      const work = row.run(kept, device, inputs);
      if (work instanceof Promise) await work;
      else (await keep(work as Image, { device })).dispose();
    };
    const milliseconds = await method(call, () => device.finish());
    const last = row.run(kept, device, inputs);
    await row.check((await (last instanceof Promise ? last : read(last as Image, { device }))) as never, inputs);
    return milliseconds;
  } catch (cause) {
    throw new Error(`on ${device.kind}, ${(cause as Error).message}`, { cause });
  } finally {
    kept.dispose();
  }
}
