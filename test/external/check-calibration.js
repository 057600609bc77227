// Holds `foveal calibrate` to native OpenCV on each capture under a folder, and on thirty rendered 1280×720 pairs.
// A capture has the folders left and right, or side-by-side pictures. Python needs OpenCV and PyYAML.
//   node test/external/check-calibration.js FOLDER [PYTHON]

import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { loadCalibration, saveCalibration } from 'foveal/node';
import sharp from 'sharp';
import { cameraOf, chance, poseAfter, posesFor, renderBoard, turnBy } from '../support/boards.js';
import { BIN } from '../support/command.js';

const [folder, python = 'python3'] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), 'foveal-calibration-'));
const SQUARE = 0.025;
const MAX_SECONDS = 10;

/** With a sensor's noise, over a cluttered background. */
async function renderCapture(path) {
  const [width, height, random] = [1280, 720, chance(1)];
  const [left, right] = [900, 908].map((fx) => cameraOf(width, height, fx, { distortion: [-0.2, 0.05] }));
  const link = { turn: turnBy(0.01, 0.02, 0.005), shift: [-0.06, 0, 0] };
  const board = { columns: 9, rows: 6, square: SQUARE };
  const photograph = sharp(fileURLToPath(new URL('../../samples/left.png', import.meta.url)));
  const background = await photograph.resize(width, height).greyscale().raw().toBuffer();
  for (const [at, pose] of posesFor({ left, right, link }, board, 30, random, { size: [0.2, 0.5] }).entries()) {
    for (const [side, camera, seen] of [
      ['left', left, pose],
      ['right', right, poseAfter(link, pose)],
    ]) {
      const { data } = renderBoard(camera, board, seen, { blur: 3, ground: 0 });
      const noisy = Uint8ClampedArray.from(data, (level, pixel) => (level || background[pixel]) + random(-4, 4));
      mkdirSync(join(path, side), { recursive: true });
      await sharp(noisy, { raw: { width, height, channels: 1 } }).toFile(join(path, side, `${at}.png`));
    }
  }
  return path;
}

async function compare(capture) {
  const inputs = existsSync(join(capture, 'left')) ? ['left', 'right'].map((side) => join(capture, side)) : [capture];
  const opencv = join(scratch, 'rig.yml');
  const flags = [...(inputs.length === 1 ? ['--side-by-side'] : []), '--square', `${SQUARE}m`, '-o', opencv, '--json'];
  const start = performance.now();
  const ours = JSON.parse(execFileSync(process.execPath, [BIN, 'calibrate', ...inputs, ...flags], { stdio: 'pipe' }));
  const seconds = (performance.now() - start) / 1000;

  const ros = await saveCalibration(await loadCalibration(opencv), scratch, { format: 'ros' });
  const lists = inputs.map((input) => readdirSync(input).map((name) => join(input, name)));
  const pairs = lists[0].map((_, at) => lists.map((list) => list[at]));
  const script = fileURLToPath(new URL('calibrate.py', import.meta.url));
  const input = JSON.stringify({ columns: ours.columns, rows: ours.rows, pairs, opencv, ros });
  const theirs = JSON.parse(execFileSync(python, ['-B', script], { input }));

  const baseline = ours.baseline / SQUARE;
  const files = Object.entries(theirs.files);
  const problems = [
    (ours.found < theirs.found || ours.used < 0.85 * ours.found) && 'TOO FEW PAIRS',
    ours.rms > 1.05 * theirs.rms && 'LARGER ERROR',
    // OpenCV is given the pinhole model, as its fisheye solver needs a first guess.
    ours.lens === 'pinhole' && Math.abs(baseline / theirs.baseline - 1) > 0.01 && 'ANOTHER BASELINE',
    files.some(([, { rows, square }]) => !(rows < 0.5 && Math.abs(square / SQUARE - 1) < 0.01)) && 'FILES MISREAD',
    seconds > MAX_SECONDS && 'SLOW',
  ].filter(Boolean);
  if (problems.length > 0) process.exitCode = 1;
  const line = ({ found, rms }, squares, time) =>
    `found ${found}, RMS ${rms.toFixed(3)} px, baseline ${squares.toFixed(3)} squares, ${time.toFixed(1)} s`;
  console.log(`${basename(capture)}, ${ours.pairs} pairs: ${problems.join(', ') || 'ok'}`);
  console.log(`  foveal: ${line(ours, baseline, seconds)}; used ${ours.used}, ${ours.lens}`);
  console.log(`  OpenCV: ${line(theirs, theirs.baseline, theirs.seconds)}`);
  for (const [name, { rows, square }] of files) {
    console.log(
      `  by our ${name} file: rows ${rows.toFixed(3)} px apart, squares ${(square / SQUARE).toFixed(4)} long`,
    );
  }
}

try {
  for (const name of readdirSync(folder)) await compare(join(folder, name));
  await compare(await renderCapture(join(scratch, 'rendered')));
} finally {
  rmSync(scratch, { recursive: true });
}
