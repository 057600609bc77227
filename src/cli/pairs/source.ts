// A command's inputs as a source of stereo pairs, whichever form they take.

import { stat } from 'node:fs/promises';
import { attempt } from '../../files/paths.js';
import { sourceOfFile } from '../../files/source.js';
import { formatOfBytes, formatOfName } from '../../formats/signature.js';
import type { Checks } from '../../image/checks.js';
import { filmSource } from './films.js';
import { cameraOptionsOf, type PairOptions, stereoLayoutOf } from './options.js';
import type { PairSource } from './pair.js';
import { folderSource, stillSource } from './stills.js';

const NOUNS = { still: 'an image', folder: 'a folder', film: 'not an image', camera: 'a device' };

/** Lists folders, but decodes nothing and starts nothing. */
export async function openPairs(
  check: Checks,
  left: string,
  right: string | undefined,
  options: PairOptions,
  allowsTwoSizes = false,
): Promise<PairSource> {
  const layout = stereoLayoutOf(options);
  if (layout && right !== undefined) throw check.error('INVALID_ARGUMENT', `--${layout} takes one input, but got two`);
  if (!layout && right === undefined) {
    const remedy = "give the right camera's too, or --side-by-side or --top-bottom if it holds both views";
    throw check.error('INVALID_ARGUMENT', `'${left}' is the only input; ${remedy}`);
  }
  const inputs = { paths: right === undefined ? [left] : [left, right], layout, allowsTwoSizes };
  const camera = cameraOptionsOf(options);
  const kind = camera ? 'camera' : await kindOf(check, left);
  const otherKind = camera || right === undefined ? kind : await kindOf(check, right);
  if (kind !== otherKind) {
    const found = `'${left}' is ${NOUNS[kind]} and '${right}' is ${NOUNS[otherKind]}`;
    throw check.error('INVALID_ARGUMENT', `the inputs must be two files or two folders, of one kind, but ${found}`);
  }
  if (kind === 'camera' && !layout) {
    throw check.error('INVALID_ARGUMENT', 'two cameras would not expose together; use one that sends both views');
  }
  const limit = options.frames;
  if (kind === 'still') return stillSource(check, inputs);
  if (kind === 'film') return filmSource(check, inputs, { limit });
  if (kind === 'camera') return filmSource(check, inputs, { limit, camera: camera ?? {} });
  const source = await folderSource(check, inputs);
  return { ...source, pairs: source.pairs.slice(0, limit) };
}

function kindOf(check: Checks, path: string): Promise<PairSource['kind']> {
  return attempt(check, `read '${path}'`, async () => {
    const stats = await stat(path);
    if (stats.isDirectory()) return 'folder';
    if (stats.isCharacterDevice()) return 'camera';
    // A pipe can be read only once, so it cannot be looked into.
    if (formatOfName(path) || !stats.isFile()) return 'still';
    // Motion JPEG begins as a JPEG does.
    return !/\.mjpe?g$/i.test(path) && formatOfBytes((await sourceOfFile(path)).head) ? 'still' : 'film';
  });
}
