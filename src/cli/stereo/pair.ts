// One pair's three stages: decoding its files, the work on the device, and writing the results.

import type { DisparityRange } from '../../camera/calibration.js';
import type { Device } from '../../devices/device.js';
import { keep } from '../../engine/run/keep.js';
import { read } from '../../engine/run/read.js';
import type { Image, Pixels } from '../../image/image.js';
import { compare } from '../../ops/arithmetic/masks.js';
import { countNonZero } from '../../ops/reduce/reductions.js';
import type { DisparityScore } from '../../ops/stereo/score.js';
import { writeOutputs } from '../outputs.js';
import { describeOrigin, type Origin, type Pair, type RawViews } from '../pairs/pair.js';
import type { AlignmentReport } from './align.js';
import type { Job } from './job.js';
import { matchViews } from './match.js';
import type { Encoder } from './outputs/kinds.js';
import { outputsOf, pathsOf } from './outputs/paths.js';
import { drawPreview } from './outputs/preview.js';
import { prepareViews } from './prepare.js';
import type { RigReport } from './rig/words.js';
import { scaleViews } from './scale.js';
import { scoreAgainst, type TrueMap } from './truth.js';
import { warnOfResults } from './warnings.js';

export interface LoadedPair {
  readonly raw: RawViews;
  readonly truth?: TrueMap;
}

/** What `--json` prints. */
export interface PairReport extends Origin, DisparityRange {
  readonly width: number;
  readonly height: number;
  readonly device: string;
  readonly milliseconds: number;
  readonly density: number;
  readonly outputs: readonly string[];
  readonly score?: DisparityScore;
  readonly rig?: RigReport;
  readonly alignment?: AlignmentReport;
}

export interface PairResult {
  readonly report: PairReport;
  /** For the preview, if that is a film. */
  readonly picture?: Pixels;
}

export interface ComputedPair extends PairResult {
  readonly encoders: readonly Encoder[];
}

export async function loadPair(job: Job, pair: Pair): Promise<LoadedPair> {
  const loadings = [pair.load(), job.truth?.load(pair)] as const;
  // Settled first, so that the error is the same whichever file fails sooner.
  await Promise.allSettled(loadings);
  const [raw, truth] = await Promise.all(loadings);
  return { raw, truth };
}

/** Prepares the views, matches them, and computes the outputs. */
export async function computePair(job: Job, pair: Pair, loaded: LoadedPair, device: Device): Promise<ComputedPair> {
  const { raw, truth } = loaded;
  const prepared = await prepareViews(job, raw, pair.origin, device);
  if (truth) job.check.sameSize(`'${truth.path}'`, truth.image, 'the disparity map', prepared.left);
  const views = scaleViews(prepared, job.options.scale);
  // Choosing the range, matching and colouring the cloud then share one upload and one rectification.
  using kept = await keep([views.left, views.right], { device });
  using match = await matchViews(job, describeOrigin(pair.origin), { ...views, left: kept[0], right: kept[1] });

  const { disparity, range, milliseconds } = match;
  const { score, warning } = truth ? await scoreAgainst(truth, disparity, job.options) : {};
  if (warning) job.warnOnce('truth', warning);
  const outputs = outputsOf(job, pair);
  const encoders: Encoder[] = [];
  for (const { kind, path } of outputs) encoders.push(await kind.compute(job, match, path));
  const { width, height } = disparity;
  const measured = { milliseconds, density: await densityOf(disparity), outputs: pathsOf(outputs), score };
  const preparation = { rig: job.rig?.report, alignment: job.aligner?.report };
  const report = { ...pair.origin, width, height, device: device.kind, ...range, ...measured, ...preparation };
  warnOfResults(job, report);
  return { report, encoders, picture: job.film && (await drawPreview(job, match)) };
}

export async function writePair({ check }: Job, { encoders, ...result }: ComputedPair): Promise<PairResult> {
  if (encoders.length > 0) await writeOutputs(check, await Promise.all(encoders.map((encode) => encode())));
  return result;
}

async function densityOf(disparity: Image): Promise<number> {
  // Only NaN differs from itself.
  const { data } = await read(countNonZero(compare(disparity, '==', disparity)));
  return data[0] / (disparity.width * disparity.height);
}
