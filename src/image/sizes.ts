// Things that have a size, and so can be given wherever one is asked for.

interface Kind {
  /** Fields that, together, no set of options has. */
  readonly marks: readonly string[];
  /** What else it holds besides its width and height. */
  readonly others: readonly string[];
}

const KINDS: readonly Kind[] = [
  // An image, kept or not; pixels that were read; a canvas's pixels.
  { marks: ['dtype', 'batch'], others: ['channels', 'data', 'device'] },
  { marks: ['data'], others: ['dtype', 'channels', 'colorSpace'] },
  // A match; a blob or a contour; a rotated rectangle.
  { marks: ['x', 'y', 'score'], others: ['scale'] },
  { marks: ['x', 'y', 'area'], others: ['centroid', 'points', 'isHole', 'parent'] },
  { marks: ['center', 'corners'], others: ['degrees'] },
  // The parts of a calibration.
  { marks: ['focal', 'baseline'], others: ['cx', 'cy', 'disparityOffset'] },
  { marks: ['left', 'right'], others: ['rotation', 'translation'] },
  { marks: ['fx', 'fy'], others: ['cx', 'cy', 'skew', 'lens', 'distortion', 'rectification'] },
];

/**
 * Options that include a size, less the fields of its lender that the function has no use for. Any other field stays,
 * so that a misspelling beside `...image` is still found.
 */
export function withLentSize<T>(given: T, known: readonly string[]): T {
  if (typeof given !== 'object' || given === null || !('width' in given && 'height' in given)) return given;
  // A canvas, a bitmap or an ImageData.
  if (Symbol.toStringTag in given) return { width: given.width, height: given.height } as T;
  const kind = KINDS.find(({ marks }) => marks.every((mark) => mark in given));
  if (!kind) return given;
  // A match's scale describes it, and asks for nothing.
  const isSpare = (key: string): boolean =>
    (kind.marks.includes(key) || kind.others.includes(key)) && (key === 'scale' || !known.includes(key));
  return Object.fromEntries(Object.entries(given).filter(([key]) => !isSpare(key))) as T;
}
