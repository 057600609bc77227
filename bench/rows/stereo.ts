// Stereo rows, on the sample pair in grey, repeated to each size.

import { fromPixels, type Image, type Pixels, read, type StereoOptions, stereoMatch } from 'foveal';
import { neuralStereoMatch } from 'foveal/neural';
import { loadDisparity } from 'foveal/node';
import { elementAt, FULL_HD, type Size } from '../data.js';
import type { Row } from '../row.js';
import { samplePath, samplePicture } from '../samples.js';

const KITTI = { width: 1242, height: 375 };

/** The share of pixels that a sound result has within 2 px of the truth. The rest are mostly occluded, or at seams. */
const LEAST_CORRECT = 0.75;

function pairOf(size: Size): Promise<Pixels[]> {
  return Promise.all(['left', 'right'].map((name) => samplePicture(size, name)));
}

async function check({ data, width }: Pixels): Promise<void> {
  const truth = await read(await loadDisparity(samplePath('truth')), { device: 'wasm' });
  let [known, correct] = [0, 0];
  for (let at = 0; at < data.length; at++) {
    const expected = elementAt(truth, (at % width) % truth.width, Math.floor(at / width) % truth.height);
    if (!Number.isNaN(expected)) known++;
    if (Math.abs(data[at] - expected) <= 2) correct++;
  }
  if (correct / known < LEAST_CORRECT)
    throw new Error(`only ${correct} of ${known} pixels are within 2 px of the truth`);
}

function resident(processor: Row['processor'], size: Size, options: StereoOptions, note = ''): Row {
  const { disparities = 128, paths = 8 } = options;
  return {
    name: `stereo ${size.width}×${size.height}, ${disparities}, ${paths} paths${note}`,
    processor,
    inputs: () => pairOf(size),
    run: ([left, right]) => stereoMatch(left, right, options),
    check,
  };
}

function neural(processor: Row['processor']): Row {
  return {
    ...resident(processor, KITTI, {}, ', neural'),
    run: ([left, right]) => neuralStereoMatch(left, right).disparity,
  };
}

function against(libSgm: number, cuda: number, webgpu: number): Pick<Row, 'baseline' | 'targets'> {
  return { baseline: { name: 'libSGM', milliseconds: libSgm }, targets: { cuda, webgpu } };
}

/** libSGM has no speckle filter. */
const LIKE_LIBSGM = { speckleSize: 0 };

const FAST = { quality: 'fast', paths: 4, fill: true } as const;

const into = new Float32Array(KITTI.width * KITTI.height);

const borrowed = ({ data, width, height }: Pixels): Image => fromPixels(data, { width, height, borrow: true });

export const rows: Row[] = [
  { ...resident('gpu', KITTI, LIKE_LIBSGM), ...against(1.69, 0.48, 0.62) },
  {
    ...resident('gpu', KITTI, LIKE_LIBSGM, ', host to host'),
    ...against(2, 1.1, 2.6),
    run: (_, device, [left, right]) =>
      read(stereoMatch(borrowed(left), borrowed(right), LIKE_LIBSGM), { device, into }),
  },
  { ...resident('gpu', { width: 1024, height: 440 }, { ...LIKE_LIBSGM, paths: 4 }), ...against(1.12, 0.5, 0.9) },
  {
    ...resident('gpu', { width: 640, height: 480 }, { ...LIKE_LIBSGM, disparities: 64 }),
    ...against(1.02, 0.22, 0.33),
  },
  {
    ...resident('gpu', { width: 1920, height: 1080 }, { ...LIKE_LIBSGM, disparities: 256 }),
    ...against(6.58, 3.1, 4.2),
  },
  {
    ...resident('gpu', { width: 2964, height: 2000 }, { ...LIKE_LIBSGM, disparities: 288 }),
    targets: { cuda: 11, webgpu: 16 },
  },
  resident('gpu', KITTI, { ...LIKE_LIBSGM, disparities: 96 }),
  { ...resident('gpu', KITTI, { fill: true }, ', speckles, fill'), targets: { cuda: 1.2, webgpu: 2 } },
  resident('gpu', KITTI, { fill: true, minConfidence: 0.01 }, ', speckles, fill, confidence'),
  resident('gpu', KITTI, FAST, ', fast, fill'),
  { ...resident('gpu', FULL_HD, { ...FAST, disparities: 256 }, ', fast, fill'), targets: { cuda: 1, webgpu: 1.4 } },
  resident('gpu', { width: 4000, height: 3000 }, { ...FAST, disparities: 512 }, ', fast, fill'),
  { ...neural('gpu'), targets: { cuda: 2, webgpu: 3.5 } },
  resident('cpu', KITTI, {}, ', speckles'),
  neural('cpu'),
  resident('cpu', KITTI, { paths: 4 }, ', speckles'),
  resident('cpu', KITTI, { fill: true }, ', speckles, fill'),
  resident('cpu', KITTI, { fill: true, minConfidence: 0.01 }, ', speckles, fill, confidence'),
  resident('cpu', KITTI, FAST, ', fast, fill'),
  resident('cpu', KITTI, { ...FAST, disparities: 512 }, ', fast, fill'),
  resident('cpu', FULL_HD, { ...FAST, disparities: 256 }, ', fast, fill'),
];
