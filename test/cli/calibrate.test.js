// foveal board and foveal calibrate, on pictures rendered through a known rig.

import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { describe, it } from 'node:test';
import { findChessboard } from 'foveal';
import { load, loadCalibration } from 'foveal/node';
import sharp from 'sharp';
import { cameraOf, chance, poseAfter, posesFor, renderBoard, renderPlane, turnBy } from '../support/boards.js';
import { assertRefused, foveal, fovealHere } from '../support/command.js';
import { saveFilm, withFfmpeg, withProcesses } from '../support/films.js';
import { scratchFolder } from '../support/folders.js';
import { pixelsOf } from '../support/pair-files.js';

const [WIDTH, HEIGHT] = [256, 192];
const BOARD = { columns: 6, rows: 5, square: 0.03 };
const RIG = {
  left: cameraOf(WIDTH, HEIGHT, 220, { distortion: [-0.2, 0.05] }),
  right: cameraOf(WIDTH, HEIGHT, 223, { distortion: [-0.18, 0.04] }),
  link: { turn: turnBy(0.01, 0.03, -0.01), shift: [-0.06, 0.001, 0.001] },
};
const BASELINE = Math.hypot(...RIG.link.shift);
const POSES = posesFor(RIG, BOARD, 10, chance(5));

const bothViews = (pose, render) => [render(RIG.left, pose), render(RIG.right, poseAfter(RIG.link, pose))];
const boardViews = (pose, blur) => bothViews(pose, (camera, seen) => renderBoard(camera, BOARD, seen, { blur }));
const PAIRS = POSES.map((pose) => boardViews(pose));

const topBottom = (views) => ({ data: Buffer.concat(views.map(({ data }) => data)), width: WIDTH, height: 2 * HEIGHT });

function savePicture(path, { data, width, height }) {
  return sharp(data, { raw: { width, height, channels: 1 } }).toFile(path);
}

async function savePairs(path, pairs) {
  for (const [side, folder] of ['a', 'b'].entries()) {
    mkdirSync(path(folder));
    for (const [at, views] of pairs.entries()) await savePicture(path(folder, `${at}.png`), views[side]);
  }
}

const run = (path, line) => fovealHere(line.split(' '), { cwd: path() });

function assertBaseline(baseline) {
  assert.ok(Math.abs(baseline / BASELINE - 1) < 0.005, `the baseline is ${baseline}`);
}

function wallViews(distance) {
  const random = chance(3);
  const waves = Array.from({ length: 24 }, () => [random(-300, 300), random(-300, 300), random(0, 6)]);
  const shade = (x, y) => waves.reduce((sum, [a, b, phase]) => sum + 9 * Math.sin(a * x + b * y + phase), 128);
  return bothViews({ turn: turnBy(0, 0, 0), shift: [0, 0, distance] }, (camera, pose) =>
    renderPlane(camera, pose, shade),
  );
}

describe('foveal calibrate', () => {
  it('reports the pairs that it cannot use, and its rig measures a wall to within 1%', async (test) => {
    const path = scratchFolder(test);
    const wall = wallViews(0.35);
    await savePairs(path, [...PAIRS, [PAIRS[0][0], PAIRS[1][1]], wall]);
    writeFileSync(path('a', 'lone.png'), '');
    const calibrating = await run(path, 'calibrate a b --square 3cm -o rig.json --preview seen --json');
    const [{ pairs, found, used, lens, rms, rowError, baseline, swapped, views }] = calibrating.records();
    assert.deepEqual([calibrating.status, pairs, found, used, lens, swapped], [0, 13, 11, 10, 'pinhole', false]);
    assert.ok(rms < 0.05 && rowError < 0.05, `${rms} and ${rowError} px`);
    assertBaseline(baseline);
    assert.match(views.find((view) => !view.used).left, /10\.png/);
    assert.match(calibrating.stderr, /skipped a.11\.png: no whole board.*lone\.png' has no partner/s);
    const previews = readdirSync(path('seen'));
    assert.deepEqual([previews.length, ...previews.slice(-3)], [13, 'corners-9.jpg', 'coverage.png', 'rectified.png']);

    await run(path, 'stereo a/11.png b/11.png --calibration rig.json --depth depth.pfm');
    const depths = (await pixelsOf(load(path('depth.pfm')))).data.filter(Number.isFinite).sort();
    const middle = depths[depths.length >> 1];
    assert.ok(Math.abs(middle / 0.35 - 1) < 0.01 && depths.length > 0.6 * WIDTH * HEIGHT, `the wall is at ${middle} m`);
  });

  it('picks the sharp frames of a film, one for each view, and survives its damaged end', withFfmpeg, async (test) => {
    const path = scratchFolder(test);
    const frames = POSES.flatMap((pose, at) => {
      const [blurred, sharp] = [boardViews(pose, 6), PAIRS[at]].map(topBottom);
      return at % 2 ? [sharp, blurred] : [blurred, sharp];
    });
    saveFilm(path('film.mkv'), [...frames, frames[0], frames[0]]);
    truncateSync(path('film.mkv'), statSync(path('film.mkv')).size - 2000);
    const { status, records } = await run(path, 'calibrate film.mkv --top-bottom --square 30mm -o rig.yml --json');
    const [{ error }, { views }] = records();
    assert.match(error.message, /truncated/);
    const picked = views.map(({ frame }) => frame);
    assert.deepEqual([status, picked], [2, [1, 2, 5, 6, 9, 10, 13, 14, 17, 18]]);
    const { raw, unit } = await loadCalibration(path('rig.yml'));
    assertBaseline(Math.hypot(...raw.translation));
    assert.equal(unit, 'm');
  });

  it('guides someone at a camera, and calibrates at Ctrl-C', withProcesses, async (test) => {
    const path = scratchFolder(test);
    const swapped = PAIRS.slice(0, 6).map((views) => topBottom(views.toReversed()));
    saveFilm(path('film.mkv'), swapped);
    // Each picture is held longer than the last, so that even a busy machine comes to see it twice.
    const camera = 'movie=film.mkv:loop=0,setpts=N*(N+10)/40/TB,fps=10 --camera-driver lavfi';
    const onStart = (child) => child.stderr.on('data', (text) => /view 6 of/.test(text) && child.kill('SIGINT'));
    const line = `calibrate ${camera} --top-bottom --square 30mm -o rig.json`;
    const { status, stdout, stderr } = await foveal(line.split(' '), { cwd: path(), onStart });
    assert.equal(status, 0, stderr);
    assert.match(stderr, /view 1 of 30; next, the picture's \w+/);
    assert.match(stdout, /6 used.*baseline +(60|59\.9).*swapped.*Verdict: usable.*only 6 of the views/s);
  });

  it('says what is wrong with the pictures or the options, and writes no calibration', async (test) => {
    const path = scratchFolder(test);
    await savePairs(path, [PAIRS[0], PAIRS[0], PAIRS[0]]);
    for (const [line, message] of [
      ['--square 30mm -o rig.json', /only 1 of the views.*take 15/],
      ['--square 30mm -o rig.json --board 7x6', /give --board 6x5/],
      ['--square 30 -o rig.json', /with its unit/],
      ['--square 30mm -o rig.json --preview a', /also an input folder/],
    ]) {
      assertRefused(await run(path, `calibrate a b ${line}`), message);
    }
    assert.ok(!existsSync(path('rig.json')));
  });
});

it('foveal board writes a board of the right size, which findChessboard finds', async (test) => {
  const path = scratchFolder(test);
  assert.match((await run(path, 'board --board 7x4 --square 1in -o board.svg')).stdout, /A4.*203\.2 mm/s);
  const svg = readFileSync(path('board.svg'));
  const millimetres = Number(/width="([\d.]+)mm"/.exec(svg)[1]);
  await sharp(svg).resize(416).toFile(path('board.png'));
  const { corners, columns, rows } = await findChessboard(await load(path('board.png')), { device: 'wasm' });
  assert.deepEqual([columns, rows], [7, 4]);
  assert.ok(Math.abs(((corners[6].x - corners[0].x) * millimetres) / 416 - 6 * 25.4) < 0.2);
});
