import { type FoundBlob, findBlobs, type Pixels } from 'foveal';
import { FULL_HD } from '../data.js';
import { MASKS } from '../masks.js';
import type { Row } from '../row.js';

const { width } = FULL_HD;

/** The areas of the 8-connected blobs, by flood fill. */
function areasOf({ data }: Pixels): number[] {
  const unseen = data.slice();
  const areas = [];
  for (let seed = 0; seed < data.length; seed++) {
    if (!unseen[seed]) continue;
    unseen[seed] = 0;
    const pixels = [seed];
    for (const pixel of pixels) {
      for (let step = 0; step < 9; step++) {
        const x = (pixel % width) + (step % 3) - 1;
        const other = (Math.floor(pixel / width) + Math.floor(step / 3) - 1) * width + x;
        if (x < 0 || x >= width || !unseen[other]) continue;
        unseen[other] = 0;
        pixels.push(other);
      }
    }
    areas.push(pixels.length);
  }
  return areas;
}

const opencvJs: Row['opencvJs'] = (cv, [mask]) => {
  const results = [new cv.Mat(), new cv.Mat(), new cv.Mat()];
  return () => cv.connectedComponentsWithStats(mask, ...results);
};

export const rows: Row[] = (['gpu', 'cpu'] as const).flatMap((processor) =>
  Object.entries(MASKS).map(([name, make]) => ({
    name: `findBlobs 1920×1080, ${name}`,
    processor,
    inputs: () => [make()],
    run: ([mask]) => findBlobs(mask),
    check(blobs: FoundBlob[], [mask]) {
      if (blobs.map(({ area }) => area).join() !== areasOf(mask).join())
        throw new Error('the areas are not those of a flood fill');
    },
    opencvJs: processor === 'cpu' ? opencvJs : undefined,
  })),
);
