import assert from 'node:assert/strict';
import { it } from 'node:test';
import { findChessboard, fromPixels } from 'foveal';
import { cameraOf, chance, cornersOf, poseAt, renderBoard } from '../../support/boards.js';
import { onEachDevice } from '../../support/devices.js';

const SIZE = { width: 256, height: 192 };
const PINHOLE = cameraOf(SIZE.width, SIZE.height, 240, { distortion: [-0.2, 0.05] });
const FISHEYE = cameraOf(SIZE.width, SIZE.height, 85, { lens: 'fisheye' });
const BOARD = { columns: 9, rows: 6, square: 0.025 };

/** `spoil` gets each pixel's level and place, and gives another. */
function photograph({ camera = PINHOLE, board = BOARD, blur, spoil = (level) => level, noise = 3, ...placing } = {}) {
  const pose = poseAt(camera, board, { x: 128, y: 96, pixels: 17, lean: [0.3, -0.3], roll: 0.2, ...placing });
  const random = chance(7);
  const levels = Uint8ClampedArray.from(
    renderBoard(camera, board, pose, { blur }).data,
    (level, at) => spoil(level, at % SIZE.width, Math.floor(at / SIZE.width)) + random(-noise, noise),
  );
  return { levels, image: fromPixels(Uint8Array.from(levels), SIZE), truth: cornersOf(camera, board, pose) };
}

function assertCorners(found, truth, tolerance) {
  assert.equal(found?.corners.length, truth.length);
  const squares = found.corners.map(({ x, y }, at) => (x - truth[at].x) ** 2 + (y - truth[at].y) ** 2);
  const error = Math.sqrt(squares.reduce((sum, square) => sum + square) / truth.length);
  assert.ok(error < tolerance, `the corners are ${error} px off`);
}

const glare = (level, x, y) => level + 170 * Math.exp(-((x - 140) ** 2 + (y - 90) ** 2) / 1200);

onEachDevice('findChessboard', (device) => {
  const cases = {
    'a sharp picture': [{}, 0.05],
    blur: [{ blur: 9 }, 0.1],
    glare: [{ spoil: glare }, 0.15],
    'dim light': [{ spoil: (level, x) => (level * (100 + x)) / 2000, noise: 2 }, 0.15],
    'squares of 8 px': [{ pixels: 8, lean: [0.1, 0.1] }, 0.08],
    'a close fisheye': [{ camera: FISHEYE, pixels: 24 }, 0.15],
    'a steep slant': [{ lean: [0, 1] }, 0.08],
    'a shearing slant, overexposed': [{ lean: [0, 1], roll: 0.8, blur: 4, spoil: (level) => 1.6 * level }, 0.15],
    "a corner at the picture's edge": [
      { board: { ...BOARD, columns: 4, rows: 3 }, pixels: 55, lean: [0, 0], y: 77 },
      0.15,
    ],
    'a board that is upside down': [{ roll: 3 }, 0.05],
    'a board on its end': [{ roll: -1.7, pixels: 14 }, 0.05],
  };
  for (const [name, [conditions, tolerance]] of Object.entries(cases)) {
    it(`places and orders the corners, with ${name}`, async () => {
      const { image, truth } = photograph(conditions);
      assertCorners(await findChessboard(image, { device }), truth, tolerance);
    });
  }

  it("finds the board's size by itself", async () => {
    for (const [columns, rows, pixels] of [
      [4, 3, 30],
      [7, 7, 16],
      [8, 6, 18],
      [19, 12, 9],
    ]) {
      const { image, truth } = photograph({ board: { ...BOARD, columns, rows }, pixels });
      const found = await findChessboard(image, { device });
      assert.deepEqual([found.columns, found.rows], [columns, rows]);
      assertCorners(found, truth, 0.08);
    }
  });

  it('takes a given size either way round, and no other', async () => {
    const { image, truth } = photograph();
    const turned = await findChessboard(image, { columns: 6, rows: 9, device });
    assert.deepEqual([turned.columns, turned.rows], [6, 9]);
    const [first, second] = turned.corners.map(({ x, y }) =>
      truth.findIndex((at) => Math.hypot(at.x - x, at.y - y) < 1),
    );
    assert.equal(Math.abs(second - first), BOARD.columns);
    assert.equal(await findChessboard(image, { columns: 8, rows: 6, device }), undefined);
  });

  it('takes a 10-bit picture in 16', async () => {
    const { levels, truth } = photograph();
    const image = fromPixels(
      Uint16Array.from(levels, (level) => 4 * level),
      SIZE,
    );
    assertCorners(await findChessboard(image, { device }), truth, 0.05);
  });

  it('gives nothing for a board that is partly hidden, for noise, and for a tiny picture', async () => {
    const hidden = photograph({ spoil: (level, x, y) => (x > 165 && y > 100 ? 140 : level) });
    const noise = photograph({ spoil: () => 128, noise: 120 });
    for (const image of [hidden.image, noise.image, fromPixels(new Uint8Array(4), { width: 2, height: 2 })]) {
      assert.equal(await findChessboard(image, { device }), undefined);
    }
  });
});

it('findChessboard refuses a size that is no board', async () => {
  await assert.rejects(findChessboard(photograph().image, { columns: 2 }), { code: 'INVALID_ARGUMENT' });
});
