// The options that say how to read a calibration.

import { type Command, InvalidArgumentError, Option } from 'commander';
import { LENSES } from '../../../camera/calibration.js';
import { REVERSALS } from '../../../camera/layout.js';
import { type CalibrationOptions, LENGTH_UNITS } from '../../../formats/calibration/options.js';
import { numberOption, repeatable } from '../../options.js';

export interface RigOptions extends Pick<CalibrationOptions, 'lens' | 'unit' | 'reverse' | 'kittiCameras'> {
  readonly calibration?: readonly string[];
  readonly fieldOfView?: number;
  readonly order?: 'given' | 'exchanged';
  readonly rigCameras?: CalibrationOptions['cameras'];
}

export function addRigOptions(command: Command): Command {
  const choice = (flags: string, description: string, choices: readonly string[]): Option =>
    new Option(flags, description).choices(choices);
  const angle = numberOption('above 0 and below 180', (value) => value > 0 && value < 180);
  return command
    .optionsGroup('Calibration:')
    .option('--calibration <file>', 'rectifies the pair; distances need it; repeatable', repeatable)
    .addOption(choice('--unit <unit>', 'of a file that states none; distances are then in metres', LENGTH_UNITS))
    .addOption(choice('--lens <model>', 'of a file that names none (default: from the pictures)', LENSES))
    .addOption(choice('--order <order>', 'exchanged takes the second view for the first', ['given', 'exchanged']))
    .addOption(choice('--reverse <part>', 'what the file has backwards (default: from the pictures)', REVERSALS))
    .option('--field-of-view <degrees>', 'across the rectified views (default: at most 120 for a fisheye)', angle)
    .option('--rig-cameras <A,B>', 'the numbers of two cameras in a file of more', parseCameras)
    .addOption(choice('--kitti-cameras <pair>', "KITTI's pair (default: color)", ['color', 'gray']));
}

/** Each flag with its value: they mean nothing without `--calibration`. */
export function rigFlags(options: RigOptions): [string, unknown][] {
  return [
    ['--unit', options.unit],
    ['--lens', options.lens],
    ['--reverse', options.reverse],
    ['--field-of-view', options.fieldOfView],
    ['--rig-cameras', options.rigCameras],
    ['--kitti-cameras', options.kittiCameras],
  ];
}

function parseCameras(text: string): [number, number] {
  const [, first, second] = (/^(\d{1,6}), *(\d{1,6})$/.exec(text) ?? []).map(Number);
  if (first === second) throw new InvalidArgumentError('It must be two different numbers, like 2,3.');
  return [first, second];
}
