// foveal stereo: two photographs, or two folders of them, to disparities, depths and points.

import { stat } from 'node:fs/promises';
import type { Command } from 'commander';
import { loadCalibration } from '../../files/calibration.js';
import { attempt } from '../../files/paths.js';
import { Checks } from '../../image/checks.js';
import { newCommand, withDevice } from '../options.js';
import { allExist, requireSafeOutputs } from '../outputs.js';
import { printResult } from '../terminal.js';
import { pathsOf, requestedOutputs, singleFrame } from './frames.js';
import { addStereoOptions, type StereoOptions } from './options.js';
import { type Job, loadPair, matchPair, writePair } from './pair.js';
import { RangeChooser } from './range.js';
import { matchSequence } from './sequence.js';
import { describePair } from './summary.js';

export function stereoCommand(): Command {
  return addStereoOptions(newCommand('stereo', 'match a stereo pair, or folders of frames'))
    .argument('<left>', "the left camera's image, or a folder of them")
    .argument('<right>', "the right camera's; in folders, frames pair up by name")
    .action(runStereo);
}

async function runStereo(left: string, right: string, options: StereoOptions): Promise<void> {
  const check = new Checks('stereo');
  requireCompanions(check, options);
  const isSequence = await isFolder(check, left);
  if (isSequence !== (await isFolder(check, right))) {
    throw check.error('INVALID_ARGUMENT', `'${left}' and '${right}' must be two files or two folders`);
  }
  const { calibration: files, kittiCameras } = options;
  const calibration = files && (await loadCalibration(...files, { kittiCameras }));
  const job = { check, options, calibration, isSequence, ranges: new RangeChooser(check, options, calibration) };
  await (isSequence ? matchSequence : matchOnePair)(job, left, right);
}

/** Refuses options that mean nothing without another. */
function requireCompanions(check: Checks, options: StereoOptions): void {
  const { depth, cloud, calibration, kittiCameras, truth, truthScale, resume } = options;
  const needs = [
    ['--depth', depth, '--calibration', calibration],
    ['--cloud', cloud, '--calibration', calibration],
    ['--kitti-cameras', kittiCameras, '--calibration', calibration],
    ['--truth-scale', truthScale, '--truth', truth],
    ['--resume', resume, 'an output, such as -o', requestedOutputs(options)[0]],
  ];
  for (const [name, value, otherName, other] of needs) {
    if (value !== undefined && other === undefined) throw check.error('INVALID_ARGUMENT', `${name} needs ${otherName}`);
  }
}

async function isFolder(check: Checks, path: string): Promise<boolean> {
  return (await attempt(check, `read '${path}'`, () => stat(path))).isDirectory();
}

async function matchOnePair(job: Job, left: string, right: string): Promise<void> {
  const { check, options } = job;
  const frame = singleFrame(check, left, right, options);
  const inputs = [left, right, options.truth ?? [], options.calibration ?? []].flat();
  await requireSafeOutputs(check, pathsOf(frame.outputs), inputs);
  if (options.resume && allExist(pathsOf(frame.outputs))) return console.error('skipping a pair already done');
  const views = await loadPair(job, frame);
  await withDevice(options, async (device) => {
    const report = await writePair(job, await matchPair(job, frame, views, device));
    printResult(options, report, describePair(report, device, options));
  });
}
