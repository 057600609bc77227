import { type FoundBlob, findBlobs, type Pixels } from 'foveal';
import { FULL_HD, noise } from '../data.js';
import type { Row } from '../row.js';

const { width, height } = FULL_HD;

function maskOf(isSet: (x: number, y: number) => boolean): Pixels {
  const data = new Uint8Array(width * height).map((_, at) => (isSet(at % width, Math.floor(at / width)) ? 255 : 0));
  return { data, dtype: 'u8', width, height, channels: 1, batch: 1 };
}

/** Smooth noise above a level: a few thousand rounded blobs of all sizes. */
function clouds(): Pixels {
  const grain = 8;
  const knots = noise('f32', { width: width / grain + 1, height: height / grain + 1 });
  const mix = (at: number, valueAt: (knot: number) => number): number => {
    const [knot, share] = [Math.floor(at / grain), (at % grain) / grain];
    return valueAt(knot) * (1 - share) + valueAt(knot + 1) * share;
  };
  return maskOf((x, y) => mix(y, (row) => mix(x, (column) => knots.data[row * knots.width + column])) > 0.6);
}

function spiral(): Pixels {
  return maskOf((x, y) => {
    const ring = Math.min(x, y, width - 1 - x, height - 1 - y);
    return (ring % 2 === 0) !== (x === ring && y === ring + 1);
  });
}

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

const MASKS = { clouds, spiral, checkerboard: () => maskOf((x, y) => (x + y) % 2 === 0) };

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
