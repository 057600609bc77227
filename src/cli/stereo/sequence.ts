// foveal stereo on folders of frames.

import { mkdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Device } from '../../devices/device.js';
import { attempt } from '../../files/paths.js';
import { withDevice } from '../options.js';
import { allExist, identityOf, OutputGuard } from '../outputs.js';
import { overlap } from '../overlap.js';
import { Progress } from '../progress.js';
import { printResult, reportError } from '../terminal.js';
import { type Frame, findFrames, outputInFolder, pathsOf, requestedOutputs } from './frames.js';
import { type Job, loadPair, matchPair, type Views, writePair } from './pair.js';
import { describeBad, describeDevice, describeFrame } from './summary.js';

/** Enough to fill Node's four file threads on both sides of the device. */
const FRAMES_UNDER_WAY = 6;

export async function matchSequence(job: Job, left: string, right: string): Promise<void> {
  const { check, options } = job;
  const { frames, inputs } = await findFrames(check, left, right, options);
  requireSeparateFolders(job, [left, right, ...(options.truth === undefined ? [] : [options.truth])]);
  const { index, count } = options.shard ?? { index: 0, count: 1 };
  const share = frames.filter((_, at) => at % count === index);
  const pending = options.resume ? share.filter(({ outputs }) => !allExist(pathsOf(outputs))) : share;
  const skipped = share.length - pending.length;
  if (skipped > 0) console.error(`skipping ${frameCount(skipped)} already done`);
  if (pending.length === 0) return console.error('no frames to match');

  const guard = new OutputGuard(check, [...inputs, ...(options.calibration ?? [])]);
  await withDevice(options, async (device) => {
    for (const { path } of requestedOutputs(options)) {
      await attempt(check, `make the folder '${path}'`, () => mkdir(path, { recursive: true }));
    }
    await matchFrames(job, pending, guard, device);
  });
}

/** Outputs among the inputs would overwrite them, or pass for frames in the next run. */
function requireSeparateFolders({ check, options }: Job, inputFolders: readonly string[]): void {
  const inputs = inputFolders.map(identityOf);
  const patterns = new Set<string>();
  for (const folder of requestedOutputs(options)) {
    const identity = identityOf(folder.path) ?? resolve(folder.path);
    if (inputs.includes(identity)) {
      throw check.error('INVALID_ARGUMENT', `the output folder '${folder.path}' is also an input folder`);
    }
    const pattern = outputInFolder({ ...folder, path: identity }, '*', options).path;
    if (patterns.has(pattern)) {
      throw check.error('INVALID_ARGUMENT', `two outputs would have the same names in '${folder.path}'`);
    }
    patterns.add(pattern);
  }
}

async function matchFrames(job: Job, frames: readonly Frame[], guard: OutputGuard, device: Device): Promise<void> {
  const { options } = job;
  const progress = new Progress(frames.length);
  const outcomes = overlap(frames, FRAMES_UNDER_WAY, {
    async load(frame: Frame) {
      await guard.claim(pathsOf(frame.outputs));
      return loadPair(job, frame);
    },
    compute: (frame: Frame, views: Views) => matchPair(job, frame, views, device),
    store: (matched) => writePair(job, matched),
  });
  let matched = 0;
  const badShares: number[] = [];
  for await (const outcome of outcomes) {
    if (outcome.status === 'fulfilled') {
      const report = outcome.value;
      progress.advance(() => printResult(options, report, [describeFrame(report, options)]));
      matched++;
      if (report.score && !Number.isNaN(report.score.bad)) badShares.push(report.score.bad);
    } else {
      const { left, right } = outcome.item;
      progress.advance(() => reportError(outcome.reason, options, { left, right }));
      // Every later frame would fail in the same way.
      if (outcome.reason?.code === 'DEVICE_LOST') break;
    }
  }
  progress.erase();
  const failures = matched < frames.length ? `; ${frames.length - matched} failed` : '';
  console.error(
    `matched ${frameCount(matched)} in ${progress.seconds.toFixed(1)} s on ${describeDevice(device)}${failures}`,
  );
  if (badShares.length > 0 && !options.json) {
    const mean = badShares.reduce((sum, bad) => sum + bad) / badShares.length;
    console.log(`mean of ${frameCount(badShares.length)}: ${describeBad(mean, options)}`);
  }
}

function frameCount(count: number): string {
  return `${count} ${count === 1 ? 'frame' : 'frames'}`;
}
