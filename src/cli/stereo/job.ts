// What all the pairs of one run share. Pairs are prepared and matched one at a time and in order, so whatever lasts
// from one to the next belongs here.

import { scaleCalibration } from '../../camera/scale.js';
import { isFilmName } from '../../files/video/write.js';
import type { Checks } from '../../image/checks.js';
import type { PairSource } from '../pairs/pair.js';
import { warn } from '../terminal.js';
import { RowAligner } from './align.js';
import type { StereoOptions } from './options.js';
import { PreviewFilm } from './outputs/film.js';
import { RangeChooser } from './range.js';
import { Rig } from './rig/rig.js';
import { Smoother } from './smooth.js';
import { findTruth, type Truth } from './truth.js';

export interface Job {
  readonly check: Checks;
  readonly options: StereoOptions;
  readonly source: PairSource;
  readonly rig?: Rig;
  readonly truth?: Truth;
  readonly ranges: RangeChooser;
  readonly aligner?: RowAligner;
  readonly smoother?: Smoother;
  /** The preview, if it is one film for the whole sequence. */
  readonly film?: PreviewFilm;
  /** Warns the first time that it hears of a topic. */
  warnOnce(topic: string, message: string): void;
}

export async function startJob(check: Checks, options: StereoOptions, source: PairSource): Promise<Job> {
  const rig = await Rig.open(check, options);
  const { preview = '' } = options;
  const warned = new Set<string>();
  return {
    check,
    options,
    source,
    rig,
    truth: await findTruth(check, options, source),
    ranges: new RangeChooser(check, options, rig && scaleCalibration(rig.calibration, options.scale ?? 1)),
    aligner: options.align ? new RowAligner(source.kind !== 'folder') : undefined,
    smoother: options.smooth ? new Smoother() : undefined,
    film:
      source.kind !== 'still' && isFilmName(preview) ? new PreviewFilm(check, preview, options.previewRate) : undefined,
    warnOnce(topic, message) {
      if (!warned.has(topic)) warn(message);
      warned.add(topic);
    },
  };
}

/** Every file that the run reads. */
export function inputsOf({ source, truth, options }: Job): string[] {
  return [...source.files, ...(truth?.files ?? []), ...(options.calibration ?? [])];
}
