// What every source of stereo pairs gives a command.

import type { Checks } from '../../image/checks.js';
import type { Image } from '../../image/image.js';
import { type StereoLayout, splitStereo } from '../../ops/frames/split.js';

/** Both u8 or u16, and of one size unless the inputs allow two. */
export interface RawViews {
  readonly left: Image;
  readonly right: Image;
}

/** Where a pair comes from, as JSON reports it. */
export interface Origin {
  /** The same twice where one picture holds both views. */
  readonly left: string;
  readonly right: string;
  /** Its place in a film, or among a camera's frames. */
  readonly frame?: number;
  readonly seconds?: number;
}

export interface Pair {
  /** For the files made from it: the left file's name without the extension, or the frame's number. */
  readonly name: string;
  readonly origin: Origin;
  /** Frames a second, in a film or from a camera. */
  readonly rate?: number;
  /** A failure here spoils this pair alone. */
  load(): Promise<RawViews>;
}

interface Inputs {
  /** Every file that is read, which no output may replace. */
  readonly files: readonly string[];
  readonly folders: readonly string[];
}

export interface StillSource extends Inputs {
  readonly kind: 'still' | 'folder';
  readonly pairs: readonly Pair[];
}

export interface FilmSource extends Inputs {
  readonly kind: 'film' | 'camera';
  /** Each loop over it starts ffmpeg anew. It throws, after the last good pair, if the film is damaged. */
  readonly pairs: AsyncIterable<Pair>;
}

/** `for await` takes the pairs of either. */
export type PairSource = StillSource | FilmSource;

/** The paths on the command line: two, or one with the layout of its pictures. */
export interface PairInputs {
  readonly paths: readonly string[];
  readonly layout?: StereoLayout;
  readonly allowsTwoSizes?: boolean;
}

/** For messages: the left file, with the frame's number if it is a film. */
export function describeOrigin({ left, frame }: Origin): string {
  return frame === undefined ? left : `${left}, frame ${frame}`;
}

/** From a picture for each path. */
export function viewsOf(check: Checks, inputs: PairInputs, pictures: readonly Image[]): RawViews {
  const { paths, layout, allowsTwoSizes } = inputs;
  for (const [at, picture] of pictures.entries()) check.image(`'${paths[at]}'`, picture, { dtypes: ['u8', 'u16'] });
  const [left, right] = pictures;
  if (layout) return splitStereo(left, { layout });
  if (!allowsTwoSizes) check.sameSize(`'${paths[1]}'`, right, `'${paths[0]}'`, left);
  return { left, right };
}
