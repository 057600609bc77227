// What both kinds of equalisation share: tables with an entry for each level of an image.

import { Position, type Source } from '../../engine/index.js';
import { type DType, rangeOf } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { constant, type Value } from '../../kernel/index.js';
import { mergeChannels, splitChannels } from '../layout/channels.js';

export const LEVELLED = { dtypes: ['u8', 'u16'] } as const;

export function levelsOf(dtype: DType): number {
  return rangeOf(dtype).max + 1;
}

/** From a batch of one-row tables. Both indices must be inside it. */
export function entryOf(tables: Source, table: Value, level: Value): Value {
  const pixels = Math.max(table.lanes, level.lanes);
  return tables.within(new Position({ x: level, y: constant(0, 'i32'), batch: table }, pixels, [0]));
}

export function byChannel<T extends DType>(image: Image<T>, change: (plane: Image<T>) => Image<T>): Image<T> {
  return mergeChannels(splitChannels(image).map(change));
}
