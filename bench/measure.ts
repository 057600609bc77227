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

export function imageOf({ data, width, height, channels, batch }: Pixels): Image {
  return fromPixels(data, { width, height, channels, batch, borrow: true });
}

/** Checks the row's result, then times it. */
export async function measure(row: Row, inputs: Pixels[], device: Device): Promise<number> {
  const kept = await keep(inputs.map(imageOf), { device });
  try {
    const first = row.run(kept, device, inputs);
    const result = await (first instanceof Promise ? first : read(first as Image, { device }));
    await row.check(result as never, inputs);
    const call = async (): Promise<void> => {
      const work = row.run(kept, device, inputs);
      if (work instanceof Promise) await work;
      else (await keep(work as Image, { device })).dispose();
    };
    return await medianMilliseconds(call, () => device.finish());
  } catch (cause) {
    throw new Error(`on ${device.kind}, ${(cause as Error).message}`, { cause });
  } finally {
    kept.dispose();
  }
}
