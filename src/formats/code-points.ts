// The colour space that a PNG or an AVIF names by the numbers of ITU-T H.273, in place of an ICC profile.

import { viewOf } from './bytes.js';
import { formatOfBytes } from './signature.js';

export interface CodePoints {
  readonly primaries: number;
  readonly transfer: number;
}

/** AVIF's boxes that lead to its colour, with the bytes before the first box in each. */
const CONTAINERS: Partial<Record<string, number>> = { meta: 12, iprp: 8, ipco: 8 };

const nameAt = (file: Uint8Array, at: number): string => String.fromCharCode(...file.subarray(at, at + 4));

export function codePointsOf(file: Uint8Array): CodePoints | undefined {
  const format = formatOfBytes(file);
  if (format !== 'png' && format !== 'avif') return undefined;
  const view = viewOf(file);
  // Chunks and boxes both begin with a length and a name.
  for (let at = format === 'png' ? 8 : 0; at + 16 <= file.length; ) {
    const name = nameAt(file, at + 4);
    if (name === 'IDAT') break;
    if (name === 'cICP') return { primaries: file[at + 8], transfer: file[at + 9] };
    if (name === 'colr' && nameAt(file, at + 8) === 'nclx') {
      return { primaries: view.getUint16(at + 12), transfer: view.getUint16(at + 14) };
    }
    const length = view.getUint32(at);
    at += format === 'png' ? length + 12 : (CONTAINERS[name] ?? (length < 8 ? Infinity : length));
  }
  return undefined;
}
