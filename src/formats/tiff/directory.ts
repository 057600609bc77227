// The fields that describe the first page of a TIFF or a BigTIFF.

import { damaged, viewOf } from '../bytes.js';

export const TAG = {
  subfileType: 254,
  width: 256,
  height: 257,
  bitsPerSample: 258,
  compression: 259,
  photometric: 262,
  fillOrder: 266,
  stripOffsets: 273,
  orientation: 274,
  samplesPerPixel: 277,
  rowsPerStrip: 278,
  stripByteCounts: 279,
  planarConfiguration: 284,
  predictor: 317,
  colorMap: 320,
  tileWidth: 322,
  tileHeight: 323,
  tileOffsets: 324,
  tileByteCounts: 325,
  subdirectories: 330,
  inkSet: 332,
  extraSamples: 338,
  sampleFormat: 339,
  lumaCoefficients: 529,
  subsampling: 530,
  referenceLevels: 532,
  depth: 32997,
  colorProfile: 34675,
} as const;

export type TagName = keyof typeof TAG;

/** The bytes of each type of integer or fraction, by its number. */
const TYPE_BYTES: Partial<Record<number, number>> = {
  1: 1,
  3: 2,
  4: 4,
  5: 8,
  6: 1,
  7: 1,
  8: 2,
  9: 4,
  13: 4,
  16: 8,
  17: 8,
  18: 8,
};

const RATIONAL = 5;
const FRACTIONS: readonly TagName[] = ['lumaCoefficients', 'referenceLevels'];

const BIG_TIFF = 43;

export class TiffDirectory {
  readonly file: Uint8Array;
  readonly isLittleEndian: boolean;
  readonly #view: DataView;
  /** Of counts and offsets. */
  readonly #wordBytes: number;
  /** Where each field lies, by its tag. */
  readonly #fields = new Map<number, number>();

  constructor(file: Uint8Array) {
    this.file = file;
    this.isLittleEndian = file[0] === 0x49;
    this.#view = viewOf(file);
    const isBig = this.#integer(2, 2) === BIG_TIFF;
    this.#wordBytes = isBig ? 8 : 4;
    const start = this.#integer(this.#wordBytes, this.#wordBytes);
    const countBytes = isBig ? 8 : 2;
    for (let index = this.#integer(start, countBytes) - 1; index >= 0; index--) {
      const field = start + countBytes + index * (4 + 2 * this.#wordBytes);
      this.#fields.set(this.#integer(field, 2), field);
    }
  }

  has(name: TagName): boolean {
    return this.#fields.has(TAG[name]);
  }

  /** Empty for a missing field. */
  list(name: TagName): number[] {
    const { start, count, size, isFraction } = this.#locate(name);
    const valueAt = (at: number): number =>
      isFraction ? this.#integer(at, 4) / this.#integer(at + 4, 4) : this.#integer(at, size);
    return Array.from({ length: count }, (_, at) => valueAt(start + at * size));
  }

  /** Without a fallback, the field is required and cannot be 0. */
  number(name: TagName, fallback?: number): number {
    const [value = fallback] = this.list(name);
    if (value === undefined || (value === 0 && fallback === undefined)) throw damaged(`it has no ${name}`);
    return value;
  }

  bytes(name: TagName): Uint8Array | undefined {
    const { start, count, size } = this.#locate(name);
    return count > 0 ? this.file.subarray(start, start + count * size) : undefined;
  }

  #locate(name: TagName): { start: number; count: number; size: number; isFraction?: boolean } {
    const field = this.#fields.get(TAG[name]);
    if (field === undefined) return { start: 0, count: 0, size: 1 };
    const type = this.#integer(field + 2, 2);
    const size = TYPE_BYTES[type];
    if (!size || (type === RATIONAL && !FRACTIONS.includes(name)))
      throw damaged(`its field ${name} is of the wrong type`);
    const count = this.#integer(field + 4, this.#wordBytes);
    const value = field + 4 + this.#wordBytes;
    const start = count * size <= this.#wordBytes ? value : this.#integer(value, this.#wordBytes);
    if (start + count * size > this.file.length) throw damaged(`its field ${name} lies past its end`);
    return { start, count, size, isFraction: type === RATIONAL };
  }

  #integer(at: number, size: number): number {
    if (at + size > this.file.length) throw damaged('its directory lies past its end');
    if (size === 1) return this.file[at];
    if (size === 2) return this.#view.getUint16(at, this.isLittleEndian);
    if (size === 4) return this.#view.getUint32(at, this.isLittleEndian);
    return Number(this.#view.getBigUint64(at, this.isLittleEndian));
  }
}
