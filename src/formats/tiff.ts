// An uncompressed TIFF, for the signed, wide and float dtypes: sharp writes only u8 and u16 unchanged.

import { bytesOf, bytesOfArray, isFloat } from '../image/dtype.js';
import type { Pixels } from '../image/image.js';

const [SHORT, LONG] = [3, 4];
const [HEADER_BYTES, FIELD_BYTES] = [8, 12];
/** The samples follow the directory and the values too long for their fields, with room to spare. */
const SAMPLES_OFFSET = 256;

type Field = readonly [tag: number, type: number, values: readonly number[]];

/** The pixels are grey or RGB, with or without alpha. */
export function encodeTiff(pixels: Pixels): Uint8Array {
  const fields = fieldsOf(pixels);
  const bytes = new Uint8Array(SAMPLES_OFFSET + pixels.data.byteLength);
  const view = new DataView(bytes.buffer);
  bytes.set([0x49, 0x49, 42, 0, HEADER_BYTES, 0, 0, 0, fields.length, 0]);
  const fieldAt = (index: number): number => HEADER_BYTES + 2 + index * FIELD_BYTES;
  // Four zero bytes after the fields say that no other directory follows.
  let overflow = fieldAt(fields.length) + 4;
  for (const [index, [tag, type, values]] of fields.entries()) {
    const start = fieldAt(index);
    view.setUint16(start, tag, true);
    view.setUint16(start + 2, type, true);
    view.setUint32(start + 4, values.length, true);
    const encoded = bytesOfArray(type === SHORT ? Uint16Array.from(values) : Uint32Array.from(values));
    if (encoded.length <= 4) {
      bytes.set(encoded, start + 8);
    } else {
      view.setUint32(start + 8, overflow, true);
      bytes.set(encoded, overflow);
      overflow += encoded.length;
    }
  }
  bytes.set(bytesOfArray(pixels.data), SAMPLES_OFFSET);
  return bytes;
}

/** In ascending order of tags, as TIFF requires. */
function fieldsOf({ dtype, width, height, channels, data }: Pixels): Field[] {
  const perChannel = (value: number): number[] => Array(channels).fill(value);
  const sampleFormat = isFloat(dtype) ? 3 : dtype.startsWith('i') ? 2 : 1;
  const unassociatedAlpha: Field = [338, SHORT, [2]];
  return [
    [256, LONG, [width]],
    [257, LONG, [height]],
    [258, SHORT, perChannel(8 * bytesOf(dtype))],
    [259, SHORT, [1]], // no compression
    [262, SHORT, [channels < 3 ? 1 : 2]], // black is zero, or RGB
    [273, LONG, [SAMPLES_OFFSET]],
    [277, SHORT, [channels]],
    [278, LONG, [height]], // rows in the one strip
    [279, LONG, [data.byteLength]],
    ...(channels % 2 === 0 ? [unassociatedAlpha] : []),
    [339, SHORT, perChannel(sampleFormat)],
  ];
}
