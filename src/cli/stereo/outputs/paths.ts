// Where a run's outputs go.

import { join, resolve } from 'node:path';
import { isFilmName } from '../../../files/video/write.js';
import { formatOfName } from '../../../formats/signature.js';
import { identityOf } from '../../outputs.js';
import type { Pair } from '../../pairs/pair.js';
import type { Job } from '../job.js';
import type { StereoOptions } from '../options.js';
import { OUTPUT_KINDS, type OutputKind } from './kinds.js';

/** Geometry, and films that a preview cannot be. */
const OTHER_FILES = /\.(ply|glb|avi|m4v|mpe?g|ogv|wmv)$/i;

export interface Output {
  readonly kind: OutputKind;
  readonly path: string;
}

/** The files, or folders, that the options name. */
export function requestedOutputs(options: StereoOptions): Output[] {
  return OUTPUT_KINDS.flatMap((kind) => [options[kind.option] ?? []].flat().map((path) => ({ kind, path }) as Output));
}

export function pathsOf(outputs: readonly Output[]): string[] {
  return outputs.map(({ path }) => path);
}

/** The outputs of a sequence that have a file for each frame. */
export function outputFolders(job: Job): Output[] {
  return requestedOutputs(job.options).filter(({ kind }) => !(kind.option === 'preview' && job.film));
}

/** The files that one pair writes. */
export function outputsOf(job: Job, { name }: Pair): Output[] {
  if (job.source.kind === 'still') return requestedOutputs(job.options);
  return outputFolders(job).map(({ kind, path }) => ({
    kind,
    path: join(path, `${name}.${kind.extension(job.options)}`),
  }));
}

/** Outputs among the inputs would overwrite them, or pass for frames in the next run. */
export function requireSeparateFolders(job: Job): void {
  const { check, options, source } = job;
  const inputs = [...source.folders, ...(options.truth === undefined ? [] : [options.truth])].map(identityOf);
  const patterns = new Set<string>();
  for (const { kind, path } of outputFolders(job)) {
    const identity = identityOf(path) ?? resolve(path);
    if (inputs.includes(identity)) {
      throw check.error('INVALID_ARGUMENT', `the output folder '${path}' is also an input folder`);
    }
    if (source.kind !== 'folder' && (formatOfName(path) || isFilmName(path) || OTHER_FILES.test(path))) {
      const film = kind.option === 'preview' ? ', or a film such as .mp4' : '';
      const found = `the input is read as a ${source.kind}, so ${kind.flag} must name a folder for its frames${film}`;
      throw check.error('INVALID_ARGUMENT', `${found}, but got '${path}'`);
    }
    const pattern = `${identity} ${kind.extension(options)}`;
    if (patterns.has(pattern))
      throw check.error('INVALID_ARGUMENT', `two outputs would have the same names in '${path}'`);
    patterns.add(pattern);
  }
}
