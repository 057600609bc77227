// The text header of a PBM, PGM, PPM or PFM file, and where it ends.

import { describeValue } from '../../image/checks.js';
import { byteCount, elementCount, type Shape } from '../../image/image.js';
import { badFile } from '../bytes.js';
import { Scanner } from './scanner.js';

export type NetpbmDType = 'u8' | 'u16' | 'f32';

export interface NetpbmHeader {
  readonly shape: Shape<NetpbmDType>;
  /** How samples are written: as decimal text, or in binary with the low or the high byte first. */
  readonly encoding: 'text' | 'little' | 'big';
  /** PBM, whose samples are bits. */
  readonly isBitmap: boolean;
  readonly maxValue: number;
  /** Just past the last word. */
  readonly end: number;
}

/** Room for white space and comments between the header's last word and the samples. */
const LONGEST_GAP = 4096;

/** The rest of a line, and the blank lines and comments after it. */
const REST_OF_LINE = /^[ \t]*(#[^\r\n]*)?(\r*\n|\r)/;
const GAP = /^([ \t-\r]|#[^\r\n]*[\r\n])+$/;

/** What may follow the samples: a line's end, or another image. */
const ENDING = /^(\r?\n)?($|P[1-7fF]\s)/;

const textOf = (bytes: Uint8Array, start: number, length: number): string =>
  String.fromCharCode(...bytes.subarray(start, start + length));

/** `head` is the file, or enough of its start to hold the header. */
export function parseNetpbmHeader(head: Uint8Array): NetpbmHeader {
  // A byte order mark may come first.
  const scanner = new Scanner(head, textOf(head, 0, 4).indexOf('P'));
  const magic = scanner.word('signature');
  if (magic.length > 2) throw badFile(`its signature, ${describeValue(magic)}, is not PBM's, PGM's, PPM's or PFM's`);
  const size = {
    width: scanner.integer('width', 1, Number.MAX_SAFE_INTEGER),
    height: scanner.integer('height', 1, Number.MAX_SAFE_INTEGER),
    channels: /[36F]/.test(magic) ? 3 : 1,
    batch: 1,
  };
  const isBitmap = /[14]/.test(magic);
  if (/[fF]/.test(magic)) {
    const word = scanner.word('scale');
    // C's printf writes a decimal comma in many locales.
    const scale = Number(word.replace(',', '.'));
    if (!scale) throw badFile(`its scale must be a number other than 0, but is ${describeValue(word)}`);
    // Only the sign counts: Middlebury's values are in pixels whatever the magnitude says.
    const encoding = scale < 0 ? 'little' : 'big';
    return { shape: { dtype: 'f32', ...size }, encoding, isBitmap, maxValue: Infinity, end: scanner.position };
  }
  const maxValue = isBitmap ? 0xff : scanner.integer('maximum value', 1, 0xffff);
  const shape = { dtype: maxValue > 0xff ? 'u16' : 'u8', ...size } as const;
  return { shape, encoding: /[123]/.test(magic) ? 'text' : 'big', isBitmap, maxValue, end: scanner.position };
}

/** For text, the fewest. */
function bytesOfSamples({ shape, encoding, isBitmap }: NetpbmHeader): number {
  if (encoding === 'text') return isBitmap ? elementCount(shape) : 2 * elementCount(shape) - 1;
  return isBitmap ? Math.ceil(shape.width / 8) * shape.height : byteCount(shape);
}

function requireSamples(header: NetpbmHeader, start: number, fileBytes: number): void {
  const least = start + bytesOfSamples(header);
  if (fileBytes >= least) return;
  const { width, height } = header.shape;
  throw badFile(`it is truncated: ${width}×${height} pixels need ${least} bytes, and it has ${fileBytes}`);
}

/** Refuses a file too short for its samples. Returns how many of its bytes decoding needs. */
export function netpbmLength(header: NetpbmHeader, fileBytes: number): number {
  requireSamples(header, header.end + 1, fileBytes);
  return header.encoding === 'text' ? fileBytes : header.end + bytesOfSamples(header) + 2 * LONGEST_GAP;
}

/**
 * The formats end a header with one white-space byte, but writers also leave CR LF, spaces, blank lines and comments.
 * Binary samples can look like any of those, so where the file ends decides.
 */
export function startOfSamples(bytes: Uint8Array, header: NetpbmHeader): number {
  const { end } = header;
  const length = bytesOfSamples(header);
  const [before, after] = [textOf(bytes, 0, Math.min(end, LONGEST_GAP)), textOf(bytes, end, LONGEST_GAP)];
  const strict = after.startsWith('#') ? after.search(/[\r\n]|$/) + 1 : 1;
  const line = REST_OF_LINE.exec(after)?.[0].length ?? strict;
  const whole = bytes.length - end - length;
  // After other lines that end in CR LF, this LF is no sample.
  const least = before.includes('\r\n') && after.startsWith('\r\n', strict - 1) ? line : strict;
  requireSamples(header, end + least, bytes.length);
  const gaps = [...(before.includes('\n') ? [line] : []), least, line, whole];
  const fits = (gap: number): boolean =>
    gap <= Math.min(whole, LONGEST_GAP) &&
    GAP.test(after.slice(0, gap)) &&
    ENDING.test(textOf(bytes, end + gap + length, 8));
  const gap = gaps.find(fits);
  if (gap !== undefined) return end + gap;
  // After a regular header, whatever follows the samples is ignored.
  if (line === strict) return end + strict;
  const cause = `its header ends in ${describeValue(after.slice(0, line))}, and its length does not show where its samples start`;
  throw badFile(`${cause}; was it written or copied as text?`);
}
