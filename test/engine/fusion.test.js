// The engine's handling of pixel functions, through a few made for the purpose.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { keep, read } from 'foveal';
import { sampleWithBorder } from '../../dist/modules/engine/graph/border.js';
import { pixelImage } from '../../dist/modules/engine/index.js';
import { countWork, onEachDevice } from '../support/devices.js';
import { assertPixels, elementAt, imageOf, makePixels, randomPixels } from '../support/pixels.js';

const sumOf = { name: 'sum', reads: 'same', compute: ({ at, inputs: [a, b] }) => a.at(at).add(b.at(at)) };
const plus = (a, b) => pixelImage(sumOf, { shape: a, inputs: [a, b] });

const slid = {
  name: 'slide',
  reads: 'bordered',
  compute({ at, inputs: [image], variant: rule, number }) {
    const moved = at.move({ x: at.x.add(number('x', 'i32')), y: at.y.add(number('y', 'i32')) });
    return sampleWithBorder(image, moved, rule, number('fill', image.dtype));
  },
};
const slide = (image, x, y, rule) =>
  pixelImage(slid, { shape: image, inputs: [image], variant: rule, numbers: { x, y, fill: 9 } });

const mod = (value, period) => ((value % period) + period) % period;
const INDEX_RULES = {
  replicate: (at, length) => Math.min(Math.max(at, 0), length - 1),
  wrap: mod,
  reflect: (at, length) => Math.min(mod(at, 2 * length), mod(-1 - at, 2 * length)),
  mirror: (at, length) => (length === 1 ? 0 : Math.min(mod(at, 2 * length - 2), mod(-at, 2 * length - 2))),
  fill: (at, length) => (at >= 0 && at < length ? at : NaN),
};

const SHAPES = [
  { dtype: 'u8', width: 37, height: 5, channels: 3, batch: 2 },
  { dtype: 'u8', width: 64, height: 3, channels: 1, batch: 1 },
  { dtype: 'u8', width: 21, height: 4, channels: 4, batch: 1 },
  { dtype: 'i16', width: 3, height: 11, channels: 1, batch: 3 },
  { dtype: 'f32', width: 19, height: 1, channels: 7, batch: 2 },
];

onEachDevice('fusion', (device) => {
  for (const shape of SHAPES) {
    const name = Object.values(shape).join(' ');
    const pixels = randomPixels(shape);

    it(`broadcasts along each axis of ${name}`, async () => {
      for (const axis of ['width', 'height', 'channels', 'batch']) {
        const other = randomPixels({ ...shape, [axis]: 1 }, 2);
        const expected = makePixels(shape, (x, y, c, b) => {
          return (
            elementAt(pixels, x, y, c, b) +
            elementAt(other, x % other.width, y % other.height, c % other.channels, b % other.batch)
          );
        });
        assertPixels(await read(plus(imageOf(pixels), imageOf(other)), { device }), expected, { label: axis });
      }
    });

    it(`applies each border rule to a fused input of ${name}`, async () => {
      const doubled = plus(imageOf(pixels), imageOf(pixels));
      for (const [rule, within] of Object.entries(INDEX_RULES)) {
        for (const [dx, dy] of [
          [2, -1],
          [-3, 1],
          [-150, 40],
        ]) {
          const expected = makePixels(shape, (x, y, c, b) => {
            return 2 * (elementAt(pixels, within(x + dx, shape.width), within(y + dy, shape.height), c, b) ?? 4.5);
          });
          assertPixels(await read(slide(doubled, dx, dy, rule), { device }), expected, { label: `${rule} ${dx}` });
        }
      }
    });
  }

  it('runs a chain as one launch, and compiles nothing for new numbers or sizes', async () => {
    const chain = async (width, distance) => {
      const source = await keep(imageOf(randomPixels({ width, height: 9 })), { device });
      const moved = slide(plus(source, source), distance, 0, 'wrap');
      const work = await countWork(device, async () =>
        (await keep(plus(moved, plus(moved, source)), { device })).dispose(),
      );
      source.dispose();
      return work;
    };
    assert.deepEqual(await chain(40, 1), { launches: 1, compiles: 1 });
    assert.deepEqual(await chain(70, 5), { launches: 1, compiles: 0 });
  });

  it('stores what is read at several places, so a tower of diamonds stays linear', async () => {
    const pixels = makePixels({ dtype: 'u32', width: 20 }, () => 1);
    let image = imageOf(pixels);
    for (let level = 0; level < 30; level++) image = plus(image, slide(image, 1, 0, 'wrap'));
    assertPixels(
      await read(image, { device }),
      makePixels(pixels, () => 2 ** 30),
    );
  });
});
