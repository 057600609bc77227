// The arguments and options of a command that takes stereo pairs.

import { type Command, InvalidArgumentError, Option } from 'commander';
import { CAMERA_DRIVERS, type CameraDriver, type CameraOptions } from '../../files/video/input.js';
import type { StereoLayout } from '../../ops/frames/split.js';
import { parseCount, parsePositive } from '../options.js';

export interface PairOptions {
  readonly sideBySide?: boolean;
  readonly topBottom?: boolean;
  readonly frames?: number;
  readonly camera?: boolean;
  readonly cameraDriver?: CameraDriver;
  readonly cameraSize?: Pick<CameraOptions, 'width' | 'height'>;
  readonly cameraRate?: number;
  readonly cameraFormat?: string;
}

/** The command's action then gets `(left, right, options)`, with `right` undefined if there is one input. */
export function addPairInputs(command: Command): Command {
  const topBottom = new Option('--top-bottom', 'the same, with the left view on top');
  const driver = new Option('--camera-driver <name>', "ffmpeg's way to reach it (default: this system's)");
  return command
    .argument(
      '<left>',
      "the left camera's image, folder of images or film; or one of those, or a camera, with both views",
    )
    .argument('[right]', "the right camera's; in folders, frames pair up by name")
    .optionsGroup('Inputs:')
    .option('--side-by-side', 'there is one input, whose pictures hold both views')
    .addOption(topBottom.conflicts('sideBySide'))
    .option('--frames <count>', 'stop after this many pairs', parseCount)
    .option('--camera', "the input is a camera's name or number; /dev/video0 needs no such flag")
    .option('--camera-size <WxH>', 'the size to ask of it, both views together', parseSize)
    .option('--camera-rate <rate>', 'the frames a second to ask of it', parsePositive)
    .option('--camera-format <name>', 'the format to ask of it, such as mjpeg or yuyv422')
    .addOption(driver.choices(CAMERA_DRIVERS));
}

export function stereoLayoutOf({ sideBySide, topBottom }: PairOptions): StereoLayout | undefined {
  if (sideBySide) return 'side-by-side';
  return topBottom ? 'top-bottom' : undefined;
}

/** Any of a camera's options says that the input is one. */
export function cameraOptionsOf(options: PairOptions): CameraOptions | undefined {
  const { camera, cameraDriver: driver, cameraSize: size, cameraRate: rate, cameraFormat: format } = options;
  return (camera ?? driver ?? size ?? rate ?? format) === undefined ? undefined : { driver, ...size, rate, format };
}

function parseSize(text: string): PairOptions['cameraSize'] {
  const [, width, height] = (/^(\d+)[x×](\d+)$/i.exec(text) ?? []).map(Number);
  if (!(width > 0 && height > 0)) throw new InvalidArgumentError('It must be like 2560x720.');
  return { width, height };
}
