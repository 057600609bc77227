// From the decompressed bytes of a TIFF's plane to its numbers.

import { type ArrayOf, arrayOverBytes, bytesOf, newArray } from '../../image/dtype.js';
import { badFile, reverseEach, unsupported, viewOf } from '../bytes.js';
import type { Blocks } from './blocks.js';
import type { TiffDirectory } from './directory.js';
import type { TiffPage } from './page.js';

const [NO_PREDICTOR, HORIZONTAL, FLOATING_POINT] = [1, 2, 3];

/** None, and PackBits, ignore the predictor's field. */
const UNPREDICTED_CODECS = [1, 32773];

const WORDS = { 8: Uint8Array, 16: Uint16Array, 32: Uint32Array, 64: BigUint64Array };

/** Gives the blocks' samples, row after row. It overwrites `bytes` and may share them; they start at a multiple of 8. */
export function unpackPlane(bytes: Uint8Array, directory: TiffDirectory, page: TiffPage, blocks: Blocks): ArrayOf {
  const { bits, kind, shape } = page;
  const isPredicted = !UNPREDICTED_CODECS.includes(directory.number('compression', 1));
  const predictor = isPredicted ? directory.number('predictor', NO_PREDICTOR) : NO_PREDICTOR;
  if (predictor === FLOATING_POINT && kind === 'float') {
    accumulate(bytes, blocks.rowBytes, blocks.samples);
    gatherBytes(bytes, blocks.rowBytes, bits / 8);
  } else {
    if (!directory.isLittleEndian && bits > 8 && bits % 8 === 0) reverseEach(bytes, bits / 8);
    if (predictor === HORIZONTAL && bits in WORDS) {
      const words = new WORDS[bits as 8](bytes.buffer as ArrayBuffer, bytes.byteOffset, bytes.length / (bits / 8));
      accumulate(words, blocks.width * blocks.samples, blocks.samples);
    } else if (predictor !== NO_PREDICTOR) {
      throw unsupported(`a TIFF of ${bits}-bit ${kind} samples with predictor ${predictor}`);
    }
  }
  const isLong = bits === 64 && kind !== 'float';
  if (!isLong && bits === 8 * bytesOf(shape.dtype)) return arrayOverBytes(shape.dtype, bytes);
  const values = newArray(shape.dtype, blocks.rows * blocks.width * blocks.samples);
  if (isLong) widenLongs(bytes, values, kind === 'signed');
  else widen(bytes, values, page, blocks);
  return values;
}

/** Undoes the differences between each element and the one `stride` before it in its row. */
function accumulate(words: Uint8Array, rowLength: number, stride: number): void {
  for (let row = 0; row < words.length; row += rowLength) {
    for (let at = row + stride; at < row + rowLength; at++) words[at] += words[at - stride];
  }
}

/** The floating-point predictor stores the highest byte of every sample in a row, then the next byte of each. */
function gatherBytes(bytes: Uint8Array, rowBytes: number, sampleBytes: number): void {
  const count = rowBytes / sampleBytes;
  const row = new Uint8Array(rowBytes);
  for (let start = 0; start < bytes.length; start += rowBytes) {
    row.set(bytes.subarray(start, start + rowBytes));
    for (let rank = 0; rank < sampleBytes; rank++) {
      const first = start + sampleBytes - 1 - rank;
      for (let at = 0; at < count; at++) bytes[first + at * sampleBytes] = row[rank * count + at];
    }
  }
}

function widenLongs(bytes: Uint8Array, values: ArrayOf, isSigned: boolean): void {
  const view = viewOf(bytes);
  for (let at = 0; at < values.length; at++) {
    const long = isSigned ? view.getBigInt64(8 * at, true) : view.getBigUint64(8 * at, true);
    values[at] = Number(long);
    if (BigInt(values[at]) !== long) throw badFile(`it holds the 64-bit integer ${long}, which no dtype holds exactly`);
  }
}

/** For samples narrower than their dtype. Each row starts on a byte. */
function widen(bytes: Uint8Array, values: ArrayOf, { bits, kind }: TiffPage, { rows, rowBytes }: Blocks): void {
  const rowLength = values.length / rows;
  const spare = 32 - bits;
  const wordAt = bits % 8 === 0 ? wholeBytesAt : bitsAt;
  const float = kind === 'float' ? smallFloats(bits) : undefined;
  for (let row = 0; row < rows; row++) {
    for (let at = 0; at < rowLength; at++) {
      const offset = at * bits;
      const word = wordAt(bytes, row * rowBytes + Math.floor(offset / 8), bits, offset & 7);
      values[row * rowLength + at] = float ? float(word) : kind === 'signed' ? (word << spare) >> spare : word;
    }
  }
}

function wholeBytesAt(bytes: Uint8Array, at: number, bits: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bits === 24 ? bytes[at + 2] << 16 : 0);
}

/** Packed samples have their highest bit first, whatever the file's byte order. */
function bitsAt(bytes: Uint8Array, at: number, bits: number, skipped: number): number {
  const first = (bytes[at] << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8) | bytes[at + 3];
  return ((first << skipped) | (bytes[at + 4] >> (8 - skipped))) >>> (32 - bits);
}

/** Reads IEEE's half floats, or Adobe's of 24 bits, which have 7 in the exponent. */
function smallFloats(bits: number): (word: number) => number {
  const fractionBits = bits === 16 ? 10 : 16;
  const one = 1 << fractionBits;
  const highest = (1 << (bits - 1 - fractionBits)) - 1;
  const units = Array.from({ length: highest }, (_, exponent) => 2 ** (Math.max(exponent, 1) - (highest >> 1)) / one);
  return (word) => {
    const exponent = (word >> fractionBits) & highest;
    const fraction = word & (one - 1);
    const size =
      exponent < highest ? (exponent ? one + fraction : fraction) * units[exponent] : fraction ? NaN : Infinity;
    return word >> (bits - 1) ? -size : size;
  };
}

/** Copies a plane's samples from its blocks to their places in the image. */
export function placePlane(values: ArrayOf, plane: number, image: ArrayOf, { shape }: TiffPage, blocks: Blocks): void {
  const step = shape.channels / blocks.samples;
  for (let row = 0; row < blocks.rows; row++) {
    const block = Math.floor(row / blocks.height);
    const x = (block % blocks.across) * blocks.width;
    const y = Math.floor(block / blocks.across) * blocks.height + (row % blocks.height);
    if (y >= shape.height) continue;
    const from = row * blocks.width * blocks.samples;
    const to = (y * shape.width + x) * shape.channels + plane;
    const length = Math.min(blocks.width, shape.width - x) * blocks.samples;
    if (step === 1) image.set(values.subarray(from, from + length), to);
    else for (let at = 0; at < length; at++) image[to + at * step] = values[from + at];
  }
}
