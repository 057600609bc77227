// JPEGs as cameras write them. libjpeg warns alike of harmless irregularities and of lost pixels, and reports only its
// first warning. So the harmless ones are mended here, and any warning that remains refuses the file.

import { unsupported } from './bytes.js';

const MARKER = 0xff;
const [BASELINE, EXTENDED, PROGRESSIVE] = [0xc0, 0xc1, 0xc2];
const [FIRST_RESTART, LAST_RESTART, START, END, SCAN, JFIF] = [0xd0, 0xd7, 0xd8, 0xd9, 0xda, 0xe0];

/** By the marker of the frame's header. */
const OTHER_PROCESSES = {
  'a lossless JPEG': [0xc3, 0xcb],
  'a hierarchical JPEG': [0xc5, 0xc6, 0xc7, 0xcd, 0xce, 0xcf, 0xde],
  'an arithmetic-coded JPEG': [0xc9, 0xca],
  'a JPEG-LS image': [0xf7],
};

const isRestart = (code: number): boolean => code >= FIRST_RESTART && code <= LAST_RESTART;

/** Where the next marker lies, or else the file's end. In a scan, FF 00 stands for the byte FF. */
function nextMarker(file: Uint8Array, from: number): number {
  for (let at = file.indexOf(MARKER, from); at >= 0 && at + 1 < file.length; at = file.indexOf(MARKER, at + 1)) {
    if (file[at + 1] >= BASELINE && file[at + 1] !== MARKER) return at;
  }
  return file.length;
}

function withoutFinalZeros(data: Uint8Array): Uint8Array {
  const last = data.findLastIndex((byte) => byte !== 0);
  return data.subarray(0, last + (data[last] === MARKER ? 2 : 1));
}

/** Refuses the frames that libjpeg would call damaged. */
function requireSupported(code: number, segment: Uint8Array): void {
  for (const [name, codes] of Object.entries(OTHER_PROCESSES)) if (codes.includes(code)) throw unsupported(name);
  if (code > PROGRESSIVE) return;
  if (segment[4] === 12) throw unsupported('a 12-bit JPEG');
  if (segment[5] === 0 && segment[6] === 0) throw unsupported('a JPEG that gives its height after its pixels');
}

/**
 * The parts of a regular file with the same pixels. `trimsScans` also drops zeros from the end of each run of coded
 * data. They may be padding or data, but libjpeg notices if data is missing.
 */
export function regularJpeg(file: Uint8Array, trimsScans: boolean): Uint8Array[] {
  const parts = [file.subarray(0, 2)];
  // Components of a sequential frame that no scan has covered yet.
  let awaited: number | undefined;
  for (let at = nextMarker(file, 2); at < file.length; ) {
    const code = file[at + 1];
    if (code === END) return [...parts, file.subarray(at, at + 2)];
    const stands = isRestart(code) || code === START;
    const end = at + 2 + (stands ? 0 : (file[at + 2] << 8) + file[at + 3]);
    if (!(end <= file.length)) break;
    const segment = Uint8Array.from(file.subarray(at, end));
    requireSupported(code, segment);
    if (code === BASELINE || code === EXTENDED) awaited = segment[9];
    // JFIF has had one major version.
    if (code === JFIF && String.fromCharCode(...segment.subarray(4, 9)) === 'JFIF\0') segment[9] = 1;
    if (code === SCAN && awaited !== undefined && segment.length > 5) {
      // A sequential scan holds every coefficient in full, whatever its header says.
      segment.set([0, 63, 0], segment.length - 3);
      awaited -= segment[4];
    }
    parts.push(segment);
    at = nextMarker(file, end);
    // After any other segment, the bytes before the next marker are padding.
    if (code === SCAN || isRestart(code)) {
      const data = file.subarray(end, at);
      parts.push(trimsScans || at === file.length ? withoutFinalZeros(data) : data);
    }
  }
  // Only here does the data itself show whether it is complete: a progressive file may stop after any scan.
  return awaited === 0 ? [...parts, Uint8Array.of(MARKER, END)] : parts;
}
