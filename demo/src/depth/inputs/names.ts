// Which camera took a picture, by its name or its folder's: left01, img_R, frameLeft, im0 or cam1.

export type Side = 'left' | 'right';
export type FilePair = readonly [left: File, right: File];

const SIDES = new Map<string, Side>([
  ['left', 'left'],
  ['l', 'left'],
  ['right', 'right'],
  ['r', 'right'],
]);

const WORD = /\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{Lo}+|\d+/gu;

function wordsOf({ name }: File): string[] {
  const stem = name.replace(/\.\w+$/, '').normalize();
  const spelled = stem.replace(/\b(?:im|cam)([01])\b/g, (_, number) => (number === '0' ? 'left' : 'right'));
  return (spelled.match(WORD) ?? []).map((word) => word.toLowerCase());
}

/** The last word that names a side decides, because a folder may be called left-and-right. */
export function sideOf(file: File): Side | undefined {
  return SIDES.get(wordsOf(file).findLast((word) => SIDES.has(word)) ?? '');
}

function keyOf(file: File): string {
  return wordsOf(file)
    .filter((word) => !SIDES.has(word))
    .join();
}

/** Those whose names differ only by side. Where none do, as with time stamps, equally many are paired in order. */
export function pairsAmong(files: readonly File[]): FilePair[] {
  const [lefts, rights] = ['left', 'right'].map((side) => files.filter((file) => sideOf(file) === side));
  const partners = new Map(rights.map((file) => [keyOf(file), file]));
  const pairs = lefts.flatMap((left): FilePair[] => {
    const right = partners.get(keyOf(left));
    return right ? [[left, right]] : [];
  });
  return pairs.length === 0 && lefts.length === rights.length ? lefts.map((left, at) => [left, rights[at]]) : pairs;
}
