import { type PixelFunction, pixelImage } from '../../engine/index.js';
import type { Image } from '../../image/image.js';
import { max, min, type Value } from '../../kernel/index.js';
import { pad } from '../layout/crop.js';

function middle([a, b, c]: Value[]): Value {
  return max(min(a, b), min(max(a, b), c));
}

const median: PixelFunction = {
  name: 'stereoMatch',
  reads: 'many',
  cost: 30,
  compute({ at, inputs: [padded] }) {
    const columns = [0, 1, 2].map((x) => [0, 1, 2].map((y) => padded.at(at.move({ x: at.x.add(x), y: at.y.add(y) }))));
    const [lows, highs] = [min, max].map((extreme) => columns.map((column) => extreme(...column)));
    return middle([max(...lows), middle(columns.map(middle)), min(...highs)]);
  },
};

export function medianOfNine(image: Image): Image {
  const padded = pad(image, { left: 1, right: 1, top: 1, bottom: 1, border: 'replicate' });
  return pixelImage(median, { shape: image, inputs: [padded] });
}
