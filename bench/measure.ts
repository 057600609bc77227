// Wall-clock timing through the public API.

import { type Device, fromPixels, type Image, keep, type Pixels, read } from 'foveal';
import type { Row } from './row.js';

/** Calls between waits for the device. */
const RUN_LENGTH = 20;

const SAMPLES = { min: 3, max: 15 };

/** Milliseconds in which the engine optimises the JavaScript and the Wasm of a call. */
const WARM_UP = 150;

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
  let estimate = Infinity;
  const warmUpStart = performance.now();
  for (let count = 0; count < 2 || performance.now() - warmUpStart < WARM_UP; count++) {
    estimate = await timeRun(1);
  }
  const length = Math.max(1, Math.min(RUN_LENGTH, Math.floor(PATIENCE / estimate / SAMPLES.min)));
  const samples: number[] = [];
  const start = performance.now();
  while (samples.length < SAMPLES.min || (samples.length < SAMPLES.max && performance.now() - start < PATIENCE)) {
    samples.push(await timeRun(length));
  }
  return samples.sort((a, b) => a - b)[samples.length >> 1];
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
  } finally {
    kept.dispose();
  }
}
