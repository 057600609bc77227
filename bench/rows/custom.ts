import { defineOperation, loop, type Pixels } from 'foveal';
import { elementAt, FULL_HD, GPU_SIZE, noise, spotCheck } from '../data.js';
import type { Row } from '../row.js';

const [RADIUS, SPATIAL_SIGMA, COLOR_SIGMA] = [3, 3, 25];

const BLOCK = [-1, 0, 1].flatMap((dy) => [-1, 0, 1].map((dx) => [dx, dy]));

// Both are as in the manual.
const life = defineOperation(
  (cell) => {
    const around = BLOCK.map(([dx, dy]) => cell.at(dx, dy))
      .reduce((a, b) => a.add(b))
      .sub(cell);
    return around.eq(3).or(around.eq(2).and(cell));
  },
  { border: 'wrap' },
);

const bilateral = defineOperation((pixel, spatialSigma, colorSigma) => {
  const [bySpace, byColor] = [spatialSigma, colorSigma].map((sigma) => sigma.pow(2).mul(-2).pow(-1));
  const window = { from: -RADIUS, to: RADIUS };
  const [sum, weights] = loop(window, [0, 0], (carried, dy) =>
    loop(window, carried, ([sum, weights], dx) => {
      const other = pixel.at(dx, dy);
      const space = dx.pow(2).add(dy.pow(2)).mul(bySpace);
      const weight = other.sub(pixel).pow(2).sumChannels().mul(byColor).add(space).exp();
      return [sum.add(other.mul(weight)), weights.add(weight)];
    }),
  );
  return sum.div(weights);
});

function nextCell(board: Pixels, x: number, y: number): number {
  const { width, height } = board;
  const cells = BLOCK.map(([dx, dy]) => elementAt(board, (x + dx + width) % width, (y + dy + height) % height));
  const alive = cells.reduce((a, b) => a + b);
  return Number(alive === 3 || (alive === 4 && elementAt(board, x, y) === 1));
}

function smoothed(image: Pixels, x: number, y: number, channel: number): number {
  const mirror = (at: number, length: number): number => Math.min(Math.abs(at), 2 * length - 2 - at);
  let [sum, weights] = [0, 0];
  for (let dy = -RADIUS; dy <= RADIUS; dy++) {
    for (let dx = -RADIUS; dx <= RADIUS; dx++) {
      const other = (c: number): number =>
        elementAt(image, mirror(x + dx, image.width), mirror(y + dy, image.height), c);
      let distance = (dx * dx + dy * dy) / SPATIAL_SIGMA ** 2;
      for (let c = 0; c < image.channels; c++) distance += ((other(c) - elementAt(image, x, y, c)) / COLOR_SIGMA) ** 2;
      sum += other(channel) * Math.exp(-distance / 2);
      weights += Math.exp(-distance / 2);
    }
  }
  return sum / weights;
}

export const rows: Row[] = (['gpu', 'cpu'] as const).flatMap((processor): Row[] => {
  const size = processor === 'gpu' ? GPU_SIZE : FULL_HD;
  return [
    {
      name: `defineOperation Life ${size.width}×${size.height}`,
      processor,
      inputs() {
        const board = noise('u8', size);
        return [{ ...board, data: board.data.map((value) => value & 1) }];
      },
      run: ([board]) => life(board),
      check: (result: Pixels, [board]) => spotCheck(result, (x, y) => nextCell(board, x, y)),
      bytes: 2 * size.width * size.height,
    },
    ...[1, 3].map(
      (channels): Row => ({
        name: `defineOperation bilateral 7×7 1920×1080 ${channels > 1 ? 'RGB' : 'grey'}`,
        processor,
        inputs: () => [noise('u8', { ...FULL_HD, channels })],
        run: ([image]) => bilateral(image, SPATIAL_SIGMA, COLOR_SIGMA),
        check: (result: Pixels, [image]) => spotCheck(result, (x, y, c) => smoothed(image, x, y, c), 0.501),
      }),
    ),
  ];
});
