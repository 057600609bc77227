// The options of foveal stereo.

import { type Command, InvalidArgumentError, Option } from 'commander';
import { DISPARITY_FORMATS, type DisparityFormat } from '../../formats/disparity.js';
import { MAX_DISPARITIES } from '../../ops/stereo/options.js';
import { type CommonOptions, numberOption, repeatable } from '../options.js';

export interface Shard {
  readonly index: number;
  readonly count: number;
}

export interface StereoOptions extends CommonOptions {
  readonly output?: readonly string[];
  readonly preview?: string;
  readonly depth?: string;
  readonly cloud?: string;
  readonly disparities?: number;
  readonly minDisparity?: number;
  readonly paths?: 4 | 8;
  readonly fill?: boolean;
  readonly calibration?: readonly string[];
  readonly kittiCameras?: 'color' | 'gray';
  readonly truth?: string;
  readonly truthScale?: number;
  readonly tolerance: number | 'kitti';
  readonly format?: DisparityFormat;
  readonly resume?: boolean;
  readonly shard?: Shard;
}

export function addStereoOptions(command: Command): Command {
  const wholeNumber = numberOption('a whole number', Number.isInteger);
  const count = numberOption(
    `a whole number from 1 to ${MAX_DISPARITIES}`,
    (value) => Number.isInteger(value) && value >= 1 && value <= MAX_DISPARITIES,
  );
  const paths = numberOption('4 or 8', (value) => value === 4 || value === 8);
  const positive = numberOption('a number above 0', (value) => value > 0);
  const kittiCameras = new Option(
    '--kitti-cameras <pair>',
    "the pair to take from KITTI's calibration (default: color)",
  );
  const format = new Option('--format <format>', 'of the files in -o folders (default: pfm)');
  return command
    .optionsGroup('Outputs:')
    .option('-o, --output <file>', "the disparities as data: .pfm, or KITTI's .png; repeatable", repeatable)
    .option('--preview <file>', 'a colour picture of the disparities')
    .option('--depth <file>', "distances in the baseline's unit: .pfm or .tif")
    .option('--cloud <file>', 'a coloured point cloud: .ply')
    .optionsGroup('Matching:')
    .option('--disparities <count>', "how many to search (default: the calibration's, else estimated)", count)
    .option('--min-disparity <first>', 'the first to search, which may be negative', wholeNumber)
    .option('--paths <4|8>', '4 is faster, 8 more accurate (default: 8)', paths)
    .option('--fill', 'a dense map, with holes filled and edges refined')
    .option('--calibration <file>', 'rectifies the pair; --depth and --cloud need it; repeatable', repeatable)
    .addOption(kittiCameras.choices(['color', 'gray']))
    .optionsGroup('Scoring:')
    .option('--truth <file>', 'a disparity map to score against')
    .option('--truth-scale <scale>', "divides the truth's values (default: 256 for 16 bits, else 1)", positive)
    .option('--tolerance <pixels|kitti>', 'the largest error that is not bad', parseTolerance, 1)
    .optionsGroup('Folders of frames (outputs and --truth are then folders too):')
    .addOption(format.choices(DISPARITY_FORMATS))
    .option('--resume', 'skip the frames whose outputs all exist')
    .option('--shard <I/N>', 'take only part I of N, counting from 0 or from 1', parseShard);
}

function parseTolerance(text: string): number | 'kitti' {
  return text === 'kitti' ? text : numberOption('a number of pixels, or kitti', (value) => value >= 0)(text);
}

/** Part N is part 0, so that schedulers that count from 0 and those that count from 1 both cover every frame once. */
function parseShard(text: string): Shard {
  const [, part, count] = (/^(\d+)\/(\d+)$/.exec(text) ?? []).map(Number);
  if (!(count >= 1 && part <= count)) throw new InvalidArgumentError('It must be like 2/8, with I no larger than N.');
  return { index: (part + count - 1) % count, count };
}
