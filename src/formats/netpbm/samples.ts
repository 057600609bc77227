// The samples of PBM, PGM, PPM and PFM files.

import { type ArrayOf, bytesOf, bytesOfArray, newArray } from '../../image/dtype.js';
import { elementCount, type Pixels, type Shape } from '../../image/image.js';
import { badFile, reverseEach } from '../bytes.js';
import { type NetpbmDType, type NetpbmHeader, startOfSamples } from './header.js';
import { Scanner } from './scanner.js';

/** Samples keep their stored values: they are not stretched to the maximum, nor multiplied by PFM's scale. */
export function decodeNetpbm(bytes: Uint8Array, header: NetpbmHeader): Pixels<NetpbmDType> {
  const { shape, encoding, maxValue, end } = header;
  const data = newArray(shape.dtype, elementCount(shape));
  if (encoding === 'text') {
    const scanner = new Scanner(bytes, end);
    for (let at = 0; at < data.length; at++) {
      data[at] = header.isBitmap ? greyOfInk(scanner.bit()) : scanner.integer('next sample', 0, maxValue);
    }
    return { data, ...shape };
  }
  const samples = bytes.subarray(startOfSamples(bytes, header));
  if (header.isBitmap) expandBits(samples, data, shape);
  else copySamples(samples, bytesOfArray(data), shape, encoding);
  requireAtMost(data, maxValue);
  return { data, ...shape };
}

function greyOfInk(bit: number): number {
  return bit ? 0 : 0xff;
}

function expandBits(bits: Uint8Array, data: ArrayOf<NetpbmDType>, { width, height }: Shape): void {
  const rowBytes = Math.ceil(width / 8);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) data[y * width + x] = greyOfInk(bits[y * rowBytes + (x >> 3)] & (0x80 >> (x & 7)));
  }
}

/** Binary PGM or PPM for integers, and little-endian PFM for floats. The pixels have 1 or 3 channels. */
export function encodeNetpbm(pixels: Pixels<NetpbmDType>): Uint8Array {
  const { dtype, width, height, channels, data } = pixels;
  const [grey, colour, range] = { u8: ['P5', 'P6', 255], u16: ['P5', 'P6', 65535], f32: ['Pf', 'PF', -1] }[dtype];
  const header = new TextEncoder().encode(`${channels === 1 ? grey : colour}\n${width} ${height}\n${range}\n`);
  const bytes = new Uint8Array(header.length + data.byteLength);
  bytes.set(header);
  copySamples(bytesOfArray(data), bytes.subarray(header.length), pixels, dtype === 'f32' ? 'little' : 'big');
  return bytes;
}

function requireAtMost(data: ArrayOf<NetpbmDType>, maxValue: number): void {
  if (maxValue >= 2 ** (8 * data.BYTES_PER_ELEMENT) - 1) return;
  for (let at = 0; at < data.length; at++) {
    if (data[at] > maxValue) throw badFile(`it holds the sample ${data[at]}, above its maximum value of ${maxValue}`);
  }
}

/** From a file to the host's little-endian memory, or back. PFM stores its bottom row first. */
function copySamples(source: Uint8Array, target: Uint8Array, shape: Shape, order: 'little' | 'big'): void {
  const sampleBytes = bytesOf(shape.dtype);
  const rowBytes = target.length / shape.height;
  if (shape.dtype === 'f32') {
    for (let y = 0; y < shape.height; y++) {
      target.set(source.subarray(y * rowBytes, (y + 1) * rowBytes), (shape.height - 1 - y) * rowBytes);
    }
  } else {
    target.set(source.subarray(0, target.length));
  }
  if (order === 'big' && sampleBytes > 1) reverseEach(target, sampleBytes);
}
