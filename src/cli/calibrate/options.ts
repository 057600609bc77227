import { type Command, Option } from 'commander';
import { LENSES } from '../../camera/calibration.js';
import type { CalibrationBoard, Pattern } from '../../camera/solver/board.js';
import { FEWEST_VIEWS } from '../../camera/solver/verdict.js';
import { CALIBRATION_FORMATS, type SaveCalibrationOptions } from '../../files/calibration.js';
import { type CommonOptions, numberOption } from '../options.js';
import type { PairOptions } from '../pairs/options.js';
import { parseLength, parsePattern } from './board-options.js';

export interface CalibrateOptions
  extends CommonOptions,
    PairOptions,
    SaveCalibrationOptions,
    Pick<CalibrationBoard, 'square' | 'lens'> {
  readonly output: string;
  readonly board?: Pattern;
  readonly views?: number;
  readonly preview?: string;
}

/** Pictures in a folder were taken on purpose, so all are used unless they are very many. */
export const USUAL_VIEWS = { folder: 200, film: 30 };
const MAX_VIEWS = 500;

export function addCalibrateOptions(command: Command): Command {
  const views = numberOption(
    `a whole number from ${FEWEST_VIEWS} to ${MAX_VIEWS}`,
    (value) => Number.isInteger(value) && value >= FEWEST_VIEWS && value <= MAX_VIEWS,
  );
  const lens = new Option('--lens <model>', 'by default, whichever fits');
  const format = new Option('--format <name>', "by default, .json is foveal's own form and .yml is OpenCV's");
  const usual = `${USUAL_VIEWS.film} of a film or a camera, ${USUAL_VIEWS.folder} of a folder`;
  return command
    .optionsGroup('Calibration:')
    .requiredOption('--square <length>', 'the side of a square as printed, with its unit, like 24.8mm', parseLength)
    .option('--board <CxR>', 'inner corners across and down, like 9x6 (default: from the pictures)', parsePattern)
    .addOption(lens.choices(['auto', ...LENSES]))
    .option('--views <count>', `the most pairs to use (default: ${usual})`, views)
    .optionsGroup('Outputs:')
    .requiredOption('-o, --output <file>', 'the calibration, for foveal stereo --calibration')
    .addOption(format.choices(CALIBRATION_FORMATS))
    .option('--preview <folder>', 'pictures of the corners, their coverage and the rectified pair');
}
