// What real cameras do to a clean pair. Noise is seeded, so every run and every matcher sees the same pixels.

import { applyTable, convert, type Device, fromPixels, type Image, multiply, read, warpAffine } from 'foveal';
import { encode, load } from 'foveal/node';
import { noise } from '../data.js';

type Pair = readonly [left: Image, right: Image];

interface Condition {
  readonly meaning: string;
  apply(pair: Pair, device: Device): Pair | Promise<Pair>;
}

const whiteOf = ({ dtype }: Image): number => (dtype === 'u8' ? 0xff : 0xffff);

/** Gaussian, by Box and Muller's method, in 255ths of white. */
async function withNoise(image: Image, sigma: number, seed: number, device: Device): Promise<Image> {
  const { data, ...shape } = await read(image, { device });
  const uniform = noise('f64', { ...shape, width: 2 * shape.width }, seed).data;
  const scale = (sigma * whiteOf(image)) / 0xff;
  const noisy = new Float32Array(data).map(
    (value, at) =>
      value + scale * Math.sqrt(-2 * Math.log(uniform[2 * at])) * Math.cos(2 * Math.PI * uniform[2 * at + 1]),
  );
  const { width, height, channels } = shape;
  return convert(fromPixels(noisy, { width, height, channels }), image.dtype);
}

async function bothNoisy([left, right]: Pair, sigma: number, device: Device): Promise<Pair> {
  return [await withNoise(left, sigma, 1, device), await withNoise(right, sigma, 2, device)];
}

function tilted(image: Image): Image {
  return warpAffine(image, [1, 0, 0, 1 / image.width, 1, 0], {
    inverse: true,
    interpolation: 'cubic',
    border: 'replicate',
  });
}

async function throughJpeg(image: Image, device: Device): Promise<Image> {
  const bytes = convert(image, 'u8', { scale: 0xff / whiteOf(image) });
  return load(await encode(bytes, 'jpeg', { quality: 85, device }));
}

function onTheRight(meaning: string, alter: (image: Image) => Image): Condition {
  return { meaning: `the right view ${meaning}`, apply: ([left, right]) => [left, alter(right)] };
}

function gain(factor: number): Condition {
  return onTheRight(`is multiplied by ${factor}`, (image) => multiply(image, factor));
}

function gamma(power: number): Condition {
  return onTheRight(`is raised to the power ${power}`, (image) => {
    const white = whiteOf(image);
    return applyTable(
      image,
      Array.from({ length: white + 1 }, (_, level) => Math.round(white * (level / white) ** power)),
    );
  });
}

export const CONDITIONS: Readonly<Record<string, Condition>> = {
  clean: { meaning: 'the pair as it is', apply: (pair) => pair },
  noise: {
    meaning: 'Gaussian noise of σ = 4 in every channel of both views',
    apply: (pair, device) => bothNoisy(pair, 4, device),
  },
  tilt: onTheRight('is sampled at y + x / width: a row error from 0 to 1 px', tilted),
  camera: {
    meaning: 'tilt, a gain of 0.9 on the right, noise of σ = 3, then JPEG at quality 85',
    async apply([left, right], device) {
      const noisy = await bothNoisy([left, multiply(tilted(right), 0.9)], 3, device);
      return [await throughJpeg(noisy[0], device), await throughJpeg(noisy[1], device)];
    },
  },
  'gain-0.6': gain(0.6),
  'gain-1.3': gain(1.3),
  'gamma-0.7': gamma(0.7),
  'gamma-1.5': gamma(1.5),
};
