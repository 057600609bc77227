import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { alignRows, convert, read, stereoMatch, warpAffine } from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { assertPixels, fovealError, imageOf, makePixels, randomPixels } from '../../support/pixels.js';
import { beyondSample } from '../../support/sample.js';
import { grain, photograph, shareWrong } from '../../support/stereo-scenes.js';

const SIZE = { width: 256, height: 160 };
const WASM = { device: 'wasm' };

const LAYERS = [
  { disparity: 21, covers: (x, y) => x > 140 && x < 220 && y > 50, shade: (x, y) => 150 + 90 * grain(x + 99, y) },
  { disparity: 6, shade: (x, y) => 110 + 90 * grain(x, y) },
];

function viewsWith(rowAt) {
  const { left, right, truth } = photograph(SIZE, LAYERS, { sigma: 2, rowAt });
  return { left: imageOf(left), right: imageOf(right), truth };
}

const ERRORS = {
  'half a pixel': (_, y) => y + 0.5,
  'a shift of six pixels': (_, y) => y - 6.3,
  'a shift, a roll and a scale': (x, y) => 1.02 * y - 0.015 * x + 2,
};

describe('alignRows', () => {
  for (const [name, rowAt] of Object.entries(ERRORS)) {
    it(`removes ${name}`, async () => {
      const { left, right, truth } = viewsWith(rowAt);
      const { right: moved, matrix, before, after } = await alignRows(left, right, WASM);
      assert.deepEqual(matrix.slice(0, 3), [1, 0, 0]);
      for (const [x, y] of [0, 255].flatMap((column) => [0, 159].map((row) => [column, row]))) {
        const miss = matrix[3] * x + matrix[4] * y + matrix[5] - rowAt(x, y);
        assert.ok(Math.abs(miss) < 0.1, `${miss} at ${x}, ${y}`);
      }
      assert.ok(before > 0.4 && after < 0.1, `${before} to ${after}`);
      const again = warpAffine(right, matrix, { interpolation: 'cubic', border: 'replicate' });
      assertPixels(await read(again, WASM), await read(moved, WASM));
      assert.ok(shareWrong(await read(stereoMatch(left, moved, { disparities: 32, fill: true }), WASM), truth) < 0.05);
    });
  }

  it('measures 16-bit counts on an offset', async () => {
    const { left, right } = viewsWith((_, y) => y + 2);
    const { before } = await alignRows(...[left, right].map((view) => convert(view, 'u16', { offset: 30000 })), WASM);
    assert.ok(Math.abs(before - 2) < 0.05, `${before}`);
  });

  it('leaves a good pair alone', async () => {
    const { left, right } = viewsWith();
    const result = await alignRows(left, right, WASM);
    assert.equal(result.right, right);
    assert.deepEqual([result.matrix, result.after], [[1, 0, 0, 0, 1, 0], result.before]);
    assert.ok(result.before < 0.1);
  });

  it('says that it could not measure flat, unrelated or tiny views', async () => {
    for (const pair of [
      [1, 2].map(() => makePixels(SIZE, () => 90)),
      [1, 2].map((seed) => randomPixels(SIZE, seed)),
      [1, 1].map((seed) => randomPixels({ width: 3, height: 2 }, seed)),
    ]) {
      const [left, right] = pair.map(imageOf);
      assert.deepEqual(await alignRows(left, right, WASM), {
        right,
        matrix: [1, 0, 0, 0, 1, 0],
        before: NaN,
        after: NaN,
      });
    }
  });

  it('refuses a batch, and views of two sizes', async () => {
    const [one, batch, narrow] = [{}, { batch: 2 }, { width: 9 }].map((change) =>
      imageOf(randomPixels({ ...SIZE, ...change })),
    );
    await assert.rejects(alignRows(batch, batch), fovealError('INVALID_ARGUMENT', /not a batch/));
    await assert.rejects(alignRows(one, narrow), fovealError('SHAPE_MISMATCH'));
  });
});

onEachDevice('alignRows', (device) => {
  if (device.kind === 'wasm') return;
  it("gives WebAssembly's matrix", beyondSample(device), async () => {
    const { left, right } = viewsWith(ERRORS['a shift, a roll and a scale']);
    assert.deepEqual((await alignRows(left, right, { device })).matrix, (await alignRows(left, right, WASM)).matrix);
  });
});
