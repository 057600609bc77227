// The depth tab: a pair in; disparity, depth and points out.

import {
  colorize,
  type Device,
  disparityToDepth,
  draw,
  fromPixels,
  type Image,
  type KeptImages,
  keep,
  type Pixels,
  parseCalibration,
  type RectifiedRig,
  read,
  rectify,
  type StereoOptions,
  stereoMatch,
  toPointCloud,
} from 'foveal';
import sampleCalibration from '../../samples/calib.txt?url';
import sampleLeft from '../../samples/left.png?url';
import sampleRight from '../../samples/right.png?url';
import { CloudView } from './cloud.js';
import { element, enqueue, field, keepRgb, onFiles, onSettings, pixelAt, sizeOf, type Tab, timed } from './page.js';

interface Scene {
  readonly views: KeptImages<[Image<'u8'>, Image<'u8'>]>;
  readonly camera: RectifiedRig;
  /** Without a calibration, the camera is a guess and depths are only relative. */
  readonly unit?: string;
}

const form = element<HTMLFormElement>('#stereo form');
const map = element('#disparity');
const cloud = new CloudView(element('#cloud'));

let device: Device;
let files: Blob[] | undefined;
let scene: Scene;
let measured: { disparity: Pixels; depth: Pixels } | undefined;

function settings(): StereoOptions & { minDisparity: number; disparities: number } {
  const number = (name: string): number => field(form, name).valueAsNumber;
  return {
    disparities: number('disparities'),
    minDisparity: number('minDisparity'),
    p1: Math.min(number('p1'), number('p2')),
    p2: number('p2'),
    uniqueness: number('uniqueness'),
    speckleSize: number('speckleSize'),
    fill: field(form, 'fill').checked,
    paths: field(form, 'diagonals').checked ? 8 : 4,
  };
}

async function update(): Promise<void> {
  const { views, camera } = scene;
  const options = settings();
  const pixels = await timed(form, () => read(stereoMatch(views[0], views[1], options)));
  const disparity = fromPixels(pixels.data, { width: pixels.width, height: pixels.height, borrow: true });
  await draw(colorize(disparity, { min: options.minDisparity, max: options.minDisparity + options.disparities }), map, {
    device,
  });
  measured = { disparity: pixels, depth: await read(disparityToDepth(disparity, camera), { device }) };
  cloud.show(await toPointCloud(disparity, camera, { color: views[0], device }));
  field(form, 'summary').value = `${sizeOf(disparity)} on ${device.kind}, read back`;
}

async function contentsOf(file: Blob): Promise<string | Uint8Array> {
  const isNpz = file instanceof File && /\.npz$/i.test(file.name);
  return isNpz ? new Uint8Array(await file.arrayBuffer()) : file.text();
}

async function open(chosen: Blob[]): Promise<void> {
  const pictures = chosen.filter(({ type }) => type.startsWith('image/'));
  if (pictures.length !== 2)
    throw new Error('Choose two pictures at once. The one whose name comes first is the left view.');
  const texts = await Promise.all(chosen.filter((file) => !pictures.includes(file)).map(contentsOf));
  const [left, right] = await Promise.all(pictures.map((picture) => keepRgb(picture, device)));
  try {
    const calibration =
      texts.length > 0 ? parseCalibration(...texts, { width: left.width, height: left.height }) : undefined;
    const guess = { rectified: { focal: left.width, baseline: 1, disparityOffset: left.width / 32 } };
    const pair = rectify(left, right, calibration ?? guess);
    const views = await keep([pair.left, pair.right]);
    scene?.views.dispose();
    scene = { views, camera: pair.camera, unit: calibration && (calibration.unit ?? "of the calibration's units") };
    files = chosen;
  } finally {
    left.dispose();
    right.dispose();
  }
  await draw(scene.views[0], element<HTMLCanvasElement>('#left'));
  await update();
}

function sample(): Promise<Blob[]> {
  return Promise.all([sampleLeft, sampleRight, sampleCalibration].map(async (url) => (await fetch(url)).blob()));
}

map.addEventListener('pointermove', (event) => {
  if (!measured) return;
  const { x, y } = pixelAt(map, event);
  const [disparity, depth] = [measured.disparity, measured.depth].map(({ data, width }) => data[y * width + x]);
  const distance = scene.unit ? `${depth.toFixed(2)} ${scene.unit} away` : 'add a calibration for metres';
  element('#depth').textContent = Number.isNaN(disparity) ? 'Unknown here' : `${disparity.toFixed(2)} px, ${distance}`;
});
field(form, 'sample').addEventListener('click', () => enqueue(async () => open(await sample())));
onSettings(form, update);
onFiles(form, open);

export const stereoTab: Tab = async (chosen) => {
  device = chosen;
  await open(files ?? (await sample()));
};
