// Which files each pair reads and writes.

import { readdir } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { attempt } from '../../files/paths.js';
import { formatOfPath, formatsThatHold } from '../../files/save.js';
import { DISPARITY_FORMATS } from '../../formats/disparity.js';
import { formatOfName } from '../../formats/signature.js';
import type { Checks } from '../../image/checks.js';
import type { StereoOptions } from './options.js';

export type OutputKind = 'disparity' | 'preview' | 'depth' | 'cloud';

export interface Output {
  readonly kind: OutputKind;
  readonly path: string;
}

export interface Frame {
  readonly left: string;
  readonly right: string;
  readonly truth?: string;
  readonly outputs: readonly Output[];
  /** Why the frame cannot be matched, where the folders' listings show it. */
  readonly fault?: string;
}

export interface Sequence {
  readonly frames: readonly Frame[];
  /** Every image in the input folders. */
  readonly inputs: readonly string[];
}

/** Paths by their names without the extension. */
type Listing = Map<string, string[]>;

/** The files, or folders, that the options name. */
export function requestedOutputs({ output = [], preview, depth, cloud }: StereoOptions): Output[] {
  const others = Object.entries({ preview, depth, cloud }).filter(([, path]) => path !== undefined);
  return [...output.map((path) => ['disparity', path]), ...others].map(([kind, path]) => ({ kind, path }) as Output);
}

export function pathsOf(outputs: readonly Output[]): string[] {
  return outputs.map(({ path }) => path);
}

export function singleFrame(check: Checks, left: string, right: string, options: StereoOptions): Frame {
  if (options.shard) throw check.error('INVALID_ARGUMENT', '--shard needs folders of frames, but got two files');
  const outputs = requestedOutputs(options);
  for (const { kind, path } of outputs) {
    if (kind === 'disparity') formatOfPath(check, '-o', path, options.format ? [options.format] : DISPARITY_FORMATS);
    if (kind === 'preview') formatOfPath(check, '--preview', path, formatsThatHold({ dtype: 'u8', channels: 3 }));
    if (kind === 'depth') formatOfPath(check, '--depth', path, formatsThatHold({ dtype: 'f32', channels: 1 }));
    if (kind === 'cloud' && !/\.ply$/i.test(path)) throw check.invalid('--cloud', 'a name that ends in .ply', path);
  }
  return { left, right, truth: options.truth, outputs };
}

export function outputInFolder({ kind, path }: Output, name: string, { format = 'pfm' }: StereoOptions): Output {
  const extension = { disparity: format, preview: 'png', depth: 'pfm', cloud: 'ply' }[kind];
  return { kind, path: join(path, `${name}.${extension}`) };
}

/** Every name in either folder is a frame, in an order that is the same on every machine. */
export async function findFrames(
  check: Checks,
  left: string,
  right: string,
  options: StereoOptions,
): Promise<Sequence> {
  const lefts = await listImages(check, left);
  const rights = underLeftNames(await listImages(check, right), lefts);
  const truths: Listing = options.truth === undefined ? new Map() : await listImages(check, options.truth);
  for (const [folder, listing] of [[right, rights] as const, [options.truth, truths] as const]) {
    if (folder !== undefined && ![...listing.keys()].some((name) => lefts.has(name))) {
      throw check.error('INVALID_ARGUMENT', `no image in '${folder}' has the name of one in '${left}'`);
    }
  }
  const frames = [...new Set([...lefts.keys(), ...rights.keys()])].sort().map((name): Frame => {
    const [inLeft, inRight, inTruth] = [lefts, rights, truths].map((listing) => listing.get(name) ?? []);
    const twins = [inLeft, inRight, inTruth].find((paths) => paths.length > 1);
    const [present, missingFrom] = inLeft.length > 0 ? [inLeft[0], right] : [inRight[0], left];
    const isPaired = inLeft.length > 0 && inRight.length > 0;
    const unpaired = isPaired ? undefined : `'${present}' has no partner in '${missingFrom}'`;
    return {
      left: inLeft[0] ?? join(left, parse(present).base),
      right: inRight[0] ?? join(right, parse(present).base),
      truth: inTruth[0],
      outputs: requestedOutputs(options).map((folder) => outputInFolder(folder, name, options)),
      fault: twins ? `'${twins[0]}' and '${twins[1]}' have the same name` : unpaired,
    };
  });
  return { frames, inputs: [lefts, rights, truths].flatMap((listing) => [...listing.values()].flat()) };
}

async function listImages(check: Checks, folder: string): Promise<Listing> {
  const listing: Listing = new Map();
  for (const file of (await attempt(check, `read '${folder}'`, () => readdir(folder))).sort()) {
    if (file.startsWith('.') || !formatOfName(file)) continue;
    const { name } = parse(file);
    listing.set(name, [...(listing.get(name) ?? []), join(folder, file)]);
  }
  if (listing.size === 0) throw check.error('BAD_FILE', `there are no images in '${folder}'`);
  return listing;
}

/** Cameras often put their side in the name: `right_07` goes with `left_07`, unless it has a namesake. */
function underLeftNames(rights: Listing, lefts: Listing): Listing {
  const partnerOf = (name: string): string => {
    const mirrored = name.replace('right', 'left').replace('Right', 'Left');
    return !lefts.has(name) && lefts.has(mirrored) && !rights.has(mirrored) ? mirrored : name;
  };
  return new Map([...rights].map(([name, paths]) => [partnerOf(name), paths]));
}
