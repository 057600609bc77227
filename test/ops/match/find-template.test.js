import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import {
  add,
  convert,
  crop,
  findTemplate,
  full,
  keep,
  pad,
  read,
  resize,
  subtract,
  toGray,
  toRgb,
  toRgba,
} from 'foveal';
import { encode, load } from 'foveal/node';
import { cacheOf } from '../../../dist/modules/engine/run/cache.js';
import { countWork, onEachDevice } from '../../support/devices.js';
import { elementAt, fovealError, imageOf, makePixels, randomPixels } from '../../support/pixels.js';
import { beyondSample, sampled } from '../../support/sample.js';
import { boxesOf, cutOut, loadScreen, screenFile } from '../../support/screens.js';

const [screen, button, tick] = await Promise.all([loadScreen(100), cutOut('blue Save'), load(screenFile('tick.png'))]);

// A row for each font, with a label, three that differ in a character, the first moved thrice, and in two other colours.
const labels = await load(screenFile('labels.png'));
const [SAME_LABEL, OTHER_COLORS] = [
  [0, 4, 5, 6],
  [7, 8],
];
const boxesAt = (row, columns) => columns.map((column) => ({ x: 8 + 100 * column, y: 8 + 40 * row }));
const labelAt = (column, row) => crop(labels, { ...boxesAt(row, [column])[0], width: 90, height: 30 });

/** One match for each box, and no other. Text snaps to whole pixels, so another scale may move a match by one. */
function assertFound(matches, boxes, tolerance = 0) {
  const isAt = (match, box) => Object.keys(box).every((name) => Math.abs(match[name] - box[name]) <= tolerance);
  const found = boxes.map((box) => matches.filter((match) => isAt(match, box)).length);
  assert.ok(matches.length === boxes.length && found.every((count) => count === 1), JSON.stringify({ matches, boxes }));
  assert.ok(matches.every(({ score }, at) => score >= 0 && score <= (matches[at - 1]?.score ?? 1)));
}

describe('findTemplate', () => {
  it('refuses bad arguments', async () => {
    const refuses = (message, ...args) =>
      assert.rejects(findTemplate(...args), fovealError('INVALID_ARGUMENT', message));
    await refuses(/findTemplate: templates\[1\] must be an image/, screen, [button, 'button.png']);
    await refuses(/dtype/, screen, convert(button, 'i16'));
    await refuses(/minScore.*from 0 to 1/, screen, button, { minScore: 80 });
    await refuses(/limit/, screen, button, { limit: 1.5 });
    await refuses(/unknown option 'threshold'/, screen, button, { threshold: 0.9 });
    await refuses(/findTemplate: region must be inside/, screen, button, { region: { x: 500, width: 100 } });
    await refuses(/region must be an object/, screen, button, { region: [0, 0, 9, 9] });
    await refuses(/region\.x must be/, screen, button, { region: { x: -1 } });
    await refuses(/unknown option 'left' in region/, screen, button, { region: { left: 1 } });
    for (const scales of [[], [1, 0], 1.5, { min: 2, max: 1 }, { min: 1 }, null])
      await refuses(/scales/, screen, button, { scales });
    await refuses(/color/, screen, button, { color: false });
    await refuses(/one brightness/, screen, await cutOut('swatch'), { color: 'ignore', device: 'wasm' });
    await refuses(/opaque/, screen, full(0, { width: 4, height: 4, channels: 4, dtype: 'u8' }), { device: 'wasm' });
    await assert.rejects(
      findTemplate(full(0, { width: 9, height: 9, batch: 2 }), button),
      fovealError('SHAPE_MISMATCH', /batch/),
    );
  });
});

onEachDevice('findTemplate', (device) => {
  const { isSoftware } = device.backend;
  const find = (image, template, options) => findTemplate(image, template, { device, ...options });

  it('finds each occurrence once, and no look-alike', async () => {
    const kinds = ['blue Save', 'grey Save', 'plain Cancel', 'Item 1', 'swatch'];
    const results = await find(screen, await Promise.all(kinds.map((kind) => cutOut(kind))));
    for (const [at, kind] of kinds.entries()) assertFound(results[at], boxesOf(kind));
    assert.deepEqual(results[0][0], { x: 13, y: 11, width: 96, height: 32, score: 1, scale: 1 });
  });

  it('tells labels one character apart, and knows a label moved by part of a pixel', async () => {
    for (const row of sampled(device, [0, 1, 2, 3], 4)) {
      const template = labelAt(0, row);
      assertFound(await find(labels, template), boxesAt(row, SAME_LABEL), 1);
    }
  });

  it('lets no other scale excuse a wrong character', beyondSample(device), async () => {
    for (const scales of [[1, 1.02], { min: 0.9, max: 1.1 }]) {
      assertFound(await find(labels, labelAt(0, 0), { scales }), boxesAt(0, SAME_LABEL), 2);
    }
  });

  it('finds a button in any colours when asked, and still no other label', async () => {
    for (const row of sampled(device, [0, 1, 2, 3], 4)) {
      const matches = await find(labels, labelAt(0, row), { color: 'ignore' });
      assertFound(matches, boxesAt(row, [...SAME_LABEL, ...OTHER_COLORS]), 1);
    }
  });

  it('ignores colour at other scales, and through a mask', beyondSample(device), async () => {
    const saves = (percent) =>
      ['blue', 'red', 'teal', 'grey', 'disabled'].flatMap((color) => boxesOf(`${color} Save`, percent));
    for (const scales of [[1.5], { min: 1, max: 2 }]) {
      assertFound(await find(await loadScreen(150), button, { color: 'ignore', scales }), saves(150), 1);
    }
    const negative = subtract(255, toRgb(screen));
    assertFound(await find(negative, tick, { color: 'ignore' }), [...boxesOf('tick'), ...boxesOf('red tick')]);
  });

  it('gives the first of very many ties', async () => {
    const white = (width, height) => full(255, { width, height, channels: 3, dtype: 'u8' });
    const all = await find(white(200, 90), white(4, 4));
    assert.equal(all.length, 50 * 22);
    assert.deepEqual(await find(white(200, 90), white(4, 4), { limit: 3 }), all.slice(0, 3));
  });

  it('finds a transparent template on any ground', async () => {
    assertFound(await find(screen, tick), boxesOf('tick'));
  });

  const rescalings = [
    [100, 125],
    [100, 150],
    [100, 200],
    [200, 100],
    [125, 150],
  ];
  for (const [from, to] of sampled(device, rescalings, [[100, 150]])) {
    it(`finds what was cut at ${from}% on a screen at ${to}%`, async () => {
      const kinds = ['blue Save', 'plain Cancel', 'Item 1', 'swatch'];
      const templates = await Promise.all(kinds.map((kind) => cutOut(kind, from)));
      if (from === 100) [kinds[4], templates[4]] = ['tick', tick];
      const results = await find(await loadScreen(to), templates, { scales: [to / from] });
      for (const [at, kind] of kinds.entries()) assertFound(results[at], boxesOf(kind, to), 1);
    });
  }

  it('finds the display scale in a range', async () => {
    const region = isSoftware ? { x: 480, width: 300, height: 220 } : undefined;
    const matches = await find(await loadScreen(150), button, { scales: { min: 1, max: 2 }, region });
    assertFound(matches, boxesOf('blue Save', 150).slice(0, isSoftware ? 1 : 3), 0.5);
    const { score, ...box } = matches.find(({ x }) => x > 500);
    assert.deepEqual(box, { x: 600, y: 150, width: 144, height: 48, scale: 1.5 });
  });

  it('finds scales that no display has, and fills a flat occurrence', beyondSample(device), async () => {
    const large = await loadScreen(200);
    for (const percent of [85, 137]) {
      const matches = await find(resize(large, { scale: percent / 200 }), await cutOut('blue Save', 200), {
        scales: { min: 0.3, max: 1 },
      });
      assertFound(matches, boxesOf('blue Save', percent), 1.5);
    }
    assertFound(await find(large, await cutOut('swatch'), { scales: { min: 1, max: 3 } }), boxesOf('swatch', 200));
  });

  it('skips scales that do not fit', async () => {
    assertFound(await find(screen, button, { scales: [40, 1, 1e300] }), boxesOf('blue Save'));
    assert.deepEqual(await find(button, screen), []);
    assert.deepEqual(await find(screen, button, { scales: { min: 1e-9, max: 0.1 } }), []);
    assert.deepEqual(await find(screen, button, { scales: { min: 6, max: 1e9 } }), []);
    assertFound(await find(button, button), [{ x: 0, y: 0, width: 96, height: 32 }]);
  });

  it('ranks look-alikes below true occurrences at a lower score, and heeds limit and region', async () => {
    const matches = await find(screen, button, { minScore: 0.3 });
    assertFound(matches.slice(0, 3), boxesOf('blue Save'));
    assert.ok(matches.slice(3).some(({ x, y }) => x === 120 && y === 56) && matches[3].score < 0.75);
    assert.deepEqual(await find(screen, button, { minScore: 0.3, limit: 4 }), matches.slice(0, 4));
    assert.deepEqual(
      await find(screen, button, { minScore: 1, region: { x: 123.5, y: -7, width: 1e4, clip: true } }),
      await find(screen, button, { minScore: 1, region: { x: 123 } }),
    );
    assertFound(
      await find(screen, button, { minScore: 1, region: { x: 123, y: 50 } }),
      boxesOf('blue Save').slice(0, 1),
    );
  });

  it('neither compiles nor plans for another template of the same size, or another score', async () => {
    const findsCopy = async (seed, brightest, minScore) => {
      const template = imageOf(randomPixels({ width: 16, height: 12 }, seed, [0, brightest]));
      const image = pad(add(template, 2), { left: 9, top: 5, right: 20, bottom: 7 });
      const matches = await find(imageOf(await read(image, { device })), template, { minScore });
      assertFound(matches, [{ x: 9, y: 5 }]);
      assert.ok(matches[0].score < 1);
    };
    await findsCopy(1, 250, 0.8);
    const plans = [...cacheOf(device).plans];
    assert.equal((await countWork(device, () => findsCopy(2, 200, 0.9))).compiles, 0);
    assert.deepEqual([...cacheOf(device).plans], plans);
  });

  it('tolerates noise and JPEG', beyondSample(device), async () => {
    const noise = imageOf(randomPixels({ dtype: 'i8', width: 520, height: 300, channels: 3 }, 1, [-12, 12]));
    for (const image of [
      add(screen, noise, { dtype: 'u8' }),
      await load(await encode(screen, 'jpeg', { quality: 80, device })),
    ]) {
      assertFound(await find(image, button), boxesOf('blue Save'));
    }
  });

  it('separates occurrences that touch, and tiles flat ground without overlaps', async () => {
    const tile = randomPixels({ width: 11, height: 7, channels: 3 });
    const tiles = makePixels({ width: 55, height: 21, channels: 3 }, (x, y, channel) =>
      elementAt(tile, x % 11, y % 7, channel),
    );
    const grid = Array.from({ length: 15 }, (_, at) => ({ x: 11 * (at % 5), y: 7 * Math.floor(at / 5) }));
    assertFound(await find(imageOf(tiles), imageOf(tile)), grid);
    const flat = (width, height) => full(90, { width, height, channels: 3, dtype: 'u8' });
    assertFound(await find(pad(flat(14, 15), { left: 5, top: 3, right: 9, bottom: 9 }), flat(8, 8)), [{ x: 5, y: 3 }]);
  });

  it('takes grey, alpha and other dtypes', beyondSample(device), async () => {
    const label = await cutOut('Item 1');
    const pixels = await read(toRgba(screen), { device });
    const seeThrough = imageOf(
      makePixels(pixels, (x, y, channel) => (channel === 3 ? x % 2 : elementAt(pixels, x, y, channel))),
    );
    const pairs = [
      [toGray(screen), toGray(label)],
      [screen, toGray(label)],
      [toGray(screen), toRgba(label)],
      [seeThrough, label],
      [convert(screen, 'u16', { scale: 257 }), label],
      [convert(screen, 'u16', { scale: 4 }), convert(label, 'u16', { scale: 4 })],
      [convert(screen, 'f32', { scale: 1 / 255 }), label],
      [convert(screen, 'f64'), convert(label, 'f64')],
    ];
    assertFound(await find(toGray(screen), await cutOut('swatch'), { region: { height: 220 } }), boxesOf('swatch'));
    assert.deepEqual(await find(screen, []), []);
    for (const [image, template] of pairs) assertFound(await find(image, template), boxesOf('Item 1'));
  });

  it('leaves nothing on the device, also when it is aborted, and lets its inputs be disposed at once', async () => {
    const before = device.memory().used;
    const inputs = await keep([crop(screen, { width: 200, height: 60 }), button], { device });
    const pending = findTemplate(...inputs);
    inputs.dispose();
    assertFound(await pending, [{ x: 13, y: 11 }]);
    const controller = new AbortController();
    const aborted = find(screen, button, { scales: { min: 1, max: 2 }, signal: controller.signal });
    setTimeout(() => controller.abort(new Error('enough')));
    await assert.rejects(aborted, /enough/);
    await device.finish();
    assert.equal(device.memory().used, before);
  });
});
