// Pairs from one film, from two, or from a camera.

import type { CameraOptions } from '../../files/video/input.js';
import { readVideo, type VideoFrameImage } from '../../files/video/read.js';
import type { Checks } from '../../image/checks.js';
import { warn } from '../terminal.js';
import { type FilmSource, type Pair, type PairInputs, viewsOf } from './pair.js';

const NAME_DIGITS = 6;

export interface FilmSettings {
  readonly camera?: CameraOptions;
  /** Stops after this many pairs. */
  readonly limit?: number;
}

export function filmSource(check: Checks, inputs: PairInputs, settings: FilmSettings): FilmSource {
  const pairs = { [Symbol.asyncIterator]: () => filmPairs(check, inputs, settings) };
  return settings.camera
    ? { kind: 'camera', pairs, files: [], folders: [] }
    : { kind: 'film', pairs, files: inputs.paths, folders: [] };
}

async function* filmPairs(check: Checks, inputs: PairInputs, { camera, limit }: FilmSettings): AsyncGenerator<Pair> {
  const [left, right = left] = inputs.paths;
  const films = inputs.paths.map((path) => readVideo(path, { camera }));
  let isInStep = true;
  try {
    for (let count = 0; count !== limit; count++) {
      const frames = await nextOfEach(films);
      const ended = frames.indexOf(undefined);
      if (frames.every((frame) => !frame)) return;
      if (ended >= 0) {
        const [shorter, longer] = [inputs.paths[ended], inputs.paths[1 - ended]];
        throw check.error('BAD_FILE', `'${shorter}' ends after ${count} frames, but '${longer}' goes on`);
      }
      const [first, second = first] = frames as VideoFrameImage[];
      const { index: frame, seconds, rate } = first;
      if (isInStep && count > 0 && Math.abs(second.seconds - seconds) > seconds / count / 2) {
        isInStep = false;
        const times = `${seconds.toFixed(3)} s into '${left}', but ${second.seconds.toFixed(3)} s into '${right}'`;
        warn(`the films are out of step, so whatever moves will match wrongly: frame ${frame} is ${times}`);
      }
      const pictures = (frames as VideoFrameImage[]).map(({ image }) => image);
      // Sizes that do not suit one frame suit none, so they end the film.
      const views = viewsOf(check, inputs, pictures);
      const name = String(frame).padStart(NAME_DIGITS, '0');
      yield { name, origin: { left, right, frame, seconds }, rate, load: async () => views };
    }
  } finally {
    await Promise.all(films.map((film) => film.return()));
  }
}

async function nextOfEach(films: readonly AsyncIterator<VideoFrameImage>[]): Promise<(VideoFrameImage | undefined)[]> {
  const steps = await Promise.all(films.map((film) => film.next()));
  return steps.map(({ value }) => value);
}
