// Edges, contrast and the bilateral filter, on a photograph. opencv.js judges every byte.

import { adaptiveThreshold, bilateralFilter, canny, clahe, equalize, type Image, type Pixels } from 'foveal';
import { FULL_HD } from '../data.js';
import { checkBytes, type OpenCvStep, type Slack } from '../opencv-js.js';
import type { Row } from '../row.js';
import { samplePicture } from '../samples.js';

interface Case extends Slack {
  readonly name: string;
  readonly channels?: number;
  run(image: Image): Image;
  readonly step: OpenCvStep;
}

const UHD = { width: 3840, height: 2160 };

function adaptive(method: 'mean' | 'gaussian'): Case {
  return {
    name: `adaptiveThreshold 11×11, ${method}`,
    // A Gaussian mean that is a hair from a half may round either way.
    strays: method === 'gaussian' ? 1e-5 : 0,
    run: (image) => adaptiveThreshold(image, { size: 11, offset: 2, method }),
    step: (cv, source, result) => () =>
      cv.adaptiveThreshold(
        source,
        result,
        255,
        cv[`ADAPTIVE_THRESH_${method.toUpperCase()}_C`],
        cv.THRESH_BINARY,
        11,
        2,
      ),
  };
}

function bilateral(size: number, channels: number): Case {
  return {
    name: `bilateralFilter ${size}×${size}, ${channels === 1 ? 'grey' : 'RGB'}`,
    channels,
    tolerance: 1,
    run: (image) => bilateralFilter(image, { size, spatialSigma: 3, colorSigma: 30 }),
    step: (cv, source, result) => () => cv.bilateralFilter(source, result, size, 30, 3),
  };
}

const CASES: Case[] = [
  {
    name: 'canny',
    run: (image) => canny(image, { low: 50, high: 150 }),
    step: (cv, source, result) => () => cv.Canny(source, result, 50, 150),
  },
  adaptive('mean'),
  adaptive('gaussian'),
  { name: 'equalize', run: equalize, step: (cv, source, result) => () => cv.equalizeHist(source, result) },
  {
    name: 'clahe',
    run: (image) => clahe(image, { clipLimit: 2 }),
    step(cv, source, result) {
      const equaliser = new cv.CLAHE(2, new cv.Size(8, 8));
      return () => equaliser.apply(source, result);
    },
  },
  bilateral(9, 1),
  bilateral(9, 3),
];

function rowOf({ name, channels, run, step, ...slack }: Case, processor: Row['processor'], size = FULL_HD): Row {
  return {
    name: `${name}, ${size.width}×${size.height}`,
    processor,
    inputs: async () => [await samplePicture({ ...size, channels })],
    run: ([image]) => run(image),
    check: (result: Pixels, [input]) => checkBytes(result, input, step, slack),
    opencvJs: processor === 'cpu' ? (cv, [source]) => step(cv, source, new cv.Mat()) : undefined,
  };
}

export const rows: Row[] = CASES.flatMap((each) => [rowOf(each, 'gpu'), rowOf(each, 'gpu', UHD), rowOf(each, 'cpu')]);
