// One pair's three stages: decoding its files, matching on the device, and writing the results.

import type { Calibration, DisparityRange, StereoCamera } from '../../camera/calibration.js';
import type { Device } from '../../devices/device.js';
import { keep } from '../../engine/run/keep.js';
import { read } from '../../engine/run/read.js';
import { disparityFile, loadDisparity } from '../../files/disparity.js';
import { load } from '../../files/load.js';
import { encodePixels, formatOfPath } from '../../files/save.js';
import type { FileContents } from '../../files/write.js';
import { encodePly } from '../../formats/ply.js';
import type { Checks } from '../../image/checks.js';
import type { Image, Pixels } from '../../image/image.js';
import { colorize } from '../../ops/color/colorize.js';
import { disparityToDepth, toPointCloud } from '../../ops/stereo/depth.js';
import { stereoMatch } from '../../ops/stereo/match.js';
import { rectify } from '../../ops/stereo/rectify.js';
import { type DisparityScore, scoreDisparity } from '../../ops/stereo/score.js';
import { writeOutputs } from '../outputs.js';
import { type Frame, type Output, pathsOf } from './frames.js';
import type { StereoOptions } from './options.js';
import type { RangeChooser } from './range.js';

/** What all the pairs of one run share. */
export interface Job {
  readonly check: Checks;
  readonly options: StereoOptions;
  readonly calibration?: Calibration;
  readonly ranges: RangeChooser;
  readonly isSequence: boolean;
}

/** A pair ready to match: rectified, if there is a calibration. */
export interface Views {
  readonly left: Image;
  readonly right: Image;
  readonly mask?: Image;
  readonly camera?: StereoCamera;
  readonly truth?: Image;
}

/** What `--json` prints. */
export interface PairReport extends DisparityRange {
  readonly left: string;
  readonly right: string;
  readonly width: number;
  readonly height: number;
  readonly device: string;
  readonly milliseconds: number;
  readonly density: number;
  readonly outputs: readonly string[];
  readonly score?: DisparityScore;
}

/** Encodes an output that has been computed. It no longer needs the device. */
type Encoder = () => Promise<FileContents>;

export interface MatchedPair {
  readonly report: PairReport;
  readonly encoders: readonly Encoder[];
}

interface Match extends Views {
  readonly disparity: Image<'f32'>;
  readonly pixels: Pixels<'f32'>;
  readonly range: DisparityRange;
}

export async function loadPair({ check, options, calibration }: Job, frame: Frame): Promise<Views> {
  if (frame.fault) throw check.error('BAD_FILE', frame.fault);
  const loadings = [
    load(frame.left),
    load(frame.right),
    frame.truth === undefined ? undefined : loadDisparity(frame.truth, { scale: options.truthScale }),
  ] as const;
  // Settled first, so that the error is the same whichever file fails sooner.
  await Promise.allSettled(loadings);
  const [left, right, truth] = await Promise.all(loadings);
  check.image(`'${frame.left}'`, left, { dtypes: ['u8', 'u16'] });
  check.image(`'${frame.right}'`, right, { dtypes: ['u8', 'u16'] });
  check.sameSize(`'${frame.right}'`, right, `'${frame.left}'`, left);
  const views = calibration ? rectify(left, right, calibration) : { left, right };
  if (truth) check.sameSize(`'${frame.truth}'`, truth, 'the disparity map', views.left);
  return { ...views, truth };
}

export async function matchPair(job: Job, frame: Frame, views: Views, device: Device): Promise<MatchedPair> {
  const { paths, fill, tolerance } = job.options;
  // Choosing the range, matching and colouring the cloud then share one upload and one rectification.
  using kept = await keep([views.left, views.right], { device });
  const [left, right] = kept;
  const range = await job.ranges.choose(frame.left, left, right, views.camera);

  const start = performance.now();
  using disparity = await keep(stereoMatch(left, right, { ...range, paths, fill, mask: views.mask }), { device });
  const pixels = await read(disparity);
  const milliseconds = Math.round(100 * (performance.now() - start)) / 100;

  const score = views.truth && (await scoreDisparity(disparity, views.truth, { tolerance, device }));
  const match = { ...views, left, disparity, pixels, range };
  const encoders: Encoder[] = [];
  for (const output of frame.outputs) encoders.push(await computeOutput(job, output, match));
  const { width, height } = pixels;
  const measured = { milliseconds, density: densityOf(pixels), outputs: pathsOf(frame.outputs), score };
  return {
    report: { left: frame.left, right: frame.right, width, height, device: device.kind, ...range, ...measured },
    encoders,
  };
}

export async function writePair({ check }: Job, { report, encoders }: MatchedPair): Promise<PairReport> {
  await writeOutputs(check, await Promise.all(encoders.map((encode) => encode())));
  return report;
}

async function computeOutput({ check, isSequence }: Job, { kind, path }: Output, match: Match): Promise<Encoder> {
  const { disparity, range } = match;
  if (kind === 'disparity') return () => disparityFile(check, match.pixels, path);
  // The command refuses --depth and --cloud without a calibration.
  const camera = match.camera as StereoCamera;
  if (kind === 'cloud') {
    const cloud = await toPointCloud(disparity, camera, { color: match.left });
    return async () => ({ path, bytes: encodePly(cloud.positions, cloud.colors) });
  }
  // Colours that followed each frame's own extremes would flicker.
  const span = isSequence ? { min: range.minDisparity, max: range.minDisparity + range.disparities } : {};
  const pixels = await read(kind === 'depth' ? disparityToDepth(disparity, camera) : colorize(disparity, span));
  return async () => ({ path, bytes: await encodePixels(pixels, formatOfPath(check, kind, path)) });
}

function densityOf({ data }: Pixels<'f32'>): number {
  let known = 0;
  for (let at = 0; at < data.length; at++) if (!Number.isNaN(data[at])) known++;
  return known / data.length;
}
