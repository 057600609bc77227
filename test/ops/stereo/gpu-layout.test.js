// How a GPU cuts the matcher's work, for any size on any GPU.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { volumesOf } from '../../../dist/modules/ops/stereo/sgm/gpu/gaits.js';
import { gpuLayout } from '../../../dist/modules/ops/stereo/sgm/gpu/layout.js';
import { randomSource } from '../../support/pixels.js';

const random = randomSource(11);
const upTo = (most) => Math.ceil(most ** random());
const oneOf = (...choices) => choices[Math.floor(random() * choices.length)];

const CASES = Array.from({ length: 3000 }, () => {
  const width = upTo(4000);
  const image = { width, rowPixels: 16 * Math.ceil(width / 16), height: upTo(3000), batch: upTo(4) };
  const settings = { disparities: upTo(1024), paths: oneOf(4, 8) };
  const memory = { maxBufferBytes: 2 ** 23 * upTo(512), scratchBytes: 2 ** 25 * upTo(1024) };
  const traits = { ...memory, threads: upTo(2 ** 19), teamSize: oneOf(1, 4, 8, 32), packsHalves: oneOf(false, true) };
  const label = JSON.stringify([image, settings, traits]);
  return { image, settings, traits, label, ...gpuLayout(image, settings, traits) };
});

it('gives every disparity a lane, in teams that can exchange', () => {
  for (const { settings, depth, gaits, label } of CASES) {
    assert.ok(depth >= settings.disparities, label);
    for (const { size, perMember } of gaits.map(({ shape }) => shape)) {
      assert.ok(size * perMember >= depth && perMember % 4 === 0 && [1, 2, 4, 8, 16, 32].includes(size), label);
    }
  }
});

it('takes at most 9 bytes for each pixel and disparity, counted in sixteens, and no more than the device has', () => {
  for (const { settings, traits, depth, rowBytes, gaits, bands, label } of CASES) {
    const volumes = gaits.map(volumesOf);
    const [count, volumeBytes] = [volumes.reduce((sum, more) => sum + more, 1), bands[0].rows * rowBytes];
    assert.ok(count * depth <= 9 * 16 * Math.ceil(settings.disparities / 16), label);
    assert.ok(count * volumeBytes <= traits.scratchBytes, label);
    assert.ok(Math.max(...volumes) * volumeBytes <= traits.maxBufferBytes, label);
  }
});

it('ends a band only where every path is paired and between two segments', () => {
  const banded = CASES.filter(({ bands }) => bands.length > 1);
  assert.ok(banded.length > 50);
  for (const { gaits, bands, label } of banded) {
    for (const { isPaired, steps } of gaits) assert.ok(isPaired && bands[0].rows % steps === 0, label);
  }
});
