// Frames a second: of each stage alone, and of the command.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { type Device, keep, read, splitStereo, stereoMatch } from 'foveal';
import { readVideo } from 'foveal/node';
import { ffmpeg } from './make.js';

const BIN = fileURLToPath(new URL('../../cli/main.js', import.meta.url));

/** Loaded into the command, to tell its memory on request. */
const PROBE = "process.on('message', () => process.send(process.memoryUsage.rss(), () => {})); process.channel.unref()";

const MEMORY_SAMPLES = 50;

const MATCHING_MILLISECONDS = 4000;

/** The first fifth is left out, for starting up and compiling. */
function rateOf(arrivals: readonly number[]): number {
  const steady = arrivals.slice(arrivals.length / 5);
  return (1000 * (steady.length - 1)) / (steady[steady.length - 1] - steady[0]);
}

/** The decoder with no pipe behind it, which no reader of its frames can equal. */
export function discardingRate(film: string, frames: number): number {
  const start = performance.now();
  ffmpeg('-i', film, '-f', 'null', '-');
  return (1000 * frames) / (performance.now() - start);
}

export async function decodingRate(film: string): Promise<number> {
  const arrivals: number[] = [];
  for await (const _ of readVideo(film)) arrivals.push(performance.now());
  return rateOf(arrivals);
}

/** From the first frame's views on the device to its map on the host. Also the share of that map that is known. */
export async function matchingRate(
  film: string,
  disparities: number,
  device: Device,
): Promise<{ rate: number; density: number }> {
  for await (const { image } of readVideo(film)) {
    const { left, right } = splitStereo(image);
    using views = await keep([left, right], { device });
    const match = () => read(stereoMatch(views[0], views[1], { disparities }));
    const { data } = await match();
    const density = data.filter(Number.isFinite).length / data.length;
    const arrivals = [performance.now()];
    while (arrivals.length < 5 || performance.now() - arrivals[0] < MATCHING_MILLISECONDS) {
      await match();
      arrivals.push(performance.now());
    }
    return { rate: rateOf(arrivals), density };
  }
  throw new Error('the film has no frames');
}

/** Checks that every frame is matched, and the first as the library matches it. */
export async function runCommand(
  film: string,
  { frames, disparities, density, kind }: { frames: number; disparities: number; density: number; kind: string },
): Promise<{ rate: number; memory: number[] }> {
  const line = ['stereo', film, '--side-by-side', '--disparities', `${disparities}`, '--device', kind, '--json'];
  const child = spawn(process.execPath, ['--import', `data:text/javascript,${PROBE}`, BIN, ...line], {
    stdio: ['ignore', 'pipe', 'ignore', 'ipc'],
  });
  const closed = once(child, 'close');
  const [arrivals, memory]: number[][] = [[], []];
  let fault: string | undefined;
  child.on('message', (bytes) => memory.push(bytes as number));
  for await (const text of createInterface({ input: child.stdout as NodeJS.ReadableStream })) {
    const report = JSON.parse(text);
    const isRight = report.frame === arrivals.length && (report.frame > 0 || report.density === density);
    if (!isRight) fault ??= text;
    if (arrivals.length % Math.floor(frames / MEMORY_SAMPLES) === 0) child.send('memory', () => {});
    arrivals.push(performance.now());
  }
  const [status] = await closed;
  if (fault || status !== 0 || arrivals.length !== frames) {
    throw new Error(`foveal stereo gave ${arrivals.length} frames and status ${status}: ${fault ?? 'all as expected'}`);
  }
  return { rate: rateOf(arrivals), memory };
}
