// foveal stereo on pictures that hold both views, on films, and with ffmpeg's test source in place of a camera.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { describe, it } from 'node:test';
import { loadDisparity } from 'foveal/node';
import { assertRefused, BIN, foveal, fovealHere } from '../support/command.js';
import { ffmpeg, isRunning, saveFilm, until, watchFfmpeg, withFfmpeg, withProcesses } from '../support/films.js';
import { scratchFolder } from '../support/folders.js';
import { medianOf, SIZE, savePixels, stereoPicture } from '../support/pair-files.js';
import { elementAt } from '../support/pixels.js';

const CAMERA = 'testsrc2=size=128x48:rate=20 --camera-driver lavfi --side-by-side';

function inFolder(test) {
  const at = scratchFolder(test);
  const argumentsOf = (line) => `stereo ${line} --disparities 16`.split(' ');
  const run = (line) => fovealHere(argumentsOf(line), { cwd: at() });
  const runApart = (line, options) => foveal(argumentsOf(line), { cwd: at(), ...options });
  const names = (folder) => (fs.existsSync(at(folder)) ? fs.readdirSync(at(folder)) : []);
  const disparityIn = async (...path) => Math.round(await medianOf(loadDisparity(at(...path))));
  const disparitiesIn = (folder) => Promise.all(names(folder).map((name) => disparityIn(folder, name)));
  const framesIn = (film) => ffmpeg(`-i ${film} -s 2x2 -pix_fmt gray -f rawvideo`, '-', { cwd: at() }).length / 4;
  return { at, run, runApart, names, disparityIn, disparitiesIn, framesIn };
}

const savePicture = (path, picture) => savePixels(path, picture, (x, y) => elementAt(picture, x, y));

/** Frame i has the disparity 3 + i. */
const scenes = (count) => Array.from({ length: count }, (_, frame) => stereoPicture(3 + frame));

describe('foveal stereo on pictures of both views', () => {
  it('takes one, or a folder of them', async (t) => {
    const { at, run, disparityIn, disparitiesIn } = inFolder(t);
    await savePicture(at('beside.png'), stereoPicture(5));
    for (const disparity of [4, 7])
      await savePicture(at(`above/${disparity}.png`), stereoPicture(disparity, 'top-bottom'));
    const [{ left, right, width }] = (await run('beside.png --side-by-side -o map.pfm --json')).records();
    assert.deepEqual([left, right, width, await disparityIn('map.pfm')], ['beside.png', 'beside.png', SIZE.width, 5]);
    assert.equal((await run('above --top-bottom -o maps')).status, 0);
    assert.deepEqual(await disparitiesIn('maps'), [4, 7]);

    await savePicture(at('crossed.png'), stereoPicture(-5));
    assert.match((await run('crossed.png --side-by-side')).stderr, /swapped; use --order exchanged/);
    const { stderr } = await run('crossed.png --side-by-side --order exchanged -o map.pfm');
    assert.deepEqual([stderr, await disparityIn('map.pfm')], ['', 5]);
  });

  it('says what is wrong with the inputs', async (t) => {
    const { at, run } = inFolder(t);
    await savePixels(at('odd.png'), { width: 33 }, (x) => x);
    fs.writeFileSync(at('film.mp4'), 'film');
    assertRefused(await run('odd.png'), /only input; .* --side-by-side/);
    assertRefused(await run('odd.png odd.png --top-bottom'), /takes one input/);
    assertRefused(await run('odd.png --side-by-side'), /even width/);
    assertRefused(await run('odd.png film.mp4'), /of one kind/);
    assertRefused(await run('film.mp4 --side-by-side --preview views --preview-rate 5'), /needs a --preview film/);
    assertRefused(await run('film.mp4 --side-by-side -o map.pfm'), /must name a folder/);
    assertRefused(await run('film.mp4 --side-by-side --preview view.avi'), /or a film such as .mp4/);
  });
});

describe('foveal stereo on films', withFfmpeg, () => {
  it('numbers the frames, makes a preview film, and resumes', async (t) => {
    const { at, run, names, disparitiesIn, framesIn } = inFolder(t);
    saveFilm(at('-film.mkv'), scenes(8));
    const result = await run('./-film.mkv --side-by-side -o maps --preview view.mp4 --frames 7 --json');
    assert.equal(result.status, 0, result.stderr);
    assert.deepEqual(
      result.records().map(({ frame, seconds, outputs }) => [frame, seconds, ...outputs]),
      [0, 1, 2, 3, 4, 5, 6].map((frame) => [frame, frame / 10, `maps/00000${frame}.pfm`]),
    );
    assert.deepEqual([framesIn('view.mp4'), ...names('.')], [7, '-film.mkv', 'maps', 'view.mp4']);
    fs.rmSync(at('maps/000002.pfm'));
    const resumed = await run('./-film.mkv --side-by-side -o maps --resume --json');
    assert.deepEqual(
      resumed.records().map(({ frame }) => frame),
      [2, 7],
    );
    assert.deepEqual(await disparitiesIn('maps'), [3, 4, 5, 6, 7, 8, 9, 10]);
    assertRefused(await run('./-film.mkv --side-by-side --preview ./-film.mkv'), /would overwrite the input/);
  });

  it('takes a film from each camera, and says when they differ in pace or length', async (t) => {
    const { at, run, disparitiesIn } = inFolder(t);
    saveFilm(at('left.mkv'), scenes(4), '-vf crop=iw/2:ih:0:0 -c:v ffv1');
    saveFilm(at('right.mkv'), scenes(3), '-vf crop=iw/2:ih:iw/2:0,setpts=2*PTS -fps_mode passthrough -c:v ffv1');
    const { status, stderr } = await run('left.mkv right.mkv -o maps');
    assert.match(stderr, /out of step.*'right.mkv' ends after 3 frames, but 'left.mkv' goes on\n$/s);
    assert.deepEqual([status, await disparitiesIn('maps')], [2, [3, 4, 5]]);
  });

  it('keeps the frames and the preview of a truncated film', async (t) => {
    const { at, run, disparitiesIn, framesIn } = inFolder(t);
    saveFilm(at('film.mkv'), scenes(8));
    fs.truncateSync(at('film.mkv'), Math.floor((4.5 / 8) * fs.statSync(at('film.mkv')).size));
    const result = await run('film.mkv --side-by-side -o maps --preview view.mkv --json');
    assert.match(result.records().at(-1).error.message, /'film.mkv' past frame 3: it is truncated/);
    assert.deepEqual([result.status, await disparitiesIn('maps'), framesIn('view.mkv')], [2, [3, 4, 5, 6], 4]);
  });

  it('says that ffmpeg is missing, and leaves nothing behind', async (t) => {
    const { at, runApart, names } = inFolder(t);
    saveFilm(at('film.mkv'), scenes(1));
    const result = await runApart('film.mkv --side-by-side -o maps --preview view.mp4', { env: { PATH: at() } });
    assertRefused(result, /'film.mkv': ffmpeg is not installed/);
    assert.deepEqual(names('.'), ['film.mkv']);
  });
});

describe('foveal stereo on a camera', { ...withProcesses, concurrency: true }, () => {
  /** Runs until three frames are written, and then lets `disturb` have the command's process and the decoder's id. */
  async function disturbed(test, disturb) {
    const { at, runApart, names, framesIn } = inFolder(test);
    const { PATH, ids } = watchFfmpeg(at('bin'));
    let command;
    const onStart = (child) => {
      command = child;
      test.after(() => child.kill('SIGKILL'));
    };
    const running = runApart(`${CAMERA} -o maps --preview view.mp4`, { env: { PATH }, onStart });
    // A map that is still being written has a hidden name, and an interruption removes it.
    const written = () => names('maps').filter((name) => !name.startsWith('.'));
    await until(() => written().length >= 3 && ids().length === 2);
    disturb(command, ids()[0]);
    const result = await running;
    await until(() => !ids().some(isRunning));
    assert.deepEqual(names('.'), ['bin', 'maps', 'view.mp4']);
    for (const name of names('maps')) assert.equal((await loadDisparity(at('maps', name))).width, 64);
    assert.ok(names('maps').length >= 3 && framesIn('view.mp4') >= 1);
    return result;
  }

  it('ends ffmpeg and finishes the preview at Ctrl-C, which a terminal sends to both', async (t) => {
    const { signal, stderr } = await disturbed(t, (command, decoder) => {
      command.kill('SIGINT');
      process.kill(decoder, 'SIGINT');
    });
    assert.equal(signal, 'SIGINT');
    assert.doesNotMatch(stderr, /^foveal: (?!warning)/m);
  });

  it('does so when it alone is told to end', async (t) => {
    assert.equal((await disturbed(t, (command) => command.kill('SIGTERM'))).signal, 'SIGTERM');
  });

  it('keeps its frames when the camera goes', async (t) => {
    const { status, stderr } = await disturbed(t, (_, decoder) => process.kill(decoder, 'SIGKILL'));
    assert.match(stderr, /past frame \d+: the camera stopped; is it unplugged\?/);
    assert.equal(status, 2);
  });

  it('and when it falls silent', async (t) => {
    const { status, stderr } = await disturbed(t, (_, decoder) => process.kill(decoder, 'SIGSTOP'));
    assert.match(stderr, /past frame \d+: the camera sent nothing for 20 seconds/);
    assert.equal(status, 2);
  });

  it('stops when nobody reads its results, if they are all that it makes', async () => {
    const child = spawn(process.execPath, [BIN, ...`stereo ${CAMERA} --disparities 16 --device wasm`.split(' ')], {
      timeout: 120_000,
    });
    child.stdout.once('data', () => child.stdout.destroy());
    assert.deepEqual(await once(child, 'exit'), [0, null]);
  });

  it('names a camera that is not there', async (t) => {
    assertRefused(await inFolder(t).runApart('absent --camera-driver v4l2 --side-by-side'), /cannot read 'absent': /);
  });
});
