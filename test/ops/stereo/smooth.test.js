import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { read, smoothOverTime, stereoMatch } from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { assertPixels, elementAt, fovealError, imageOf, makePixels, randomPixels } from '../../support/pixels.js';
import { grain, photograph, shareOf, shareWrong } from '../../support/stereo-scenes.js';

const SIZE = { width: 160, height: 80 };

/** Each frame is a `map` and a `left` on the host. Gives each one's result. */
async function smoothed(device, frames) {
  const results = [frames[0].map];
  for (const [at, { map, left }] of frames.slice(1).entries()) {
    const pictures = { left: imageOf(left), previousLeft: imageOf(frames[at].left) };
    results.push(await read(smoothOverTime(imageOf(map), imageOf(results[at]), pictures), { device }));
  }
  return results;
}

onEachDevice('smoothOverTime', (device) => {
  const left = makePixels(SIZE, (x, y) => 128 + 100 * grain(x, y));
  const flat = (value) => makePixels({ ...SIZE, dtype: 'f32' }, () => value);
  const series = async (values) =>
    (
      await smoothed(
        device,
        values.map((value) => ({ map: flat(value), left })),
      )
    ).map(({ data }) => Math.round(16 * data[0]) / 16);

  it('averages values that agree, and takes the first that is known', async () => {
    assert.deepEqual(await series([NaN, -8, -7, -7.75]), [NaN, -8, -7.75, -7.75]);
  });

  it('outlasts 7 frames that contradict a value, or 31 that lose it', async () => {
    assert.deepEqual(await series([5, ...Array(8).fill(20)]), [...Array(8).fill(5), 20]);
    assert.deepEqual(await series([5, ...Array(32).fill(NaN)]), [...Array(32).fill(5), NaN]);
  });

  it('takes new values where the picture changes, and only there', async () => {
    const changed = makePixels(SIZE, (x, y) => (x < 30 ? 128 - 100 * grain(x + 50, y) : elementAt(left, x, y)));
    const [, { data }] = await smoothed(device, [
      { map: flat(5), left },
      { map: flat(20.0625), left: changed },
    ]);
    assert.ok(
      data.every((value, at) => (at % 160 < 30 ? value === 20.0625 : at % 160 < 40 || Math.abs(value - 5) < 0.01)),
    );
  });

  it('holds nothing, even on flat ground, while the camera moves', async () => {
    const view = (shift) => makePixels(SIZE, (x, y) => 128 + (x < 60 ? 100 : 0) * grain(x + shift, y));
    const [, result] = await smoothed(device, [
      { map: flat(5), left: view(0) },
      { map: flat(6), left: view(3) },
    ]);
    assertPixels(result, flat(6));
  });
});

describe('smoothOverTime on matched frames', () => {
  const film = (count, layersAt) =>
    Promise.all(
      Array.from({ length: count }, async (_, frame) => {
        const { left, right, truth } = photograph(SIZE, layersAt(frame), { sigma: 4, seed: 1000 * frame });
        const map = await read(stereoMatch(imageOf(left), imageOf(right), { disparities: 32 }), { device: 'wasm' });
        return { map, left, truth };
      }),
    );

  it("cuts a still scene's jumps and dropouts more than fourfold", async () => {
    const frames = await film(12, () => [{ disparity: 7, shade: (x, y) => 110 + (x / 30) * grain(x, y) }]);
    const results = await smoothed('wasm', frames);
    for (const flickers of [
      (now, before) => Math.abs(now - before) > 3,
      (now, before) => Number.isNaN(now) && before >= 0,
    ]) {
      const [raw, steady] = [frames.map(({ map }) => map), results].map((maps) =>
        maps
          .slice(1)
          .reduce((sum, map, at) => sum + shareOf(map, (now, pixel) => flickers(now, maps[at].data[pixel])), 0),
      );
      assert.ok(raw > 0.005 && 4 * steady < raw, `${raw} to ${steady}`);
    }
  });

  it('leaves no trail behind a moving object', async () => {
    const frames = await film(6, (frame) => [
      {
        disparity: 20,
        covers: (x, y) => Math.abs(x - 50 - 9 * frame) < 15 && Math.abs(y - 40) < 20,
        shade: (x, y) => 130 + 60 * grain(x - 9 * frame + 99, y),
      },
      { disparity: 7, shade: (x, y) => 110 + 40 * grain(x, y) },
    ]);
    const [result, { map, truth }] = [(await smoothed('wasm', frames)).at(-1), frames.at(-1)];
    assert.equal(
      shareOf(result, (value) => value > 10, [30, 0, 74, 80]),
      0,
    );
    const swept = [30, 0, 120, 80];
    assert.ok(shareWrong(result, truth, swept) <= shareWrong(map, truth, swept));
  });

  it('refuses frames that do not belong together', () => {
    const [map, left, small] = [{ dtype: 'f32' }, {}, { width: 9 }].map((change) =>
      imageOf(randomPixels({ ...SIZE, ...change })),
    );
    assert.throws(() => smoothOverTime(map, map, { left }), fovealError('INVALID_ARGUMENT', /previousLeft/));
    assert.throws(
      () => smoothOverTime(map, left, { left, previousLeft: left }),
      fovealError('INVALID_ARGUMENT', /previous must/),
    );
    assert.throws(() => smoothOverTime(map, map, { left, previousLeft: small }), fovealError('SHAPE_MISMATCH'));
  });
});
