// Image files made by hand, and what they decode to.

import assert from 'node:assert/strict';
import { crc32, deflateSync } from 'node:zlib';
import { read } from 'foveal';
import { load } from 'foveal/node';

export const on = { device: 'wasm' };
export const decoded = async (bytes, options) => read(await load(bytes, options), on);
export const file = (...parts) =>
  Buffer.concat(parts.map((part) => Buffer.from(part.BYTES_PER_ELEMENT > 1 ? part.buffer : part)));

export async function assertDecodes(bytes, shape, values, options) {
  const { data, dtype, width, height, channels } = await decoded(bytes, options);
  assert.equal(`${width}×${height}×${channels} ${dtype}`, shape);
  assert.deepEqual([...data], values);
}

/** A PNG made by hand. Each row starts with its filter byte. */
export function png({ width, height = 1, depth = 8, colourType }, rows, chunks = {}) {
  const word = (value) => [value >>> 24, value >>> 16, value >>> 8, value];
  const chunk = ([name, bytes]) => {
    const body = Buffer.concat([Buffer.from(name), Buffer.from(bytes)]);
    return [...word(bytes.length), ...body, ...word(crc32(body))];
  };
  const IHDR = [...word(width), ...word(height), depth, colourType, 0, 0, 0];
  const all = { IHDR, ...chunks, IDAT: deflateSync(Buffer.from(rows)), IEND: [] };
  return Buffer.from([0x89, 0x50, 0x4e, 0x47, 13, 10, 26, 10, ...Object.entries(all).flatMap(chunk)]);
}
