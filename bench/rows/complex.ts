import { divide, multiply, type Pixels } from 'foveal';
import { elementAt, FULL_HD, noise, type Size, spotCheck } from '../data.js';
import type { Row } from '../row.js';

const GPU_SIZE = { width: 4096, height: 4096 };

function complexRow(operation: 'multiply' | 'divide', processor: Row['processor'], size: Size): Row {
  const offsetNoise = (seed: number): Pixels => {
    const pixels = noise('f32', { ...size, channels: 2 }, seed);
    return { ...pixels, data: pixels.data.map((value) => value + 0.5) };
  };
  return {
    name: `complex ${operation} ${size.width}×${size.height}, f32`,
    processor,
    inputs: () => [offsetNoise(1), offsetNoise(2)],
    run: ([a, b]) => (operation === 'multiply' ? multiply : divide)(a, b, { complex: true }),
    check(result: Pixels, inputs) {
      const partAt = (x: number, y: number, part: number): number => {
        const [a, b, c, d] = inputs.flatMap((input) => [elementAt(input, x, y, 0), elementAt(input, x, y, 1)]);
        if (operation === 'multiply') return [a * c - b * d, a * d + b * c][part];
        return [a * c + b * d, b * c - a * d][part] / (c * c + d * d);
      };
      spotCheck(result, partAt, 2e-6);
    },
    bytes: 3 * 8 * size.width * size.height,
  };
}

export const rows: Row[] = (['multiply', 'divide'] as const).flatMap((operation) => [
  complexRow(operation, 'gpu', GPU_SIZE),
  complexRow(operation, 'cpu', FULL_HD),
]);
