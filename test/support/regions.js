// Connected regions by flood fill, and masks that are hard to label.

import { makePixels } from './pixels.js';

const STEPS = {
  4: [
    [1, 0],
    [-1, 0],
    [0, 1],
    [0, -1],
  ],
  8: [
    [1, 0],
    [-1, 0],
    [0, 1],
    [0, -1],
    [1, 1],
    [-1, 1],
    [1, -1],
    [-1, -1],
  ],
};

/** Each region as its image's index and its pixels' indices, in row order of first pixels. */
export function floodRegions({ data, width, height }, { isMember, joins = () => true, connectivity }) {
  const seen = new Uint8Array(data.length);
  const regions = [];
  for (let seed = 0; seed < data.length; seed++) {
    if (seen[seed] || !isMember(data[seed])) continue;
    seen[seed] = 1;
    const pixels = [seed];
    for (const pixel of pixels) {
      for (const [dx, dy] of STEPS[connectivity]) {
        const [x, y] = [(pixel % width) + dx, (Math.floor(pixel / width) % height) + dy];
        const other = pixel + dy * width + dx;
        if (x < 0 || x >= width || y < 0 || y >= height || seen[other]) continue;
        if (!isMember(data[other]) || !joins(data[pixel], data[other])) continue;
        seen[other] = 1;
        pixels.push(other);
      }
    }
    regions.push({ image: Math.floor(seed / (width * height)), pixels });
  }
  return regions;
}

/** One line of 255s, a pixel wide, that winds from the top left corner to the centre. */
export function spiral(width, height) {
  return makePixels({ width, height }, (x, y) => {
    const ring = Math.min(x, y, width - 1 - x, height - 1 - y);
    const isTurn = x === ring && y === ring + 1;
    return (ring % 2 === 0) !== isTurn ? 255 : 0;
  });
}
