// The many headers of BMP, as one description.

import { badFile, damaged, unsupported, viewOf } from './bytes.js';

export interface BmpHeader {
  readonly width: number;
  /** Negative where the top row comes first. */
  readonly signedHeight: number;
  readonly bits: number;
  readonly isRunLength: boolean;
  /** The bits of red, green, blue and alpha in a pixel that has no palette. */
  readonly masks: readonly number[];
  /** Blue, green and red, for each entry. */
  readonly palette: readonly Uint8Array[];
  readonly data: Uint8Array;
  readonly profile?: Uint8Array;
}

const [FILE_HEADER, CORE_HEADER, INFO_HEADER, V3_HEADER, V5_HEADER] = [14, 12, 40, 56, 124];
const WINDOWS_HEADERS = [INFO_HEADER, 52, V3_HEADER, 108, V5_HEADER];
const [PLAIN, RLE8, RLE4, BIT_FIELDS, ALPHA_BIT_FIELDS] = [0, 1, 2, 3, 6];
const EMBEDDED_PROFILE = 0x4d424544;

const WINDOWS_CODECS: Partial<Record<number, string>> = { 4: 'JPEG', 5: 'PNG' };
const OS2_CODECS: Partial<Record<number, string>> = { 3: 'Huffman codes', 4: '24-bit runs' };

/** `file` may be only the start, and `data` is then short. */
export function parseBmpHeader(file: Uint8Array): BmpHeader {
  const view = viewOf(file);
  const size = view.getUint32(FILE_HEADER, true);
  const headerEnd = FILE_HEADER + size;
  const start = view.getUint32(10, true);
  if (size < CORE_HEADER || start < headerEnd || start > file.length) throw damaged('its pixels have no valid place');
  // OS/2's header may stop after any field.
  const word = (at: number, end = headerEnd): number => (at + 4 <= end ? view.getUint32(at, true) : 0);
  const isCore = size === CORE_HEADER;
  const [width, signedHeight] = isCore ? [word(18) & 0xffff, word(18) >>> 16] : [word(18) | 0, word(22) | 0];
  if (width < 1 || signedHeight === 0) throw damaged(`its size is ${width}×${signedHeight}`);
  const bits = word(isCore ? 22 : 26) >>> 16;
  const compression = word(30);
  const isRunLength = (compression === RLE8 && bits === 8) || (compression === RLE4 && bits === 4);
  const isWindows = WINDOWS_HEADERS.includes(size);
  const hasFields = isWindows && [BIT_FIELDS, ALPHA_BIT_FIELDS].includes(compression) && [16, 32].includes(bits);
  if (compression !== PLAIN && !isRunLength && !hasFields) {
    const codec = (isWindows ? WINDOWS_CODECS : OS2_CODECS)[compression] ?? `method ${compression}`;
    throw unsupported(`a BMP compressed with ${codec}`);
  }
  if (![1, 4, 8, 16, 24, 32].includes(bits)) throw unsupported(`a BMP of ${bits} bits to a pixel`);
  const usual = bits === 16 ? [0x7c00, 0x3e0, 0x1f] : [0xff0000, 0xff00, 0xff];
  const colors = hasFields ? [54, 58, 62].map((at) => word(at, start)) : usual;
  const hasAlphaMask = isWindows && (size >= V3_HEADER || compression === ALPHA_BIT_FIELDS) && [16, 32].includes(bits);
  const masks = [...colors, hasAlphaMask ? word(66, start) : 0];
  if (masks.some((mask) => levelsOf(mask) > 0xff)) throw unsupported('a BMP of more than 8 bits to a channel');
  const entryBytes = isCore ? 3 : 4;
  const entries =
    bits > 8 ? 0 : Math.min(word(46) || Infinity, 2 ** bits, Math.floor((start - headerEnd) / entryBytes));
  if (bits <= 8 && entries === 0) throw damaged('its palette is missing');
  const palette = Array.from({ length: entries }, (_, at) => file.subarray(headerEnd + at * entryBytes).subarray(0, 3));
  const hasProfile = size === V5_HEADER && word(70) === EMBEDDED_PROFILE;
  const profile = hasProfile ? file.subarray(FILE_HEADER + word(126)).subarray(0, word(130)) : undefined;
  return { width, signedHeight, bits, isRunLength, masks, palette, data: file.subarray(start), profile };
}

/** The largest value of a channel, or 0 if it has no bits. */
export function levelsOf(mask: number): number {
  return mask && mask / ((mask & -mask) >>> 0);
}

/** Refuses pixels that stop early. The last row's padding may be missing. */
export function requireWholeBmp({ width, signedHeight, bits, isRunLength, data }: BmpHeader): void {
  const height = Math.abs(signedHeight);
  const needed = 4 * Math.ceil((width * bits) / 32) * (height - 1) + Math.ceil((width * bits) / 8);
  if (isRunLength ? runsAreWhole(data, bits, height) : data.length >= needed) return;
  throw badFile(`it is truncated: its bytes end before its ${width}×${height} pixels do`);
}

/** Whether the runs reach the last row's end, or the code that ends the picture. */
function runsAreWhole(runs: Uint8Array, bits: number, height: number): boolean {
  const [END_OF_ROW, END_OF_PICTURE, MOVE] = [0, 1, 2];
  let rows = 0;
  for (let at = 0; at + 1 < runs.length && rows < height; at += 2) {
    if (runs[at] !== 0) continue;
    const code = runs[at + 1];
    if (code === END_OF_PICTURE) return true;
    if (code === END_OF_ROW) rows++;
    else if (code === MOVE) rows += runs[at + 3];
    if (code >= MOVE) at += code === MOVE ? 2 : 2 * Math.ceil((code * bits) / 16);
  }
  return rows >= height;
}

/** The parts of the same picture under the one header that spells everything out. */
export function regularBmp({ width, signedHeight, bits, isRunLength, masks, palette, data }: BmpHeader): Uint8Array[] {
  const head = new Uint8Array(FILE_HEADER + V3_HEADER + 4 * palette.length);
  const compression = isRunLength ? (bits === 8 ? RLE8 : RLE4) : PLAIN;
  const fields = [V3_HEADER, width, signedHeight, 1 | (bits << 16), compression, 0, 0, 0, palette.length, 0, ...masks];
  head.set([0x42, 0x4d]);
  for (const [at, value] of [head.length, ...fields].entries()) viewOf(head).setUint32(10 + 4 * at, value, true);
  for (const [at, color] of palette.entries()) head.set(color, FILE_HEADER + V3_HEADER + 4 * at);
  return [head, data];
}
