// The bytes of a file, read no further than its header until they are needed.

import { open, readFile, stat } from 'node:fs/promises';
import { FovealError } from '../image/errors.js';
import { MAX_IMAGE_BYTES } from '../image/image.js';

/** Room for any header, comments included. */
const HEAD_BYTES = 0x10000;

export interface ByteSource {
  readonly size: number;
  readonly head: Uint8Array;
  /** The first `length` bytes. */
  read(length: number): Promise<Uint8Array>;
}

export function sourceOfBytes(bytes: Uint8Array): ByteSource {
  const head = bytes.subarray(0, HEAD_BYTES);
  return { size: bytes.length, head, read: async (length) => bytes.subarray(0, length) };
}

export async function sourceOfFile(path: string): Promise<ByteSource> {
  const stats = await stat(path);
  // A pipe has no size, and can be read only once.
  if (stats.isFIFO()) return sourceOfBytes(await readFile(path));
  if (!stats.isFile()) throw new Error(`it is ${stats.isDirectory() ? 'a folder' : 'not a file'}`);
  const read = (length: number): Promise<Uint8Array> => readStart(path, Math.min(length, stats.size));
  return { size: stats.size, head: await read(HEAD_BYTES), read };
}

async function readStart(path: string, length: number): Promise<Uint8Array> {
  if (length > MAX_IMAGE_BYTES) {
    throw new FovealError('LIMIT_EXCEEDED', `it takes ${length} bytes, and the limit is ${MAX_IMAGE_BYTES}`);
  }
  const file = await open(path);
  try {
    const bytes = new Uint8Array(length);
    let filled = 0;
    while (filled < length) {
      const { bytesRead } = await file.read(bytes, filled, length - filled, filled);
      if (bytesRead === 0) break;
      filled += bytesRead;
    }
    return bytes.subarray(0, filled);
  } finally {
    await file.close();
  }
}
