import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import * as foveal from 'foveal';
import * as files from 'foveal/node';
import { are, evaluation, floats, gray, imagesOf, mask, rgb, size } from './common.js';

const right = foveal.shift(gray, { x: -3 });
const range = await foveal.estimateDisparityRange(gray, right, evaluation);
are<number>(range.minDisparity, range.disparities);
imagesOf('u32', foveal.census(gray));
imagesOf('f32', foveal.stereoMatch(gray, right, { ...range, paths: 4, p1: 8, p2: 90, uniqueness: 0.9, view: 'left' }));
imagesOf('f32', foveal.stereoMatch(gray, right, { paths: 8, mask, view: 'right', subpixel: false, fill: true }));
imagesOf('f32', foveal.stereoMatch(gray, right, { leftRightTolerance: 2, speckleSize: 9 }));
for (const tolerance of [2, 'kitti'] as const) {
  const score = await foveal.scoreDisparity(floats, floats, { ...evaluation, tolerance, mask });
  are<number>(score.bad, score.meanError, score.density);
}

const unturned = [1, 0, 0, 0, 1, 0, 0, 0, 1];
const lens: foveal.RawCamera = { fx: 50, fy: 50, cx: 32, cy: 16, distortion: [0.01], rectification: unturned };
const rectified: foveal.RectifiedRig = { ...size, focal: 50, cx: 32, cy: 16, baseline: 1, disparityOffset: 0 };
const raw: foveal.RawRig = { ...size, left: lens, right: lens, rotation: unturned, translation: [-1, 0, 0] };
const calibration: foveal.Calibration = { raw, rectified, disparityRange: range };
const pair = foveal.rectify(gray, floats, calibration);
imagesOf('u8', pair.left, pair.mask);
imagesOf('f32', pair.right, foveal.disparityToDepth(floats, { focal: 50, baseline: 1 }));
const { camera } = pair;
are<number>(camera.focal, camera.cx, camera.cy, camera.baseline, camera.disparityOffset);
const cloud = await foveal.toPointCloud(floats, camera, { ...evaluation, color: rgb });
are<Float32Array>(cloud.positions);
are<Uint8Array | undefined>(cloud.colors);

writeFileSync('rig.json', JSON.stringify(calibration));
const parsed = foveal.parseCalibration(JSON.stringify(calibration), { kittiCameras: 'gray' });
for (const { raw, rectified, disparityRange } of [
  parsed,
  await files.loadCalibration('rig.json', { kittiCameras: 'color' }),
]) {
  are<number | undefined>(raw?.left.fx, raw?.right.distortion?.[0], rectified?.focal, disparityRange?.disparities);
}

const limit = { maxPixels: 10_000 };
for (const [format, image] of [
  ['png', rgb],
  ['webp', rgb],
  ['tiff', rgb],
  ['pgm', gray],
  ['ppm', rgb],
  ['pfm', floats],
] as const) {
  are<foveal.Image>(await files.load(await files.encode(image, format, evaluation), limit));
}
are<Uint8Array>(await files.encode(rgb, 'jpeg', { ...evaluation, quality: 80 }));
are<files.FileSource>(new ArrayBuffer(0));
await files.save(rgb, pathToFileURL('picture.jpg'), { ...evaluation, quality: 80 });
await files.saveDisparity(floats, 'map.png', evaluation);
imagesOf('f32', await files.loadDisparity('map.png', { ...limit, scale: 256 }));
await files.savePointCloud(cloud, 'cloud.ply');
