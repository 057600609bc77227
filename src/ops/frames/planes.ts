// A plane's bytes as an image. They are uploaded as they lie, and addressed by whichever kernel reads them.

import { hostImage, type PixelContext, type PixelFunction, pixelImage } from '../../engine/index.js';
import { bytesOf } from '../../image/dtype.js';
import type { Image, Shape } from '../../image/image.js';
import { ceilDivide } from '../../image/integers.js';
import { laneRange, select, type Value } from '../../kernel/index.js';
import { inRow } from '../layout/axes.js';
import type { SampleType } from './formats.js';
import { TILE } from './layout.js';

/** Each lane's sample within its row. */
function columnOf({ at, result }: PixelContext<unknown>): Value {
  return at.spread(at.x.mul(result.channels)).add(at.channelIndex());
}

/** The stride counts samples, and the variant divides it. A GPU loads 16 bytes at once where rows are aligned to them. */
const linearPlane: PixelFunction<number> = {
  name: 'plane',
  reads: 'moved',
  compute(context) {
    const { at, inputs, number, variant: alignment } = context;
    const rowStart = at.y.mul(number('stride', 'i32').assumeMultipleOf(alignment));
    return inputs[0].at(inRow(at.spread(rowStart).add(columnOf(context))));
  },
};

/**
 * A tile's place in memory. Rows of tiles go in pairs, cut into squares of four, which store their top and their bottom
 * first by turns. An unpaired last row runs left to right.
 */
function tileNumber(column: Value, row: Value, across: Value, down: Value): Value {
  const square = column.shr(1);
  const zigzag = square.mul(4).add(row.xor(square).and(1).mul(2)).add(column.and(1));
  return row
    .and(~1)
    .mul(across)
    .add(select(row.or(1).lt(down), zigzag, column));
}

const tiledPlane: PixelFunction = {
  name: 'tiles',
  reads: 'moved',
  cost: 12,
  compute(context) {
    const { at, inputs, number } = context;
    const column = columnOf(context);
    const y = at.y.lanes === 1 ? at.y : at.spread(at.y);
    /** Every lane as if it lay in the tile that holds the byte `anchor`. */
    const readBeside = (anchor: Value): Value => {
      const [tileX, tileY] = [anchor.shr(Math.log2(TILE.width)), y.shr(Math.log2(TILE.height))];
      const tile = tileNumber(tileX, tileY, number('across', 'i32'), number('down', 'i32'));
      const rowStart = tile
        .mul(TILE.height)
        .add(y.and(TILE.height - 1))
        .sub(tileX)
        .mul(TILE.width);
      return inputs[0].at(inRow(column.add(rowStart)));
    };
    // A run of bytes lies in one tile if it is aligned, and otherwise in two at most.
    const run = laneRange(column);
    if (!run || run.span >= TILE.width) return readBeside(column);
    if (run.span < run.low.instruction.multiple) return readBeside(run.low);
    return select(column.lt(run.high.and(-TILE.width)), readBeside(run.low), readBeside(run.high));
  },
};

export interface PlaneBytes {
  /** Exactly the bytes that the plane needs. */
  readonly bytes: Uint8Array;
  readonly stride: number;
  readonly tiled: boolean;
  readonly borrow: boolean;
}

export function planeImage(shape: Shape<SampleType>, { bytes, stride, tiled, borrow }: PlaneBytes): Image<SampleType> {
  const { dtype } = shape;
  const size = bytesOf(dtype);
  const inputs = [
    hostImage({ dtype, width: bytes.length / size, height: 1, channels: 1, batch: 1 }, bytes, { borrow }),
  ];
  const variant = stride % 16 === 0 ? 16 / size : 1;
  if (!tiled) return pixelImage(linearPlane, { shape, inputs, variant, numbers: { stride: stride / size } });
  const numbers = { across: stride / TILE.width, down: ceilDivide(shape.height, TILE.height) };
  return pixelImage(tiledPlane, { shape, inputs, numbers });
}
