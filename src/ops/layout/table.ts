// Look-up tables.

import { indexWithin, type PixelFunction, pixelImage, tableImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import {
  bytesOfArray,
  DTYPES,
  type DType,
  type DTypeOf,
  dtypeOfArray,
  isFloat,
  newArray,
  type PixelArray,
  rangeOf,
  saturateNumber,
} from '../../image/dtype.js';
import { Image, shapeOf } from '../../image/image.js';
import { isNarrow, type Value } from '../../kernel/index.js';
import { inRow } from './axes.js';

/** The variant says that the table has an entry for every value. */
const tabulated: PixelFunction<boolean> = {
  name: 'applyTable',
  reads: ['same', 'many'],
  cost: 6,
  compute({ at, inputs: [image, table], variant: isComplete }) {
    const entryOf = (value: Value): Value => {
      const index = isNarrow(image.dtype) ? value.to('i32').sub(rangeOf(image.dtype).min) : value;
      return isComplete ? index : indexWithin(index, table.width, 'replicate');
    };
    if (image.channels === 1) return table.within(inRow(entryOf(image.at(at.withChannels([0]))), at.channels));
    return table.within(inRow(entryOf(image.at(at)), [at.channelIndex()]));
  },
};

function checkTable(check: Checks, table: unknown, dtypeOfNumbers: DType): Image {
  if (table instanceof Image) {
    if (table.height * table.batch > 1) throw check.invalid('table', 'an image with one row', table, 'SHAPE_MISMATCH');
    return table;
  }
  const dtype = Array.isArray(table) ? dtypeOfNumbers : dtypeOfArray(table);
  const entries = table as ArrayLike<unknown>;
  if (!dtype || entries.length === 0)
    throw check.invalid('table', 'one or more numbers in an array, or an image', table);
  const shape = { dtype, width: entries.length, height: 1, channels: 1, batch: 1 };
  check.withinLimit(shape);
  if (!Array.isArray(table)) return tableImage(shape, new Uint8Array(bytesOfArray(table as PixelArray)));
  const data = newArray(dtype, table.length);
  for (const [at, entry] of table.entries()) data[at] = saturateNumber(check.anyNumber(`table[${at}]`, entry), dtype);
  return tableImage(shape, data);
}

/**
 * Replaces each element of an integer image by its entry in a table, and takes the table's dtype. Plain numbers take
 * the image's. The first entry stands for 0, or for the smallest value of i8 and i16; values beyond the table get its
 * nearest end. A table that is an image has one row, and may have an entry for each channel, or colour a one-channel image.
 */
export function applyTable<T extends DType>(image: Image<T>, table: readonly number[]): Image<T>;
export function applyTable<A extends PixelArray>(image: Image, table: A): Image<DTypeOf<A>>;
export function applyTable<T extends DType>(image: Image, table: Image<T>): Image<T>;
export function applyTable(image: Image, table: readonly number[] | PixelArray | Image): Image {
  const check = new Checks('applyTable');
  check.image('image', image, { dtypes: DTYPES.filter((dtype) => !isFloat(dtype)) });
  const entries = checkTable(check, table, image.dtype);
  if (image.channels > 1) check.image('table', entries, { channels: [1, image.channels] });
  const shape = { ...shapeOf(image), dtype: entries.dtype, channels: Math.max(image.channels, entries.channels) };
  const { min, max } = rangeOf(image.dtype);
  const variant = isNarrow(image.dtype) && entries.width > max - min;
  return pixelImage(tabulated, { shape, inputs: [image, entries], variant });
}
