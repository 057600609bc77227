// opencv.js, as a peer and as the judge of results that must equal OpenCV's.

import { createRequire } from 'node:module';
import type { Pixels } from 'foveal';
import type { OpenCvJs } from './row.js';

const DEPTHS = { u8: 0, i8: 1, u16: 2, i16: 3, i32: 4, u32: 4, f32: 5, f64: 6 };

export async function loadOpenCvJs(): Promise<OpenCvJs> {
  return createRequire(import.meta.url)('@techstark/opencv-js');
}

export function matOf(cv: OpenCvJs, { data, dtype, width, height, channels }: Pixels): OpenCvJs {
  const step = cv.CV_8UC2 - cv.CV_8UC1;
  const mat = new cv.Mat(height, width, DEPTHS[dtype] + step * (channels - 1));
  mat.data.set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
  return mat;
}

/** Gives the call that fills `result`. */
export type OpenCvStep = (cv: OpenCvJs, source: OpenCvJs, result: OpenCvJs) => () => void;

/** By how much any byte may differ, and the share of them that may differ by more. */
export interface Slack {
  readonly tolerance?: number;
  readonly strays?: number;
}

/** Compares every byte with what opencv.js makes of the input. */
export async function checkBytes({ data }: Pixels, input: Pixels, step: OpenCvStep, slack: Slack = {}): Promise<void> {
  const { tolerance = 0, strays = 0 } = slack;
  const cv = await loadOpenCvJs();
  const [source, result] = [matOf(cv, input), new cv.Mat()];
  step(cv, source, result)();
  const expected: Uint8Array = result.data;
  let wrong = 0;
  for (let at = 0; at < expected.length; at++) if (!(Math.abs(expected[at] - data[at]) <= tolerance)) wrong++;
  for (const mat of [source, result]) mat.delete();
  if (wrong > strays * data.length) throw new Error(`${wrong} of ${data.length} bytes are not those of opencv.js`);
}
