// What a benchmark row is. Each file in rows/ exports `rows`, and is found by its place there.

import type { AnyDeviceKind, Device, Image, Pixels } from 'foveal';

/** opencv.js, which has no types worth importing. */
// biome-ignore lint/suspicious/noExplicitAny: its API is generated at run time
export type OpenCvJs = any;

export interface Row {
  /** Unique among the rows of a processor. Peers are registered under it. */
  readonly name: string;
  readonly processor: 'gpu' | 'cpu';
  inputs(): Pixels[] | Promise<Pixels[]>;
  /** Gets the inputs kept on the device. Images that it returns are kept; anything else is awaited. */
  run(inputs: Image[], device: Device, hostInputs: Pixels[]): Image | Image[] | Promise<unknown>;
  /** Throws if the result is wrong. It gets the pixels of an image, an array of them, or the awaited value. */
  check(result: never, inputs: Pixels[]): void | Promise<void>;
  /** The fewest bytes that the job must read and write. */
  readonly bytes?: number;
  /** Milliseconds on an H100. WebGPU's is twice CUDA's unless given. */
  readonly targets?: Partial<Record<AnyDeviceKind, number>>;
  /** A peer that does not run here, with its milliseconds on an H100. */
  readonly baseline?: { readonly name: string; readonly milliseconds: number };
  /** Gets a `cv.Mat` of each input, and gives the call to time. */
  opencvJs?(cv: OpenCvJs, inputs: OpenCvJs[]): () => void;
}
