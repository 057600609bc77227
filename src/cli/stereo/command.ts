// foveal stereo: photographs, folders of them, films or a camera, to disparities, depths, points and meshes.

import type { Command } from 'commander';
import { isFilmName } from '../../files/video/write.js';
import { Checks } from '../../image/checks.js';
import { deviceFor, newCommand } from '../options.js';
import { allExist, requireSafeOutputs } from '../outputs.js';
import { addPairInputs } from '../pairs/options.js';
import type { Pair } from '../pairs/pair.js';
import { openPairs } from '../pairs/source.js';
import { printResult } from '../terminal.js';
import { inputsOf, type Job, startJob } from './job.js';
import { addStereoOptions, type StereoOptions } from './options.js';
import { pathsOf, requestedOutputs } from './outputs/paths.js';
import { computePair, loadPair, writePair } from './pair.js';
import { rigFlags } from './rig/options.js';
import { matchSequence } from './sequence.js';
import { describePair } from './summary.js';

export function stereoCommand(): Command {
  const command = newCommand('stereo', 'match a stereo pair, folders of frames, a film or a camera');
  return addStereoOptions(addPairInputs(command)).action(runStereo);
}

async function runStereo(left: string, right: string | undefined, options: StereoOptions): Promise<void> {
  const check = new Checks('stereo');
  requireCompanions(check, options);
  // Only a calibration can say that the cameras differ in size.
  const source = await openPairs(check, left, right, options, options.calibration !== undefined);
  const job = await startJob(check, options, source);
  await (source.kind === 'still' ? matchOnePair(job, source.pairs[0]) : matchSequence(job));
}

/** Refuses options that mean nothing without another. */
function requireCompanions(check: Checks, options: StereoOptions): void {
  const { calibration, truth, truthScale, resume, minDepth, maxDepth } = options;
  const outputs = requestedOutputs(options);
  const distances = options.depth ?? options.cloud ?? options.mesh;
  const needs = [
    ...outputs.map(({ kind }) => [kind.flag, kind.needsCalibration, '--calibration', calibration]),
    ...rigFlags(options).map((flag) => [...flag, '--calibration', calibration]),
    ['--min-depth', minDepth, '--depth, --cloud or --mesh', distances],
    ['--max-depth', maxDepth, '--depth, --cloud or --mesh', distances],
    ['--depth-format', options.depthFormat, '--depth', options.depth],
    ['--mesh-format', options.meshFormat, '--mesh', options.mesh],
    ['--preview-rate', options.previewRate, 'a --preview film', isFilmName(options.preview ?? '') || undefined],
    ['--truth-scale', truthScale, '--truth', truth],
    ['--resume', resume, 'an output, such as -o', outputs[0]],
  ];
  for (const [name, value, otherName, other] of needs) {
    if (value !== undefined && other === undefined) throw check.error('INVALID_ARGUMENT', `${name} needs ${otherName}`);
  }
  if (options.smooth && (options.shard || resume)) {
    throw check.error(
      'INVALID_ARGUMENT',
      `--smooth needs every frame, so it does not go with ${resume ? '--resume' : '--shard'}`,
    );
  }
  if (options.quality === 'best' && options.paths === 4) {
    throw check.error('INVALID_ARGUMENT', '--quality best was trained on 8 paths, so it does not go with --paths 4');
  }
  if ((minDepth ?? 0) >= (maxDepth ?? Infinity)) {
    throw check.error('INVALID_ARGUMENT', '--min-depth must be less than --max-depth');
  }
}

async function matchOnePair(job: Job, pair: Pair): Promise<void> {
  const { check, options } = job;
  const forSequences = (options.shard && '--shard') || (options.smooth && '--smooth');
  if (forSequences)
    throw check.error('INVALID_ARGUMENT', `${forSequences} needs folders of frames or a film, but got one pair`);
  const outputs = requestedOutputs(options);
  for (const { kind, path } of outputs) kind.checkName(check, kind.flag, path, options);
  await requireSafeOutputs(check, pathsOf(outputs), inputsOf(job));
  if (options.resume && allExist(pathsOf(outputs))) return console.error('skipping a pair already done');
  const loaded = await loadPair(job, pair);
  const device = await deviceFor(options);
  const { report } = await writePair(job, await computePair(job, pair, loaded, device));
  printResult(options, report, describePair(report, device, options));
}
