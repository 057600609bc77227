// Little-endian TIFFs around bytes that are ready. sharp writes only u8 and u16 unchanged.

import { bytesOf, bytesOfArray, isFloat } from '../../image/dtype.js';
import type { Shape } from '../../image/image.js';
import { viewOf } from '../bytes.js';
import { TAG, type TagName } from './directory.js';

type Values = Uint8Array | Uint16Array | Uint32Array;

export type Fields = Partial<Record<TagName, Values>>;

/** UNDEFINED, SHORT and LONG, by their sizes. */
const TYPES: Record<number, number> = { 1: 7, 2: 3, 4: 4 };
const FIELD_BYTES = 12;

/** Where the data lies in the file: after the header, and before the directory. */
export const DATA_OFFSET = 8;

const evened = (length: number): number => length + (length % 2);

export function assembleTiff(fields: Fields, data: Uint8Array): Uint8Array {
  const entries = (Object.entries(fields) as [TagName, Values][])
    .filter(([, values]) => values.length > 0)
    .sort(([a], [b]) => TAG[a] - TAG[b]);
  const directory = DATA_OFFSET + evened(data.length);
  const fieldAt = (index: number): number => directory + 2 + index * FIELD_BYTES;
  // Four zero bytes after the fields say that no other directory follows.
  let overflow = fieldAt(entries.length) + 4;
  const spilled = entries.map(([, { byteLength }]) => (byteLength > 4 ? evened(byteLength) : 0));
  const bytes = new Uint8Array(spilled.reduce((sum, length) => sum + length, overflow));
  const view = viewOf(bytes);
  bytes.set([0x49, 0x49, 42, 0]);
  view.setUint32(4, directory, true);
  bytes.set(data, DATA_OFFSET);
  view.setUint16(directory, entries.length, true);
  for (const [index, [name, values]] of entries.entries()) {
    const start = fieldAt(index);
    view.setUint16(start, TAG[name], true);
    view.setUint16(start + 2, TYPES[values.BYTES_PER_ELEMENT], true);
    view.setUint32(start + 4, values.length, true);
    if (spilled[index]) view.setUint32(start + 8, overflow, true);
    bytes.set(bytesOfArray(values), spilled[index] ? overflow : start + 8);
    overflow += spilled[index];
  }
  return bytes;
}

/** One uncompressed strip of grey or RGB, with or without alpha, unless `overrides` say otherwise. */
export function encodeTiff(
  { dtype, width, height, channels }: Shape,
  data: Uint8Array,
  overrides?: Fields,
): Uint8Array {
  const perChannel = (value: number): Uint16Array => new Uint16Array(channels).fill(value);
  const unassociatedAlpha = { extraSamples: Uint16Array.of(2) };
  const fields = {
    width: Uint32Array.of(width),
    height: Uint32Array.of(height),
    bitsPerSample: perChannel(8 * bytesOf(dtype)),
    compression: Uint16Array.of(1),
    photometric: Uint16Array.of(channels < 3 ? 1 : 2),
    stripOffsets: Uint32Array.of(DATA_OFFSET),
    samplesPerPixel: Uint16Array.of(channels),
    rowsPerStrip: Uint32Array.of(height),
    stripByteCounts: Uint32Array.of(data.length),
    ...(channels % 2 === 0 && unassociatedAlpha),
    sampleFormat: perChannel(isFloat(dtype) ? 3 : dtype.startsWith('i') ? 2 : 1),
  };
  return assembleTiff({ ...fields, ...overrides }, data);
}
