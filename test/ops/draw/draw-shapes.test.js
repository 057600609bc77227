// Drawing against opencv.js where the pixels are the same, and against distances where they are not.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { drawShapes, full, read } from 'foveal';
import { countWork, onEachDevice } from '../../support/devices.js';
import { cv, withOpenCv } from '../../support/opencv.js';
import { assertPixels, elementAt, fovealError, imageOf, makePixels, randomPixels } from '../../support/pixels.js';
import { distanceToSegment, pointsOf, randomPoints } from '../../support/points.js';
import { sampled } from '../../support/sample.js';

const SIZE = { width: 50, height: 50 };
const BLANK = makePixels(SIZE, () => 0);
const WHITE = new cv.Scalar(255);

onEachDevice('drawShapes', (device) => {
  const drawn = (shape) => read(drawShapes(imageOf(BLANK), [{ color: 255, ...shape }]), { device });
  const expectMask = async (shape, isSet) =>
    assertPixels(
      await drawn(shape),
      makePixels(SIZE, (x, y) => 255 * isSet(x, y)),
      { label: JSON.stringify(shape) },
    );
  const compare = async (shape, draw) => {
    const theirs = withOpenCv([BLANK], (blank, result) => {
      blank.copyTo(result);
      draw(result);
    });
    assertPixels(await drawn(shape), theirs, { label: JSON.stringify(shape) });
  };

  it("draws OpenCV's thin lines, boxes and discs", async () => {
    for (let seed = 0; seed < 40; seed++) {
      const [from, to] = randomPoints(2, seed % 2 ? 50 : 9, seed);
      await compare({ line: [from, to] }, (mat) => cv.line(mat, from, to, WHITE));
      const box = { x: from.x - 4, y: from.y - 4, width: to.x + 1, height: to.y + 1 };
      const last = { x: box.x + to.x, y: box.y + to.y };
      await compare({ box }, (mat) => cv.rectangle(mat, box, last, WHITE));
      await compare({ box, fill: true }, (mat) => cv.rectangle(mat, box, last, WHITE, -1));
      const circle = { ...from, radius: seed };
      await compare({ circle }, (mat) => cv.circle(mat, from, seed, WHITE));
      await compare({ circle, fill: true }, (mat) => cv.circle(mat, from, seed, WHITE, -1));
    }
  });

  it('fills a polygon: its outline, and what an odd number of sides lie to the left of', async () => {
    for (let seed = 0; seed < 30; seed++) {
      const polygon = randomPoints(3 + (seed % 6), 80, seed).map(({ x, y }) => ({ x: x - 15, y: y - 15 }));
      const outline = await drawn({ polygon });
      const crosses = (x, y) => (a, at) => {
        const b = polygon[(at + 1) % polygon.length];
        return a.y <= y !== b.y <= y && a.x + ((y - a.y) * (b.x - a.x)) / (b.y - a.y) < x;
      };
      const isSet = (x, y) => elementAt(outline, x, y) > 0 || polygon.filter(crosses(x, y)).length % 2 === 1;
      await expectMask({ polygon, fill: true }, isSet);
    }
  });

  it('draws thick lines and rings within half their thickness', async () => {
    for (let seed = 0; seed < 20; seed++) {
      const line = randomPoints(3, 6000, seed).map(({ x, y }) => ({ x: x / 97 - 5, y: y / 97 - 5 }));
      const thickness = 2 + (seed % 7);
      const distance = (x, y) => Math.min(...[0, 1].map((at) => distanceToSegment({ x, y }, line[at], line[at + 1])));
      await expectMask({ line, thickness }, (x, y) => distance(x, y) <= thickness / 2);
      const [[center], radius] = [line, seed];
      const isOnRing = (x, y) => Math.abs(Math.hypot(x - center.x, y - center.y) - radius) <= thickness / 2;
      await expectMask({ circle: { center, radius }, thickness }, isOnRing);
    }
  });

  it('makes level lines and boxes exactly as thick as asked', async () => {
    const { data } = await drawn({ line: pointsOf([-2e9, 20, 2e9, 20]), thickness: 4 });
    assert.deepEqual(data, makePixels(SIZE, (_, y) => 255 * (y >= 18 && y < 22)).data);
    const isWithin = (x, y, margin) => Math.min(x - 10, y - 10, 29 - x, 19 - y) >= margin;
    const box = { x: 10.2, y: 9.6, width: 20, height: 10 };
    for (const thickness of [3, 8, 9, 12]) {
      const outward = thickness >> 1;
      await expectMask({ box, thickness }, (x, y) => isWithin(x, y, -outward) && !isWithin(x, y, thickness - outward));
    }
  });

  const formats = [
    { width: 37, channels: 3, batch: 2 },
    { width: 5, channels: 4, dtype: 'u16' },
    { width: 4200, channels: 2, dtype: 'f32' },
    { width: 19, dtype: 'f64' },
  ];
  for (const format of sampled(device, formats, 2)) {
    it(`paints in order, over ${JSON.stringify(format)}`, async () => {
      const pixels = randomPixels({ height: 6, ...format });
      const color = [10, 20, 30, 40].slice(0, pixels.channels);
      const image = drawShapes(imageOf(pixels), [
        { box: { x: 1, y: 1, width: 4150, height: 3 }, color, fill: true },
        { line: pointsOf([3, -9, 3, 2]), color: 7 },
      ]);
      const valueAt = (x, y, channel, batch) => {
        if (x === 3 && y <= 2) return 7;
        return x >= 1 && x <= 4150 && y >= 1 && y < 4 ? color[channel] : elementAt(pixels, x, y, channel, batch);
      };
      assertPixels(await read(image, { device }), makePixels(pixels, valueAt));
      assertPixels(await read(drawShapes(imageOf(pixels), []), { device }), pixels);
    });
  }

  it('compiles nothing for new shapes', async () => {
    await drawn({ circle: { x: 1, y: 1, radius: 2 } });
    const { compiles } = await countWork(device, () => drawn({ polygon: randomPoints(500, 50, 1), thickness: 2 }));
    assert.equal(compiles, 0);
  });
});

it('names the shape that is wrong', () => {
  const refuses = (shape, message) =>
    assert.throws(() => drawShapes(full(0, SIZE), [shape]), fovealError('INVALID_ARGUMENT', message));
  const line = pointsOf([0, 0, 5, 5]);
  refuses({ color: 1 }, /shapes\[0\] must have one of polygon, line, box, circle, but has none/);
  refuses({ line, polygon: line, color: 1 }, /but has polygon and line/);
  refuses({ line }, /shapes\[0\]\.color must be/);
  refuses({ line, color: [1, 2, 3] }, /one for each channel \(1\)/);
  refuses({ line, color: 1, fill: true }, /cannot be filled/);
  refuses({ polygon: line, color: 1, fill: true, thickness: 2 }, /thickness or fill/);
  refuses({ polygon: [[1, 2]], color: 1 }, /polygon\[0\] must be a point/);
  refuses({ line: pointsOf([0, 0, 1e300, 0]), color: 1 }, /each coordinate of shapes\[0\]\.line/);
  refuses({ circle: { x: 1, y: 1 }, color: 1 }, /circle\.radius must be/);
  refuses({ line, colour: 1 }, /unknown option 'colour'/);
});
