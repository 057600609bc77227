// A TIFF's strips or tiles. Decompression does not depend on what the bytes mean, so they are described anew as 8-bit
// grey, which any decoder takes.

import { ceilDivide } from '../../image/integers.js';
import { damaged, unsupported } from '../bytes.js';
import type { TiffDirectory } from './directory.js';
import type { TiffPage } from './page.js';
import { assembleTiff, DATA_OFFSET } from './write.js';

/** The blocks of one plane, set one below another. */
export interface Blocks {
  readonly width: number;
  readonly height: number;
  readonly across: number;
  readonly count: number;
  /** In each pixel of a plane. */
  readonly samples: number;
  readonly rowBytes: number;
  /** Of all the blocks. The last strip may be short, whereas tiles are whole. */
  readonly rows: number;
}

/** Tiles are decoded whole, so only those up to this side may dwarf their image. */
const LARGE_TILE = 2048;

export function blocksOf(directory: TiffDirectory, { shape, bits, isPlanar }: TiffPage): Blocks {
  const isTiled = directory.has('tileWidth');
  const width = isTiled ? directory.number('tileWidth') : shape.width;
  const height = isTiled
    ? directory.number('tileHeight')
    : Math.min(directory.number('rowsPerStrip', 0) || shape.height, shape.height);
  if (width > Math.max(2 * shape.width, LARGE_TILE) || height > Math.max(2 * shape.height, LARGE_TILE)) {
    throw unsupported(`a TIFF of ${shape.width}×${shape.height} pixels in tiles of ${width}×${height}`);
  }
  const across = ceilDivide(shape.width, width);
  const count = across * ceilDivide(shape.height, height);
  const samples = isPlanar ? 1 : shape.channels;
  const rowBytes = ceilDivide(width * samples * bits, 8);
  return { width, height, across, count, samples, rowBytes, rows: isTiled ? count * height : shape.height };
}

/** For each plane, a TIFF whose grey pixels are its decompressed bytes. */
export function* planesAsGrey(directory: TiffDirectory, page: TiffPage, blocks: Blocks): Generator<Uint8Array> {
  const { file } = directory;
  const isTiled = directory.has('tileOffsets');
  const allOffsets = directory.list(isTiled ? 'tileOffsets' : 'stripOffsets');
  const allLengths = directory.list(isTiled ? 'tileByteCounts' : 'stripByteCounts');
  const total = (blocks.count * page.shape.channels) / blocks.samples;
  if (allOffsets.length < total) throw damaged(`it has ${allOffsets.length} of its ${total} strips or tiles`);
  if (allOffsets.slice(0, total).includes(0)) throw unsupported('a sparse TIFF, with strips or tiles left out');
  for (let first = 0; first < total; first += blocks.count) {
    const offsets = allOffsets.slice(first, first + blocks.count);
    // Some writers leave the lengths out, or overstate the last.
    const lengths = offsets.map((offset, at) => Math.min(allLengths[first + at] || Infinity, file.length - offset));
    if (lengths.some((length) => length <= 0)) throw damaged('a strip or tile lies past its end');
    const start = offsets.reduce((least, offset) => Math.min(least, offset));
    const end = offsets.reduce((most, offset, at) => Math.max(most, offset + lengths[at]), 0);
    if (directory.number('compression', 1) === 1) requireWhole(lengths, blocks);
    const fields = {
      width: Uint32Array.of(blocks.rowBytes),
      height: Uint32Array.of(blocks.rows),
      bitsPerSample: Uint16Array.of(8),
      compression: Uint16Array.of(directory.number('compression', 1)),
      photometric: Uint16Array.of(1),
      fillOrder: Uint16Array.of(directory.number('fillOrder', 1)),
      rowsPerStrip: Uint32Array.of(blocks.height),
      stripOffsets: Uint32Array.from(offsets, (offset) => offset - start + DATA_OFFSET),
      stripByteCounts: Uint32Array.from(lengths),
    };
    yield assembleTiff(fields, file.subarray(start, end));
  }
}

/** libtiff would take the missing bytes from whatever follows. */
function requireWhole(lengths: readonly number[], { rows, height, rowBytes }: Blocks): void {
  const isShort = (length: number, at: number): boolean => length < Math.min(height, rows - at * height) * rowBytes;
  if (lengths.some(isShort)) throw damaged('a strip or tile is too short for its pixels');
}
