// Looks through folders, a film or a camera for the board.

import type { Device } from '../../devices/device.js';
import type { Checks } from '../../image/checks.js';
import { FovealError } from '../../image/errors.js';
import { overlap } from '../overlap.js';
import type { FilmSource, Pair, PairSource, StillSource } from '../pairs/pair.js';
import { Progress } from '../progress.js';
import { causeOf, reportError } from '../terminal.js';
import { Coach } from './coach.js';
import { Collection } from './collection.js';
import { type CalibrateOptions, USUAL_VIEWS } from './options.js';
import { sight } from './sighting.js';

const STILLS_UNDER_WAY = 3;

/** A short film is looked at whole. After each so many frames one more is skipped, down to a few looks a second. */
const FRAMES_FOR_EACH_SKIP = 100;
const FEWEST_LOOKS_A_SECOND = 4;

interface Search {
  readonly check: Checks;
  readonly options: CalibrateOptions;
  readonly device: Device;
  readonly collection: Collection;
  readonly progress: Progress;
}

export async function collect(
  check: Checks,
  source: PairSource,
  options: CalibrateOptions,
  device: Device,
): Promise<Collection> {
  const isFilm = source.kind === 'film' || source.kind === 'camera';
  const wanted = options.views ?? USUAL_VIEWS[isFilm ? 'film' : 'folder'];
  const collection = new Collection(options.board, wanted, isFilm);
  const coach = source.kind === 'camera' ? new Coach(collection, wanted) : undefined;
  const progress = new Progress(isFilm ? undefined : (source as StillSource).pairs.length);
  const search = { check, options, device, collection, progress };
  try {
    await (isFilm ? searchFilm(search, source, coach) : searchStills(search, source as StillSource));
  } finally {
    coach?.leave();
    progress.erase();
  }
  collection.finish();
  return collection;
}

async function searchStills({ check, device, collection, progress }: Search, { pairs }: StillSource): Promise<void> {
  const outcomes = overlap(pairs, STILLS_UNDER_WAY, {
    // A picture that cannot be read costs only its pair.
    load: (pair: Pair) => pair.load().catch((error) => (error instanceof FovealError ? error : Promise.reject(error))),
    async compute(pair, views) {
      const isBad = views instanceof FovealError;
      collection.add(
        isBad ? { pair, reason: causeOf(views) } : await sight(check, pair, views, collection.guesses, device),
      );
    },
    store: async () => progress.advance(() => collection.pairs++),
  });
  for await (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}

async function searchFilm(search: Search, { pairs }: FilmSource, coach: Coach | undefined): Promise<void> {
  const { check, options, device, collection, progress } = search;
  let nextLook = 0;
  try {
    for await (const pair of pairs) {
      const frame = collection.pairs++;
      // A camera drops the frames that there is no time for.
      if (coach || frame >= nextLook) {
        nextLook =
          frame + Math.min(Math.floor(1 + frame / FRAMES_FOR_EACH_SKIP), (pair.rate ?? 0) / FEWEST_LOOKS_A_SECOND);
        collection.add(await sight(check, pair, await pair.load(), collection.guesses, device));
      }
      progress.advance(() => coach?.advise());
      if (coach?.isDone) break;
    }
  } catch (error) {
    // Ctrl-C ends ffmpeg too.
    if (coach?.isDone) return;
    if (!collection.picker || !(error instanceof FovealError) || error.code !== 'BAD_FILE') throw error;
    // The command fails, but the frames before the damage still give their calibration.
    progress.erase();
    reportError(error, options);
  }
}
