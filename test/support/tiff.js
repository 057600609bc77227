// A TIFF writer that follows the specification sample by sample, and shares no code with the library.

import { deflateSync } from 'node:zlib';

const range = (length) => Array.from({ length }, (_, at) => at);

function bytesOfWord(word, length, bigEndian) {
  const bytes = range(length).map((at) => Number(BigInt.asUintN(8, BigInt(word) >> BigInt(8 * at))));
  return bigEndian ? bytes.reverse() : bytes;
}

function packRow(words, stride, { bits, bigEndian, predictor }) {
  const differences = (list) => list.map((word, at) => BigInt(word) - BigInt(list[at - stride] ?? 0));
  if (predictor === 3) {
    const ranked = range(bits / 8).flatMap((rank) => words.map((word) => bytesOfWord(word, bits / 8, true)[rank]));
    return differences(ranked).flatMap((byte) => bytesOfWord(byte, 1));
  }
  const stored = predictor === 2 ? differences(words) : words;
  if (bits % 8 === 0) return stored.flatMap((word) => bytesOfWord(word, bits / 8, bigEndian));
  const digits = stored.map((word) => BigInt.asUintN(bits, BigInt(word)).toString(2).padStart(bits, '0')).join('');
  return digits.match(/.{1,8}/g).map((byte) => Number.parseInt(byte.padEnd(8, '0'), 2));
}

function blocksOf(words, layout) {
  const { width, height, channels, planar, tile, rowsPerStrip, deflate } = layout;
  const [blockWidth, blockHeight] = tile ? [tile, tile] : [width, rowsPerStrip];
  const planes = planar ? range(channels).map((channel) => [channel]) : [range(channels)];
  const starts = (length, step) => range(Math.ceil(length / step)).map((at) => at * step);
  const block = (plane, left, top) => {
    const row = (y) =>
      range(blockWidth).flatMap((x) => plane.map((c) => words[(y * width + left + x) * channels + c] ?? 0));
    const rows = range(tile ?? Math.min(blockHeight, height - top));
    const bytes = Buffer.from(rows.flatMap((y) => packRow(row(top + y), plane.length, layout)));
    return deflate ? deflateSync(bytes) : bytes;
  };
  return planes.flatMap((plane) =>
    starts(height, blockHeight).flatMap((top) => starts(width, blockWidth).map((left) => block(plane, left, top))),
  );
}

/** `words` are the samples' bit patterns. `tags` add or replace fields, and `{ over }` gives a field a denominator. */
export function tiff(words, options) {
  const { channels = 1, height = 1, bits = 8, format = 1, photometric = 1, predictor = 1 } = options;
  const { width = words.length / channels / height, rowsPerStrip = height, tile, bigEndian, bigTiff } = options;
  const blocks = blocksOf(words, { ...options, width, height, channels, bits, predictor, rowsPerStrip });
  const wordBytes = bigTiff ? 8 : 4;
  const number = (value, length) => bytesOfWord(value, length, bigEndian);
  const lengths = blocks.map(({ length }) => length);
  const offsets = lengths.map((_, at) => lengths.slice(0, at).reduce((sum, length) => sum + length, 16));
  const fields = Object.entries({
    256: [width],
    257: [height],
    258: Array(channels).fill(bits),
    259: [options.deflate ? 8 : 1],
    262: [photometric],
    277: [channels],
    284: [options.planar ? 2 : 1],
    ...(predictor > 1 && { 317: [predictor] }),
    339: Array(channels).fill(format),
    ...(tile
      ? { 322: [tile], 323: [tile], 324: offsets, 325: lengths }
      : { 273: offsets, 278: [rowsPerStrip], 279: lengths }),
    ...options.tags,
  });
  const directory = offsets.at(-1) + lengths.at(-1);
  const spillStart = directory + (bigTiff ? 8 : 2) + fields.length * (4 + 2 * wordBytes) + wordBytes;
  const spilled = [];
  const entries = fields.flatMap(([tag, field]) => {
    const values = field.over ? field.values : [...field];
    const [type, size] = field.over
      ? [5, 4]
      : field instanceof Uint8Array
        ? [7, 1]
        : values.some((value) => value > 0xffff)
          ? [4, 4]
          : [3, 2];
    const bytes = values.flatMap((value) => [...number(value, size), ...(field.over ? number(field.over, 4) : [])]);
    const fits = bytes.length <= wordBytes;
    const value = fits ? range(wordBytes).map((at) => bytes[at] ?? 0) : number(spillStart + spilled.length, wordBytes);
    if (!fits) for (const byte of bytes) spilled.push(byte);
    return [...number(tag, 2), ...number(type, 2), ...number(values.length, wordBytes), ...value];
  });
  const version = bigTiff ? [43, 8, 0].flatMap((word) => number(word, 2)) : number(42, 2);
  const header = Buffer.alloc(16);
  header.set([...Buffer.from(bigEndian ? 'MM' : 'II'), ...version, ...number(directory, wordBytes)]);
  const end = [...number(fields.length, bigTiff ? 8 : 2), ...entries, ...number(0, wordBytes), ...spilled];
  return Buffer.concat([header, ...blocks, Buffer.from(end)]);
}
