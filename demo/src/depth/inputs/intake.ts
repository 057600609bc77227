// Makes sense of whatever files the visitor brings.

import { VisitorError } from '../../page/explain.js';
import { decode, isPicture } from '../../page/pictures.js';
import { describeSize } from '../../page/words.js';
import { pairsAmong } from './names.js';
import { type Rig, refusalOf, rigAmong } from './rig.js';
import { openFilm, openStills, type Source } from './source.js';

export interface Intake {
  readonly source?: Source;
  readonly rig?: Rig;
  readonly unused: readonly File[];
  /** Why the other files gave no calibration, where one of them looks as if it should. */
  readonly refusal?: string;
}

const UNTYPED_FILM = /\.(mkv|avi|mov|mts|y4m)$/i;
const LIKELY_CALIBRATION = /calib|trinsic|\.(ya?ml|xml|npz|mat|conf)$/i;

/** A pair is sought among this many pictures whose names say nothing. */
const MOST_UNNAMED = 6;

function isFilm({ name, type }: File): boolean {
  return type.startsWith('video/') || UNTYPED_FILM.test(name);
}

async function sizeIn(file: File): Promise<string | undefined> {
  const bitmap = await decode(file).catch(() => undefined);
  const size = bitmap && describeSize(bitmap);
  bitmap?.close();
  return size;
}

/** Two of one size are a pair among strays. More are a series, in which each picture holds both views. */
async function likeliestAmong(pictures: readonly File[]): Promise<readonly File[]> {
  const sizes = new Map<File, string>();
  for (const file of pictures.slice(0, MOST_UNNAMED)) {
    const size = await sizeIn(file);
    if (size) sizes.set(file, size);
  }
  const groups = [...Map.groupBy(sizes.keys(), (file) => sizes.get(file)).values()];
  const [largest = pictures] = groups.sort((a, b) => b.length - a.length);
  return largest.length === 2 ? largest : [largest[0]];
}

async function viewsAmong(files: readonly File[]): Promise<readonly File[]> {
  const [pictures, films] = [files.filter(isPicture), files.filter(isFilm)];
  const [named] = pairsAmong(pictures);
  if (named) return named;
  if (pairsAmong(films).length > 0) {
    throw new VisitorError(
      'The page plays one film that holds both views. For a film from each camera, use the foveal command.',
    );
  }
  if (films.length > 0 && pictures.length < 2) return [films[0]];
  return pictures.length > 2 ? likeliestAmong(pictures) : pictures;
}

export async function takeIn(files: readonly File[]): Promise<Intake> {
  if (files.length === 0) throw new VisitorError('That folder is empty.');
  const others = files.filter((file) => !isPicture(file) && !isFilm(file));
  const [views, rig] = [await viewsAmong(files), await rigAmong(others)];
  if (views.length === 0 && !rig) throw await refusalOf(others);
  const suspects = rig ? [] : others.filter(({ name }) => LIKELY_CALIBRATION.test(name));
  const refusal = suspects.length > 0 ? (await refusalOf(suspects)).message : undefined;
  const accounted = new Set([...views, ...suspects, ...(rig?.files ?? [])].map(({ name }) => name));
  const unused = files.filter(({ name }) => !accounted.has(name));
  if (views.length === 0) return { rig, unused };
  return { source: await (isFilm(views[0]) ? openFilm(views[0]) : openStills(views)), rig, unused, refusal };
}
