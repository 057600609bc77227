// npm run bench:film: how much of the slower of decoding and matching `foveal stereo` keeps up on a side-by-side film,
// and whether its memory stays flat.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { openDevices } from './devices.js';
import { hasFfmpeg, makeFilm } from './film/make.js';
import { decodingRate, discardingRate, matchingRate, runCommand } from './film/rates.js';
import { median } from './measure.js';

const TARGET = 0.8;

const command = new Command('npm run bench:film --')
  .option('--devices <kinds>', 'a list such as cuda,webgpu; by default all but software adapters')
  .option('--size <WxH>', 'of a frame, with both views', '2560x720')
  .option('--frames <count>', "the film's length", Number, 5000)
  .option('--disparities <count>', 'how many to search', Number, 128)
  .parse();
const options = command.opts<{ devices?: string; size: string; frames: number; disparities: number }>();
const [width, height] = options.size.split('x').map(Number);
const { frames, disparities } = options;
if (!(width % 4 === 0 && height % 2 === 0)) command.error('--size must be like 2560x720, with views of even sides');
if (!Number.isInteger(frames) || frames < 50) command.error('--frames must be a whole number, at least 50');
if (!hasFfmpeg()) {
  console.log('skipped: this benchmark needs ffmpeg on the PATH');
  process.exit();
}

const show = (label: string, value: string): void => console.log(label.padEnd(44) + value);
const showRate = (label: string, rate: number): void => show(label, `${rate.toFixed(1)} frames a second`);
const percent = (share: number): string => `${(100 * share).toFixed(0)}%`;

/** The median of each fifth of the samples, in MB. */
function byFifth(samples: readonly number[]): string {
  const fifth = (at: number): number[] => samples.slice((at * samples.length) / 5, ((at + 1) * samples.length) / 5);
  return [0, 1, 2, 3, 4].map((at) => (median(fifth(at)) / 1e6).toFixed(0)).join(', ');
}

const folder = mkdtempSync(join(tmpdir(), 'foveal-film-'));
try {
  const film = makeFilm(folder, { width, height, frames });
  console.log(`${frames} frames of ${width}×${height} H.264, ${disparities} disparities\n`);
  const [discarding, decoding] = [discardingRate(film, frames), await decodingRate(film)];
  showRate('ffmpeg, discarding its frames', discarding);
  showRate('decoding alone, through readVideo', decoding);
  for (const device of await openDevices(options.devices)) {
    console.log(`\n${device.kind}: ${device.name}`);
    // A machine's speed drifts, so matching is timed on both sides of the command.
    const { rate: before, density } = await matchingRate(film, disparities, device);
    const { rate, memory } = await runCommand(film, { frames, disparities, density, kind: device.kind });
    const { rate: after } = await matchingRate(film, disparities, device);
    await device.close();
    const matching = (before + after) / 2;
    showRate('matching alone, before', before);
    showRate('matching alone, after', after);
    showRate('foveal stereo', rate);
    show('share of the slower', `${percent(rate / Math.min(decoding, matching))}; the target is ${percent(TARGET)}`);
    show('the same, with ffmpeg discarding', percent(rate / Math.min(discarding, matching)));
    show('resident memory in each fifth of the film', `${byFifth(memory)} MB`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
