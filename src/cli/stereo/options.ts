// The options of foveal stereo.

import { type Command, InvalidArgumentError, Option } from 'commander';
import { MESH_FORMATS } from '../../files/geometry.js';
import { DISPARITY_FORMATS, type DisparityFormat } from '../../formats/disparity.js';
import { MAX_DISPARITIES } from '../../ops/stereo/options.js';
import { type CommonOptions, numberOption, parsePositive, parseShare, repeatable } from '../options.js';
import type { PairOptions } from '../pairs/options.js';
import { addRigOptions, type RigOptions } from './rig/options.js';

export interface Shard {
  readonly index: number;
  readonly count: number;
}

const QUALITIES = ['fast', 'standard', 'best'] as const;

export interface StereoOptions extends CommonOptions, PairOptions, RigOptions {
  readonly output?: readonly string[];
  readonly preview?: string;
  readonly depth?: string;
  readonly cloud?: string;
  readonly mesh?: string;
  readonly normals?: string;
  readonly rectified?: string;
  readonly confidence?: string;
  readonly key: boolean;
  readonly minDepth?: number;
  readonly maxDepth?: number;
  readonly scale?: number;
  readonly disparities?: number;
  readonly minDisparity?: number;
  readonly paths?: 4 | 8;
  readonly quality: (typeof QUALITIES)[number];
  readonly fill?: boolean;
  readonly minConfidence?: number;
  readonly align?: boolean;
  readonly smooth?: boolean;
  readonly truth?: string;
  readonly truthScale?: number;
  readonly tolerance: number | 'kitti';
  readonly format?: DisparityFormat;
  readonly depthFormat?: string;
  readonly meshFormat?: string;
  readonly previewRate?: number;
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
  const fraction = numberOption('above 0 and at most 1, such as 0.5', (value) => value > 0 && value <= 1);
  const distance = numberOption('0 or more', (value) => value >= 0);
  const divisor = numberOption('a number other than 0', (value) => value !== 0);
  const quality = new Option('--quality <quality>', 'fast is for video and large pairs; best is neural, and dense');
  const format = new Option('--format <format>', 'of the files in -o folders (default: pfm)');
  const depthFormat = new Option('--depth-format <format>', 'of those in the --depth folder (default: pfm)');
  const meshFormat = new Option('--mesh-format <format>', 'of those in the --mesh folder (default: ply)');
  return addRigOptions(command)
    .optionsGroup('Outputs:')
    .option('-o, --output <file>', "the disparities as data: .pfm, or KITTI's .png; repeatable", repeatable)
    .option('--preview <file>', 'a colour picture of the disparities; for frames, a folder or a film such as .mp4')
    .option('--no-key', 'leave the colour key off the preview')
    .option('--confidence <file>', 'how far to trust each pixel: .pfm or .tif from 0 to 1, or .png from 0 to 255')
    .option('--depth <file>', "distances: .png in millimetres, or .pfm or .tif in the baseline's unit")
    .option('--cloud <file>', 'a coloured point cloud: .ply')
    .option('--mesh <file>', 'a coloured mesh: .ply or .glb')
    .option('--normals <file>', 'which way each surface faces: .pfm or .tif')
    .option('--rectified <file>', 'the two views as they were matched, side by side in one picture')
    .option('--min-depth <distance>', 'leave what is nearer out of --depth, --cloud and --mesh', distance)
    .option('--max-depth <distance>', 'and what is farther', parsePositive)
    .optionsGroup('Matching:')
    .addOption(quality.choices(QUALITIES).default('standard'))
    .option('--align', "measure how far the views' rows are apart, and move the right view to remove it")
    .option('--scale <factor>', 'match smaller views; maps, and disparities in options, are of that size', fraction)
    .option('--disparities <count>', "how many to search (default: the calibration's, else estimated)", count)
    .option('--min-disparity <first>', 'the first to search, which may be negative', wholeNumber)
    .option('--paths <4|8>', '4 is faster, and about as accurate (default: 8, or 4 if fast)', paths)
    .option('--fill', 'a dense map, with holes filled and edges refined')
    .option('--min-confidence <0..1>', 'leave less confident pixels unknown; 0.5 drops most wrong ones', parseShare)
    .optionsGroup('Scoring:')
    .option('--truth <file>', 'a disparity map to score against')
    .option(
      '--truth-scale <scale>',
      "divides the truth's values (default: 256 for 16 bits, else 1); may be negative",
      divisor,
    )
    .option('--tolerance <pixels|kitti>', 'the largest error that is not bad', parseTolerance, 1)
    .optionsGroup('Folders, films and cameras (outputs and --truth are then folders too):')
    .addOption(format.choices(DISPARITY_FORMATS))
    .addOption(depthFormat.choices(['pfm', 'png', 'tif']))
    .addOption(meshFormat.choices(MESH_FORMATS))
    .option('--preview-rate <rate>', "frames a second in a preview film (default: the input's, or 10)", parsePositive)
    .option('--smooth', 'steady the disparities from frame to frame, where the picture is still')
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
