// PGM, PPM and PFM: a text header, then the samples. Errors give only the cause; callers add the file's name.

import { describeValue } from '../image/checks.js';
import { type ArrayOf, bytesOf, bytesOfArray, newArray } from '../image/dtype.js';
import { FovealError } from '../image/errors.js';
import { byteCount, elementCount, type Pixels, type Shape } from '../image/image.js';

export type NetpbmDType = 'u8' | 'u16' | 'f32';

export interface NetpbmHeader {
  readonly shape: Shape<NetpbmDType>;
  /** How samples are written: as decimal text, or in binary with the low or the high byte first. */
  readonly encoding: 'text' | 'little' | 'big';
  readonly maxValue: number;
  /** Where the samples start. */
  readonly offset: number;
}

const [TAB, LINE_FEED, RETURN, SPACE, HASH, ZERO] = [9, 10, 13, 32, 35, 48];
const LONGEST_WORD = 64;

const damaged = (cause: string): FovealError => new FovealError('BAD_FILE', cause);
const isSpace = (byte: number): boolean => byte === SPACE || (byte >= TAB && byte <= RETURN);

/** Reads words that white space and `#` comments separate. */
class Scanner {
  readonly #bytes: Uint8Array;
  position: number;

  constructor(bytes: Uint8Array, position: number) {
    this.#bytes = bytes;
    this.position = position;
  }

  word(name: string): string {
    const start = this.#passWord(name);
    return String.fromCharCode(...this.#bytes.subarray(start, this.position));
  }

  integer(name: string, min: number, max: number): number {
    const start = this.#passWord(name);
    let value = 0;
    for (let at = start; at < this.position; at++) {
      const digit = this.#bytes[at] - ZERO;
      value = digit >= 0 && digit <= 9 ? value * 10 + digit : NaN;
    }
    if (value >= min && value <= max) return value;
    this.position = start;
    throw damaged(`its ${name} must be a whole number from ${min} to ${max}, but is ${describeValue(this.word(name))}`);
  }

  /** Exactly one white-space byte ends the header: the first sample may look like another. */
  endHeader(): number {
    if (this.#bytes[this.position] === HASH) this.#passComment();
    if (this.position >= this.#bytes.length) throw damaged('it is truncated after its header');
    return this.position + 1;
  }

  /** Moves past the next word, and returns where it starts. */
  #passWord(name: string): number {
    const bytes = this.#bytes;
    while (this.#atSeparator()) {
      if (bytes[this.position] === HASH) this.#passComment();
      else this.position++;
    }
    const start = this.position;
    if (start >= bytes.length) throw damaged(`it is truncated before its ${name}`);
    while (this.position < bytes.length && !this.#atSeparator()) {
      if (++this.position - start > LONGEST_WORD) throw damaged(`its ${name} is not a number`);
    }
    return start;
  }

  #atSeparator(): boolean {
    const byte = this.#bytes[this.position];
    return byte === HASH || isSpace(byte);
  }

  #passComment(): void {
    const bytes = this.#bytes;
    while (this.position < bytes.length && bytes[this.position] !== LINE_FEED && bytes[this.position] !== RETURN) {
      this.position++;
    }
  }
}

/** `head` is the file, or enough of its start to hold the header. */
export function parseNetpbmHeader(head: Uint8Array): NetpbmHeader {
  const scanner = new Scanner(head, 0);
  const magic = scanner.word('signature');
  if (!/^P[2356fF]$/.test(magic)) throw damaged(`its signature, ${describeValue(magic)}, is not PGM's, PPM's or PFM's`);
  const size = {
    width: scanner.integer('width', 1, Number.MAX_SAFE_INTEGER),
    height: scanner.integer('height', 1, Number.MAX_SAFE_INTEGER),
    channels: /[36F]/.test(magic) ? 3 : 1,
    batch: 1,
  };
  if (/[fF]/.test(magic)) {
    const word = scanner.word('scale');
    const scale = Number(word);
    if (!scale) throw damaged(`its scale must be a number other than 0, but is ${describeValue(word)}`);
    // Only the sign counts: Middlebury's values are in pixels whatever the magnitude says.
    const encoding = scale < 0 ? 'little' : 'big';
    return { shape: { dtype: 'f32', ...size }, encoding, maxValue: Infinity, offset: scanner.endHeader() };
  }
  const maxValue = scanner.integer('maximum value', 1, 0xffff);
  const shape = { dtype: maxValue > 0xff ? 'u16' : 'u8', ...size } as const;
  return { shape, encoding: /[23]/.test(magic) ? 'text' : 'big', maxValue, offset: scanner.endHeader() };
}

/** Refuses a file too short for its samples. Returns how many of its bytes decoding needs. */
export function netpbmLength({ shape, encoding, offset }: NetpbmHeader, fileBytes: number): number {
  const least = offset + (encoding === 'text' ? 2 * elementCount(shape) - 1 : byteCount(shape));
  if (fileBytes < least) {
    throw damaged(
      `it is truncated: ${shape.width}×${shape.height} pixels need ${least} bytes, and it has ${fileBytes}`,
    );
  }
  return encoding === 'text' ? fileBytes : least;
}

/** Samples keep their stored values: they are not stretched to the maximum, nor multiplied by PFM's scale. */
export function decodeNetpbm(bytes: Uint8Array, header: NetpbmHeader): Pixels<NetpbmDType> {
  const { shape, encoding, maxValue, offset } = header;
  netpbmLength(header, bytes.length);
  const data = newArray(shape.dtype, elementCount(shape));
  if (encoding === 'text') {
    const scanner = new Scanner(bytes, offset);
    for (let at = 0; at < data.length; at++) data[at] = scanner.integer('next sample', 0, maxValue);
  } else {
    copySamples(bytes.subarray(offset), bytesOfArray(data), shape, encoding);
    requireAtMost(data, maxValue);
  }
  return { data, ...shape };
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
    if (data[at] > maxValue) throw damaged(`it holds the sample ${data[at]}, above its maximum value of ${maxValue}`);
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

function reverseEach(bytes: Uint8Array, groupLength: number): void {
  for (let start = 0; start < bytes.length; start += groupLength) {
    for (let low = start, high = start + groupLength - 1; low < high; low++, high--) {
      const byte = bytes[low];
      bytes[low] = bytes[high];
      bytes[high] = byte;
    }
  }
}
