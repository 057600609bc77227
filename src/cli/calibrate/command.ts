// foveal calibrate: pictures of a chessboard, to a rig's calibration.

import type { Command } from 'commander';
import { calibrateStereo, type StereoFit } from '../../camera/solver/calibrate.js';
import { FEWEST_VIEWS, MORE_VIEWS } from '../../camera/solver/verdict.js';
import { calibrationOutput } from '../../files/calibration.js';
import { Checks } from '../../image/checks.js';
import { deviceFor, newCommand } from '../options.js';
import { OutputGuard, writeOutputs } from '../outputs.js';
import { addPairInputs } from '../pairs/options.js';
import { openPairs } from '../pairs/source.js';
import { printResult, warn } from '../terminal.js';
import { describePattern } from './board-options.js';
import { collect } from './collect.js';
import type { Collection } from './collection.js';
import { addCalibrateOptions, type CalibrateOptions } from './options.js';
import { Previews } from './previews.js';
import { describeMisses, describeReport, reportOf } from './report.js';
import type { Sighting } from './sighting.js';

export function calibrateCommand(): Command {
  const command = newCommand('calibrate', 'calibrate a stereo rig from pictures or a film of a chessboard');
  return addCalibrateOptions(addPairInputs(command)).action(runCalibrate);
}

async function runCalibrate(left: string, right: string | undefined, options: CalibrateOptions): Promise<void> {
  const check = new Checks('calibrate');
  const output = calibrationOutput(check, '-o', options.output, options.format);
  const source = await openPairs(check, left, right, options, true);
  if (source.kind === 'still') {
    throw check.error('INVALID_ARGUMENT', `one pair is too few, so give folders or a film; ${MORE_VIEWS}`);
  }
  const guard = new OutputGuard(check, source.files);
  const { preview } = options;
  const previews = preview === undefined ? undefined : await Previews.open(check, preview, source, guard);
  await guard.claim(output.paths);

  const device = await deviceFor(options);
  const collection = await collect(check, source, options, device);
  const sightings = collection.picker?.pick() ?? [];
  if (sightings.length === 0) throw check.error('INVALID_ARGUMENT', describeAbsence(collection, options));
  for (const miss of describeMisses(collection, sightings[0])) warn(`skipped ${miss}`);
  let fit: StereoFit | undefined;
  try {
    fit = fitRig(check, collection, sightings, options);
    await writeOutputs(check, output.filesOf(fit.calibration));
  } finally {
    await previews?.write(sightings, fit, device);
  }
  const report = reportOf(check, collection, sightings, fit, [...output.paths, ...(preview ? [preview] : [])]);
  if (options.json) for (const warning of report.warnings) warn(warning);
  printResult(options, report, describeReport(report, sightings[0]));
}

function fitRig(
  check: Checks,
  { pairs }: Collection,
  sightings: readonly Sighting[],
  options: CalibrateOptions,
): StereoFit {
  const [{ pattern, sizes }] = sightings;
  if (sightings.length < FEWEST_VIEWS) {
    const count = `${sightings.length} different ${sightings.length === 1 ? 'view' : 'views'} of the board`;
    throw check.error('INVALID_ARGUMENT', `the ${pairs} pairs give only ${count}, which is too few; ${MORE_VIEWS}`);
  }
  const { square, lens } = options;
  return calibrateStereo(sightings, { ...pattern, square, lens, ...sizes[0], rightSize: sizes[1] });
}

function describeAbsence(
  { pairs, otherPattern, looks }: Collection,
  { board, sideBySide, topBottom }: CalibrateOptions,
): string {
  const finding = `none of the ${pairs} pairs shows a whole ${board ? `${describePattern(board)} ` : ''}chessboard in both pictures`;
  if (otherPattern) {
    const { columns, rows } = otherPattern;
    return `${finding}, but there is one of ${columns}×${rows} inner corners; give --board ${columns}x${rows}, or leave it out`;
  }
  const [first] = looks;
  const example = first && 'reason' in first ? ` (${first.pair.name}: ${first.reason})` : '';
  const split =
    sideBySide || topBottom ? `, and that the views are ${topBottom ? 'top and bottom' : 'side by side'}` : '';
  return `${finding}${example}; check that it is in focus with nothing hiding a corner${split}`;
}
