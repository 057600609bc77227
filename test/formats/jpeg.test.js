// JPEGs that bend the standard, as cameras' do, and those that have lost pixels.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { load } from 'foveal/node';
import sharp from 'sharp';
import { decoded, file } from '../support/image-files.js';
import { assertPixels, fovealError, randomPixels } from '../support/pixels.js';

const [FRAME, TABLES, SCAN] = [0xc0, 0xc4, 0xda];

const { data } = randomPixels({ width: 48, height: 32, channels: 3 });
const jpeg = (progressive) =>
  sharp(data, { raw: { width: 48, height: 32, channels: 3 } })
    .jpeg({ progressive, optimiseCoding: false })
    .toBuffer();
const [baseline, progressive] = [await jpeg(false), await jpeg(true)];

const marker = (code) => Buffer.from([0xff, code]);
const spliced = (bytes, at, removed, added) => file(bytes.subarray(0, at), added, bytes.subarray(at + removed));
const scanData = baseline.indexOf(marker(SCAN)) + 14;

const IRREGULARITIES = {
  'a scan header that names no coefficients': (bytes) => spliced(bytes, bytes.indexOf(marker(SCAN)) + 11, 3, [0, 0, 0]),
  'padding between segments': (bytes) => spliced(bytes, bytes.indexOf(marker(TABLES)), 0, [0, 0]),
  'other bytes between segments': (bytes) => spliced(bytes, bytes.indexOf(marker(SCAN)), 0, [7, 0xff, 0, 9, 0xff]),
  'an unknown JFIF version': (bytes) =>
    spliced(bytes, 2, 0, file(marker(0xe0), [0, 16], 'JFIF\0', [2, 1, 0, 0, 1, 0, 1, 0, 0])),
  'padding before the end marker': (bytes) => spliced(bytes, bytes.length - 2, 0, Array(40).fill(0)),
  'no end marker': (bytes) => bytes.subarray(0, bytes.lastIndexOf(marker(0xd9))),
  'bytes after the end': (bytes) => file(bytes, Array(9).fill(0)),
};

describe('irregular JPEGs', () => {
  const assertSame = async (irregular, regular) => assertPixels(await decoded(irregular), await decoded(regular));

  for (const [name, change] of Object.entries(IRREGULARITIES)) {
    it(`reads one with ${name}`, () => assertSame(change(baseline), baseline));
  }

  it('reads one with all of these', async () => {
    await assertSame(
      Object.values(IRREGULARITIES).reduce((bytes, change) => change(bytes), baseline),
      baseline,
    );
  });

  it('reads a frame of Motion JPEG, which leaves out the standard tables', async () => {
    const first = baseline.indexOf(marker(TABLES));
    await assertSame(spliced(baseline, first, baseline.indexOf(marker(SCAN)) - first, []), baseline);
  });

  it('reads a progressive one with padding after a scan', async () => {
    await assertSame(spliced(progressive, progressive.lastIndexOf(marker(TABLES)), 0, Array(20).fill(0)), progressive);
  });

  it('still refuses any that has lost pixels', async () => {
    const lastScan = progressive.lastIndexOf(marker(TABLES));
    const losses = [
      progressive.subarray(0, lastScan),
      progressive.subarray(0, -40),
      spliced(baseline, scanData + 50, 400, []),
    ];
    for (const bytes of [
      baseline,
      ...Object.values(IRREGULARITIES)
        .slice(0, 4)
        .map((change) => change(baseline)),
    ]) {
      const cut = bytes.subarray(0, -100);
      losses.push(bytes.subarray(0, -4), cut, file(cut, marker(0xd9)), file(cut, Array(4000).fill(0)));
    }
    for (const [at, bytes] of losses.entries()) {
      await assert.rejects(load(bytes), fovealError('BAD_FILE', /truncated or damaged/), `case ${at}`);
    }
  });

  it('names the kinds that it cannot decode', async () => {
    const frame = baseline.indexOf(marker(FRAME));
    const cases = [
      [1, [0xc3], /lossless/],
      [1, [0xc9], /arithmetic/],
      [4, [12], /12-bit/],
      [5, [0, 0], /height after/],
    ];
    for (const [at, bytes, message] of cases) {
      await assert.rejects(load(spliced(baseline, frame + at, bytes.length, bytes)), fovealError('BAD_FILE', message));
    }
  });
});
