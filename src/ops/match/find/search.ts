// What the stages of `findTemplate` share, and the meaning of its score.

import { type EvaluationOptions, readImages } from '../../../engine/index.js';
import type { Checks } from '../../../image/checks.js';
import type { Image, Pixels } from '../../../image/image.js';

export interface Search {
  readonly check: Checks;
  readonly evaluation: EvaluationOptions;
  /** Kept, without alpha. */
  readonly image: Image;
  /** The largest mismatch that reaches `minScore`. */
  readonly maxMismatch: number;
  /** The image and the template are then grey, and brightness and contrast do not count. */
  readonly ignoresColor: boolean;
  /** So many of the best at each scale are enough for the search's limit. */
  readonly enough: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Box extends Size {
  readonly x: number;
  readonly y: number;
}

/** A mismatch is a squared difference over the one that display scaling and noise can explain. */
export interface Candidate extends Box {
  readonly scale: number;
  readonly mismatch: number;
}

/** The root-mean-square difference, in 8-bit levels, that counts as a mismatch of 1 where the template is flat. */
export const NOISE_LEVELS = 9;

export const DEFAULT_MIN_SCORE = 0.8;

export function scoreOfMismatch(mismatch: number): number {
  return 1 / (1 + mismatch / 2);
}

export function mismatchOfScore(score: number): number {
  return score > 0 ? 2 * (1 / score - 1) : Number.POSITIVE_INFINITY;
}

export async function readOne({ check, evaluation }: Search, image: Image): Promise<Pixels> {
  return (await readImages(check, [image], evaluation))[0];
}

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => number): Map<number, T[]> {
  const groups = new Map<number, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    groups.set(keyOf(item), group);
    group.push(item);
  }
  return groups;
}
