// What the readers of image files share. Errors give only the cause; callers add the file's name.

import { FovealError } from '../image/errors.js';

export function badFile(cause: string): FovealError {
  return new FovealError('BAD_FILE', cause);
}

export function damaged(detail: string): FovealError {
  return badFile(`it is truncated or damaged (${detail})`);
}

/** For a valid file. `what` follows "it is". */
export function unsupported(what: string): FovealError {
  return badFile(`it is ${what}, which is not supported`);
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Changes the byte order of each sample, in place. */
export function reverseEach(bytes: Uint8Array, sampleBytes: number): void {
  for (let start = 0; start < bytes.length; start += sampleBytes) {
    for (let low = start, high = start + sampleBytes - 1; low < high; low++, high--) {
      const byte = bytes[low];
      bytes[low] = bytes[high];
      bytes[high] = byte;
    }
  }
}
