// Contrast-limited adaptive histogram equalisation: a table for each tile, blended between the tiles' centres.

import { type PixelContext, type PixelFunction, Position, pixelImage, sampleWithBorder } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import type { Image, ImageAmong, Shape } from '../../image/image.js';
import { clampNumber } from '../../image/integers.js';
import { clamp, constant, max, min, type Value } from '../../kernel/index.js';
import { minimum } from '../arithmetic/extremes.js';
import { checkPerAxis, type PerAxis } from '../filter/options.js';
import { histogram } from '../reduce/histogram.js';
import { scan } from '../scan/scan.js';
import { byChannel, entryOf, LEVELLED, levelsOf } from './levels.js';

/** Options of `clahe`. */
export interface ClaheOptions {
  /** The most that contrast may grow, as a multiple of a flat histogram's height: 40 by default, and 0 for no limit. */
  readonly clipLimit?: number;
  /** How many tiles there are along each axis, or `[across, down]`; 8 by default. */
  readonly tiles?: PerAxis;
}

type Context = PixelContext<undefined>;

const MAX_TILES = 256;

/** The tiles of each image in row order, as a batch. */
const tiled: PixelFunction = {
  name: 'claheTiles',
  reads: 'bordered',
  cost: 8,
  compute({ at, inputs: [image], result, number }) {
    const [across, down] = [number('across', 'i32'), number('down', 'i32')];
    const row = at.batch.div(across);
    const batch = row.div(down);
    const x = at.batch.sub(row.mul(across)).mul(result.width).add(at.x);
    const y = row.sub(batch.mul(down)).mul(result.height).add(at.y);
    return sampleWithBorder(image, at.move({ x, y, batch }), 'mirror', constant(0, image.dtype));
  },
};

/** From running totals of clipped counts. What was clipped is dealt out evenly, and its remainder at equal steps. */
const tileTables: PixelFunction = {
  name: 'claheTable',
  reads: 'many',
  compute({ at, inputs: [totals], result: { dtype }, number }) {
    const levels = levelsOf(dtype);
    const clipped = number('area', 'u32').sub(entryOf(totals, at.batch, constant(levels - 1, 'i32')));
    const [each, remainder] = [clipped.shr(Math.log2(levels)), clipped.and(levels - 1)];
    const level = at.x.to('u32');
    const step = constant(levels, 'u32').div(max(remainder, 1));
    const dealt = each.mul(level.add(1)).add(min(remainder, level.div(step).add(1)));
    return entryOf(totals, at.batch, at.x).add(dealt).to('f32').mul(number('scale', 'f32')).saturateTo(dtype);
  },
};

/** A cell lies between the centres of four tiles, so there is one more each way. These are a level's entries in them. */
function entriesAround({ inputs: [tables], number }: Context, cell: Cell, level: Value): Value[] {
  const [across, down] = [number('across', 'i32'), number('down', 'i32')];
  return [-1, 0].flatMap((dy) =>
    [-1, 0].map((dx) => {
      const row = cell.batch.mul(down).add(clamp(cell.row.add(dy), 0, down.sub(1)));
      return entryOf(tables, row.mul(across).add(clamp(cell.column.add(dx), 0, across.sub(1))), level);
    }),
  );
}

interface Cell {
  readonly column: Value;
  readonly row: Value;
  readonly batch: Value;
}

/** For u8, a cell's four entries fit a word, so a pixel needs one look-up. A row holds a row of cells. */
const cellTables: PixelFunction = {
  name: 'claheCells',
  reads: 'many',
  compute(context) {
    const { at, result } = context;
    const cell = { column: at.x.shr(8), row: at.y, batch: min(at.batch, result.batch.sub(1)) };
    return entriesAround(context, cell, at.x.and(255))
      .map((entry, corner) => entry.to('u32').shl(8 * corner))
      .reduce((word, entry) => word.or(entry));
  },
};

function packedEntries({ inputs: [cells] }: Context, { column, row, batch }: Cell, level: Value): Value[] {
  const word = cells.within(new Position({ x: column.shl(8).add(level), y: row, batch }, level.lanes, [0]));
  return [0, 8, 16, 24].map((shift) => word.shr(shift).and(255).to('i32'));
}

/** Adding this to a whole f32 from −1 up leaves 1 more than it in the low bits. */
const CELL_BIAS = 2 ** 23 + 1;

const blended: PixelFunction = {
  name: 'clahe',
  reads: ['many', 'same'],
  cost: 30,
  compute(context) {
    const { at, inputs, result, number } = context;
    const along = (pixel: Value, perPixel: string, count: string): { cell: Value; share: Value } => {
      const place = pixel.to('f32').mul(number(perPixel, 'f32')).pin().sub(0.5).pin();
      const cell = place
        .floor()
        .add(CELL_BIAS)
        .bitcast('i32')
        .and(2 ** 23 - 1);
      return { cell: min(cell, number(count, 'i32')), share: place.sub(place.floor()).pin() };
    };
    const [x, y] = [along(at.x, 'xPerPixel', 'across'), along(at.y, 'yPerPixel', 'down')];
    const cell = { column: x.cell, row: y.cell, batch: min(at.batch, result.batch.sub(1)) };
    const entries = (result.dtype === 'u8' ? packedEntries : entriesAround)(context, cell, inputs[1].at(at).to('i32'));
    const [topLeft, topRight, bottomLeft, bottomRight] = entries.map((entry) => entry.to('f32'));
    const mix = (first: Value, second: Value, share: Value): Value =>
      first.mul(constant(1, 'f32').sub(share).pin()).add(second.mul(share)).pin();
    return mix(mix(topLeft, topRight, x.share), mix(bottomLeft, bottomRight, x.share), y.share).saturateTo(
      result.dtype,
    );
  },
};

/** Unless the tiles fit along both axes, OpenCV lengthens both, and one that fitted by a pixel for each tile. */
function tileSizeOf({ width, height }: Shape, across: number, down: number): { width: number; height: number } {
  const extra = width % across === 0 && height % down === 0 ? 0 : 1;
  return { width: Math.floor(width / across) + extra, height: Math.floor(height / down) + extra };
}

/**
 * Equalises each part of a u8 or u16 image by the histogram around it, with a limit on how much contrast grows, as
 * OpenCV's CLAHE does. Each channel, and each image of a batch, is equalised alone.
 */
export function clahe<T extends DType>(image: ImageAmong<T, 'u8' | 'u16'>, options?: ClaheOptions): Image<T> {
  const check = new Checks('clahe');
  const { dtype, batch } = check.image('image', image, LEVELLED);
  const { clipLimit = 40, tiles = 8 } = check.options(options, ['clipLimit', 'tiles']);
  check.number('clipLimit', clipLimit, { min: 0 });
  const [across, down] = checkPerAxis(check, 'tiles', tiles, (name, count) =>
    check.integer(name, count, { min: 1, max: MAX_TILES }),
  );
  const [levels, size] = [levelsOf(dtype), tileSizeOf(image, across, down)];
  const area = size.width * size.height;
  const mostInBin = clipLimit > 0 ? clampNumber(Math.floor((clipLimit * area) / levels), 1, area) : area;
  const tileShape = { ...size, dtype, channels: 1, batch: batch * across * down };
  const tableShape = { ...tileShape, width: levels, height: 1 };
  check.withinLimit({ ...tableShape, dtype: 'u32' });
  const cellShape = { dtype: 'u32', width: levels * (across + 1), height: down + 1, channels: 1, batch } as const;
  const numbers = { across, down };

  return byChannel<T>(image, (plane) => {
    const counts = histogram(pixelImage(tiled, { shape: tileShape, inputs: [plane], numbers }), { bins: levels });
    const tables = pixelImage(tileTables, {
      shape: tableShape,
      inputs: [scan(minimum(counts, mostInBin))],
      numbers: { area, scale: (levels - 1) / Math.fround(area) },
    });
    const lookedUp = dtype === 'u8' ? pixelImage(cellTables, { shape: cellShape, inputs: [tables], numbers }) : tables;
    return pixelImage(blended, {
      shape: plane,
      inputs: [lookedUp, plane],
      numbers: { ...numbers, xPerPixel: 1 / size.width, yPerPixel: 1 / size.height },
    });
  });
}
