// The images in a folder, by name.

import { statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { attempt } from '../../files/paths.js';
import { formatOfName } from '../../formats/signature.js';
import type { Checks } from '../../image/checks.js';

/** Paths by `keyOf` their names without the extension. */
export type Listing = Map<string, string[]>;

/** In digits: a time stamp in nanoseconds has 19. */
const LONGEST_NUMBER = 20;

/** Systems differ in whether an accent is a character of its own. */
export function keyOf(name: string): string {
  return name.normalize('NFC');
}

export async function listImages(check: Checks, folder: string): Promise<Listing> {
  const entries = await attempt(check, `read '${folder}'`, () => readdir(folder, { withFileTypes: true }));
  const listing: Listing = new Map();
  for (const entry of entries) {
    if (entry.name.startsWith('.') || !formatOfName(entry.name)) continue;
    const path = join(folder, entry.name);
    if (entry.isDirectory() || (entry.isSymbolicLink() && leadsToFolder(path))) continue;
    const key = keyOf(parse(path).name);
    listing.set(key, [...(listing.get(key) ?? []), path].sort());
  }
  if (listing.size === 0) throw check.error('BAD_FILE', `there are no images in '${folder}'`);
  return listing;
}

function leadsToFolder(link: string): boolean {
  try {
    return statSync(link).isDirectory();
  } catch {
    // A broken link stays in the listing, so that its frame is reported.
    return false;
  }
}

/** The path that has this name, if any. */
export function findImage(check: Checks, listing: Listing, name: string): string | undefined {
  const [path, twin] = listing.get(keyOf(name)) ?? [];
  if (twin) throw check.error('BAD_FILE', `'${path}' and '${twin}' have the same name`);
  return path;
}

/** Frame 9 comes before frame 10. No locale is asked, so that every machine makes the same shards. */
export function inNameOrder(names: Iterable<string>): string[] {
  const padded = (name: string): string => name.replace(/\d+/g, (digits) => digits.padStart(LONGEST_NUMBER, '0'));
  const entries = [...names].map((name) => ({ name, key: `${padded(name)}\0${name}` }));
  return entries.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ name }) => name);
}

export function pathsIn(listing: Listing): string[] {
  return [...listing.values()].flat();
}

/** Cameras often put their side in the name: `right_07` goes with `left_07`, unless it has a namesake. */
export function underLeftNames(rights: Listing, lefts: Listing): Listing {
  const renamed: Listing = new Map();
  const isFree = (name: string): boolean => lefts.has(name) && !rights.has(name) && !renamed.has(name);
  for (const name of [...rights.keys()].sort()) {
    const partner = lefts.has(name) ? name : (mirrorsOf(name).find(isFree) ?? name);
    renamed.set(partner, rights.get(name) as string[]);
  }
  return renamed;
}

/** Any one "right" may be the side, or all of them: `bright_right` has two. */
function mirrorsOf(name: string): string[] {
  const leftFor = (word: string): string => ({ RIGHT: 'LEFT', Right: 'Left' })[word] ?? 'left';
  const singly = [...name.matchAll(/right/gi)].map(
    ({ 0: word, index }) => name.slice(0, index) + leftFor(word) + name.slice(index + word.length),
  );
  return [...singly, name.replace(/(?<![a-z])right/gi, leftFor), name.replace(/right/gi, leftFor)];
}
