// Batches of small square images, beside one wide image of as many pixels.

import { dilate, gaussianBlur, type Image, medianBlur, type Pixels, resize } from 'foveal';
import { elementAt, noise, spotCheck } from '../data.js';
import type { Row } from '../row.js';

/** The wide image's side. */
const WHOLE = { gpu: 4480, cpu: 1456 };

const SIDES = [7, 14, 28];

type Near = (dx: number, dy: number) => number;

interface Job {
  run(image: Image): Image;
  /** Of the result's pixel at the top left of what a pixel of the source becomes. */
  expected(near: Near): number;
  readonly scale?: number;
}

const square = <T>(reach: number, at: (dx: number, dy: number) => T): T[] =>
  Array.from({ length: (2 * reach + 1) ** 2 }, (_, cell) =>
    at((cell % (2 * reach + 1)) - reach, Math.floor(cell / (2 * reach + 1)) - reach),
  );

const total = (terms: readonly number[]): number => terms.reduce((sum, term) => sum + term);

const [BINOMIAL, QUARTERS] = [
  [1, 4, 6, 4, 1],
  [1, 3, 0],
];

const JOBS: Record<string, Job> = {
  'dilate 3×3': { run: (image) => dilate(image), expected: (near) => Math.max(...square(1, near)) },
  'medianBlur 3×3': {
    run: (image) => medianBlur(image),
    expected: (near) => square(1, near).sort((a, b) => a - b)[4],
  },
  'gaussianBlur 5 taps': {
    run: (image) => gaussianBlur(image, { size: 5, border: 'replicate' }),
    expected: (near) => total(square(2, (dx, dy) => near(dx, dy) * BINOMIAL[dx + 2] * BINOMIAL[dy + 2])) / 256,
  },
  'resize to twice the size': {
    run: (image) => resize(image, { scale: 2 }),
    expected: (near) => total(square(1, (dx, dy) => near(dx, dy) * QUARTERS[dx + 1] * QUARTERS[dy + 1])) / 16,
    scale: 2,
  },
};

function rowOf(name: string, { run, expected, scale = 1 }: Job, processor: Row['processor'], side?: number): Row {
  const whole = WHOLE[processor];
  const size = { width: side ?? whole, height: side ?? whole, batch: (whole / (side ?? whole)) ** 2 };
  return {
    name: `${name}, u8, ${side ? `a batch of ${side}×${side}` : 'one wide image'}`,
    processor,
    inputs: () => [noise('u8', size)],
    run: ([image]) => run(image),
    check(result: Pixels, [source]) {
      const within = (place: number): number => Math.min(Math.max(place, 0), source.width - 1);
      const value = (x: number, y: number, _: number, batch: number): number =>
        expected((dx, dy) => {
          // The filters are symmetric, so other pixels of an enlarged one see the source mirrored.
          const [column, row] = [x, y].map((at) => Math.floor(at / scale));
          return elementAt(
            source,
            within(column + (x % scale ? -dx : dx)),
            within(row + (y % scale ? -dy : dy)),
            0,
            batch,
          );
        });
      spotCheck(result, value, 0.5);
    },
  };
}

export const rows: Row[] = (['gpu', 'cpu'] as const).flatMap((processor) =>
  Object.entries(JOBS).flatMap(([name, job]) => [undefined, ...SIDES].map((side) => rowOf(name, job, processor, side))),
);
