// readVideo, on films that ffmpeg makes, and with its test source in place of a camera.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { after, describe, it } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { openDevice, read } from 'foveal';
import { readVideo } from 'foveal/node';
import { decodingArguments } from '../../dist/modules/files/video/input.js';
import { ffmpeg, isRunning, saveFilm, watchFfmpeg, withFfmpeg, withProcesses } from '../support/films.js';
import { scratchFolder } from '../support/folders.js';
import { assertPixels, fovealError, makePixels, randomPixels } from '../support/pixels.js';

const device = await openDevice('wasm', { threads: 1 });
after(() => device.close());

const TEST_CAMERA = ['testsrc2=size=64x32:rate=50', { camera: { driver: 'lavfi' } }];

const noise = (count, size = { width: 34, height: 10 }) =>
  Array.from({ length: count }, (_, at) => randomPixels(size, at + 1));

/** Every frame, and the error that ended them, if any. Pixels are read last, when the film has moved on. */
async function play(source, options) {
  const frames = [];
  let error;
  try {
    for await (const frame of readVideo(source, options)) frames.push(frame);
  } catch (thrown) {
    error = thrown;
  }
  const pictures = [];
  for (const { image } of frames) pictures.push(await read(image, { device }));
  return { frames, pictures, error };
}

function assertFailed({ error }, message) {
  assert.equal(error?.code, 'BAD_FILE');
  assert.match(error.message, message);
}

function setPath(test, path) {
  const { PATH } = process.env;
  process.env.PATH = path;
  test.after(() => Object.assign(process.env, { PATH }));
}

function watched(test) {
  const { PATH, ids } = watchFfmpeg(scratchFolder(test)('bin'));
  setPath(test, PATH);
  return ids;
}

describe('readVideo', withFfmpeg, () => {
  it('gives every frame with its time, neither repeating nor dropping one where the rate varies', async (t) => {
    const path = scratchFolder(t)('film.mkv');
    const pictures = noise(5);
    saveFilm(path, pictures, '-vf setpts=7+N*N -fps_mode passthrough -c:v ffv1');
    const played = await play(path);
    assert.deepEqual([played.error, played.pictures], [undefined, pictures]);
    assert.deepEqual(
      played.frames.map(({ index, seconds }) => [index, Math.round(10 * seconds)]),
      [0, 1, 2, 3, 4].map((index) => [index, index * index]),
    );
  });

  for (const [encoding, dtype] of [
    ['-c:v mjpeg -q:v 1 -pix_fmt yuvj422p', 'u8'],
    ['-vf scale=out_color_matrix=bt709 -colorspace bt709 -c:v ffv1 -pix_fmt yuv420p', 'u8'],
    ['-vf scale=out_color_matrix=bt2020 -colorspace bt2020nc -c:v ffv1 -pix_fmt yuv420p10le', 'u16'],
    ['-c:v ffv1 -pix_fmt yuv411p', 'u8'],
  ]) {
    it(`keeps the colour of a film made with ${encoding}`, async (t) => {
      const path = scratchFolder(t)('film.mkv');
      ffmpeg(`-f lavfi -i color=0xd03060:s=36x10,format=rgb24 -frames:v 1 ${encoding}`, path);
      const level = dtype === 'u16' ? 257 : 1;
      const expected = makePixels(
        { dtype, width: 36, height: 10, channels: 3 },
        (_, __, c) => level * [208, 48, 96][c],
      );
      assertPixels((await play(path)).pictures[0], expected, { absolute: 2 * level });
    });
  }

  it('keeps 16-bit grey exact, and gives other channels when asked', async (t) => {
    const path = scratchFolder(t)('film.mkv');
    const picture = randomPixels({ dtype: 'u16', width: 9, height: 5 });
    ffmpeg('-f rawvideo -pix_fmt gray16le -s 9x5 -i - -c:v ffv1', path, { input: picture.data });
    assert.deepEqual((await play(path)).pictures, [picture]);
    assert.equal((await play(path, { to: 'rgba' })).pictures[0].channels, 4);
  });

  for (const [name, encoding] of Object.entries({
    'film.mp4': '-pix_fmt yuv420p -movflags faststart',
    'film.mkv': '-pix_fmt yuv420p',
    'film.avi': '-c:v mjpeg',
    'film.mjpeg': '-q:v 2',
  })) {
    it(`gives the whole frames of a truncated ${name}, and then fails`, async (t) => {
      const path = scratchFolder(t)(name);
      saveFilm(path, noise(12, { width: 96, height: 64 }), encoding);
      const whole = await play(path);
      assert.deepEqual([whole.error, whole.frames.length], [undefined, 12]);
      fs.truncateSync(path, Math.floor(0.62 * fs.statSync(path).size));
      const cut = await play(path);
      assertFailed(cut, new RegExp(`${name}' past frame ${cut.frames.length - 1}: it is truncated or damaged`));
      assert.ok(cut.frames.length >= 4);
      assert.deepEqual(cut.pictures, whole.pictures.slice(0, cut.frames.length));
    });
  }

  it('says why a file is no film', async (t) => {
    const at = scratchFolder(t);
    saveFilm(at('unfinished.mp4'), noise(3), '-pix_fmt yuv420p');
    fs.truncateSync(at('unfinished.mp4'), 200);
    fs.writeFileSync(at('empty.mp4'), '');
    fs.writeFileSync(at('notes.bin'), 'no film');
    ffmpeg('-f lavfi -i sine=d=0.1', at('sound.wav'));
    assertFailed(await play(at('unfinished.mp4')), /recording was never finished/);
    assertFailed(await play(at('empty.mp4')), /it is empty/);
    assertFailed(await play(at('notes.bin')), /not a film/);
    assertFailed(await play(at('sound.wav')), /holds no video/);
    assertFailed(await play(at('absent.mp4')), /no such file/);
    assertFailed(await play(at()), /is a folder/);
  });

  it('stops where the size changes', async (t) => {
    const at = scratchFolder(t);
    for (const width of [32, 48]) saveFilm(at(`${width}.mjpeg`), noise(2, { width, height: 16 }), '-q:v 2');
    fs.appendFileSync(at('32.mjpeg'), fs.readFileSync(at('48.mjpeg')));
    assertFailed(await play(at('32.mjpeg')), /past frame 1: its size changes from 32×16 to 48×16/);
  });

  it('takes a name for a file, whatever it looks like', withProcesses, async (t) => {
    const [at, before] = [scratchFolder(t), process.cwd()];
    const pictures = noise(1);
    saveFilm(at('film.mkv'), pictures);
    process.chdir(at());
    t.after(() => process.chdir(before));
    for (const name of ['-version', 'pipe:0', 'concat:a|b', "$(é) '%d'\n[error] Packet corrupt.mkv"]) {
      fs.linkSync('film.mkv', name);
      const played = await play(name);
      assert.deepEqual([played.error, played.pictures], [undefined, pictures], name);
    }
  });

  it('fetches no address, given itself or in a playlist', async (t) => {
    let requests = 0;
    const server = createServer((_, response) => response.end(String(requests++)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    t.after(() => server.close());
    const address = `http://127.0.0.1:${server.address().port}/film.ts`;
    const playlist = scratchFolder(t)('list.m3u8');
    fs.writeFileSync(playlist, `#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n${address}\n#EXT-X-ENDLIST\n`);
    assertFailed(await play(address), /no such file/);
    assertFailed(await play(playlist), /list.m3u8/);
    assert.equal(requests, 0);
  });

  it('says when ffmpeg is missing', async (t) => {
    setPath(t, scratchFolder(t)());
    assertFailed(await play(...TEST_CAMERA), /ffmpeg is not installed; video needs ffmpeg 5.1/);
  });
});

describe("readVideo's child", withProcesses, () => {
  it('waits for a slow reader of a file, which loses nothing', async (t) => {
    const path = scratchFolder(t)('film.mkv');
    ffmpeg('-f lavfi -i color=s=640x480 -frames:v 40 -c:v mjpeg', path);
    const ids = watched(t);
    const indices = [];
    for await (const { index } of readVideo(path)) {
      if (index === 0) assert.ok(await setTimeout(1000).then(() => isRunning(ids()[0])));
      indices.push(index);
    }
    assert.deepEqual(indices, [...Array(40).keys()]);
  });

  it("drops a camera's stale frames, and ends when the loop is left", async (t) => {
    const ids = watched(t);
    const frames = [];
    for await (const frame of readVideo(...TEST_CAMERA)) {
      if (frames.push(frame) === 2) break;
      assert.ok(isRunning(ids()[0]));
      await setTimeout(1500);
    }
    const [first, second] = frames;
    assert.ok(second.index > first.index + 5);
    assert.deepEqual([Math.round(50 * second.seconds), second.rate], [second.index, 50]);
    assert.ok(!isRunning(ids()[0]));
  });

  it('ends when the signal aborts', async (t) => {
    const ids = watched(t);
    const controller = new AbortController();
    const frames = readVideo(TEST_CAMERA[0], { ...TEST_CAMERA[1], signal: controller.signal });
    await frames.next();
    controller.abort();
    await assert.rejects(frames.next(), { name: 'AbortError' });
    assert.ok(!isRunning(ids()[0]));
  });
});

it('asks each system for a camera in its own words', () => {
  const inputOf = (name, driver) => {
    const line = decodingArguments({ name, camera: { driver, width: 8, height: 2, rate: 30, format: 'mjpeg' } }).join(
      ' ',
    );
    return /-f .*(?= -map)/.exec(line)[0];
  };
  assert.equal(
    inputOf('/dev/video2', 'v4l2'),
    '-f v4l2 -video_size 8x2 -framerate 30 -input_format mjpeg -i /dev/video2',
  );
  assert.equal(inputOf('USB Cam', 'dshow'), '-f dshow -video_size 8x2 -framerate 30 -vcodec mjpeg -i video=USB Cam');
});

it('readVideo refuses bad arguments at once', () => {
  for (const [options, message] of [
    [{ to: 'bgr' }, /to must be/],
    [{ camera: { width: 640 } }, /camera.height/],
    [{ camera: { format: '-y x' } }, /camera.format/],
    [{ camera: { driver: 'lavfi', rate: 5 } }, /settings go in its name/],
  ]) {
    assert.throws(() => readVideo('film.mkv', options), fovealError('INVALID_ARGUMENT', message));
  }
});
