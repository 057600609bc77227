// What the rows of reductions and of scans share.

import type { Pixels } from 'foveal';
import type { Size } from './data.js';

export const ODD_SHAPES = {
  oneRow: { width: 1e8, height: 1 },
  shortRows: { width: 3, height: 1e7 },
  tinyImages: { width: 28, height: 28, batch: 10_000 },
};

export function byteLengthOf({ width, height, batch = 1 }: Size, bytesPerPixel: number): number {
  return width * height * batch * bytesPerPixel;
}

/** For `spotCheck`: the sum of the window of a one-channel image that starts at a pixel. */
export function sumOver({ data, width, height }: Pixels, columns: number, rows: number) {
  const known = new Map<number, number>();
  return (x: number, y: number, _channel: number, batch: number): number => {
    const first = (batch * height + y) * width + x;
    if (!known.has(first)) {
      let total = 0;
      for (let row = 0; row < rows; row++) {
        for (let column = 0; column < columns; column++) total += data[first + row * width + column];
      }
      known.set(first, total);
    }
    return known.get(first) as number;
  };
}
