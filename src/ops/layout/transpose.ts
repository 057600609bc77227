import { consecutive, Position, pixelImage, transposing } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { chunksOf, times } from '../../image/integers.js';
import { bitsOf, integerOf, min, shuffle, slice, type Value } from '../../kernel/index.js';
import { checkComplex, conjugate } from '../arithmetic/complex.js';

/** Alternates the pieces of two values of `count` pieces each. */
function zipPieces(a: Value, b: Value, count: number): Value {
  const piece = a.lanes / count;
  const lanes = times(2 * a.lanes, (lane) => {
    const place = Math.floor(lane / piece);
    return (place % 2) * a.lanes + (place >> 1) * piece + (lane % piece);
  });
  const zipped = shuffle([a, b], lanes);
  // Pieces are now twice as long. Retyping them keeps the rounds from merging into one irregular, slower shuffle.
  return zipped.bitcast(integerOf(Math.min(2 * bitsOf(a.element), 64), false));
}

/** The columns of a square of pixels, end to end. Each round zips neighbouring rows, which halves their number. */
function columnsOf(rows: readonly Value[]): Value {
  if (bitsOf(rows[0].element) === 8 && rows[0].lanes === 3 * rows.length) return columnsOfTriples(rows);
  let merged = rows;
  while (merged.length > 1) merged = chunksOf(merged, 2).map(([a, b]) => zipPieces(a, b, rows.length));
  return merged[0].bitcast(rows[0].element);
}

/** With a fourth byte, pixels are words, which zip in one instruction. */
function columnsOfTriples(rows: readonly Value[]): Value {
  const pixels = rows.length;
  const spread = times(4 * pixels, (lane) => 3 * (lane >> 2) + Math.min(lane & 3, 2));
  const columns = columnsOf(rows.map((row) => shuffle([row], spread).bitcast('u32')));
  const packed = times(3 * pixels ** 2, (lane) => 4 * Math.floor(lane / 3) + (lane % 3));
  return shuffle([columns.bitcast(rows[0].element)], packed);
}

const transposed = /* @__PURE__ */ transposing({
  name: 'transpose',
  compute({ at, inputs: [image] }) {
    const block = at.address?.block;
    if (!block || at.channels.some((channel) => typeof channel !== 'number' && channel.lanes > 1)) {
      return image.at(at.move({ x: at.y, y: at.x }));
    }
    // Every row of the block emits the same loads and shuffles, which the kernel therefore holds once.
    const { x, y, batch } = block.corner;
    const [size, read] = [at.pixels, block.isInside || image.padded ? image.within : image.at];
    // A padded row holds a whole number of blocks, so one test for each row spares one for each word.
    const inside = (row: Value): Value => (block.isInside ? row : min(row, image.height.sub(1)));
    const rows = times(size, (row) =>
      read(new Position({ x: consecutive(y, size), y: inside(x.add(row)), batch }, size, at.channels)),
    );
    return slice(columnsOf(rows), block.row * at.lanes, at.lanes);
  },
});

/** Options of `transpose`. */
export interface TransposeOptions {
  /** Also conjugates a complex image. */
  readonly conjugate?: boolean;
}

/** Swaps x and y. `transpose(flip(image, 'y'))` is a quarter turn clockwise. */
export function transpose<T extends DType>(image: Image<T>, options?: TransposeOptions): Image<T>;
export function transpose<T extends DType>(image: Image<T>): Image<T>;
export function transpose<T extends DType>(image: Image<T>, options?: TransposeOptions): Image<T> {
  const check = new Checks('transpose');
  const { width, height } = check.image('image', image);
  // `images.map(transpose)` passes an index.
  const { conjugate: conjugates = false } = typeof options === 'number' ? {} : check.options(options, ['conjugate']);
  const input = check.boolean('conjugate', conjugates) ? conjugate(checkComplex(check, 'image', image)) : image;
  return pixelImage(transposed, { shape: { ...shapeOf(image), width: height, height: width }, inputs: [input] });
}
