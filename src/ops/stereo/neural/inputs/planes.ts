// Planes fitted around each cell of a surface. They smooth what noise has roughened, and reach into holes.

import { type Input, isOutside, type PixelFunction, type Position, pixelImage } from '../../../../engine/index.js';
import { type Image, shapeOf } from '../../../../image/image.js';
import { ceilDivide, times } from '../../../../image/integers.js';
import { clamp, constant, forRange, max, min, select, type Value, variable } from '../../../../kernel/index.js';
import { fieldsOf, type Surface } from './surface.js';

export const CELL_BITS = 3;
export const CELL = 2 ** CELL_BITS;

export interface Fit {
  /** Pixels from one tap to the next. */
  readonly spacing: number;
  /** Whether it starts from the farthest tap that is trusted, and not from the cell's centre. */
  readonly seeksBackground?: boolean;
}

/** Taps on each side of the centre. */
const REACH = 4;

/** Each round hears the taps within a tolerance of the last round's plane: 6 pixels, then half of that, and so on. */
const ROUNDS = 3;
const FIRST_TOLERANCE_BITS = 6;

/** Means, and a plane's height and slopes, have this many bits of fraction. */
const FRACTION = 4;

/** Added to the taps' variance along each axis, so that taps in one line leave the slope across it alone. */
const RIDGE = 48;

/** All are i32, in the map's units. Slopes are for each tap. */
interface Plane {
  readonly height: Value;
  readonly slopeX: Value;
  readonly slopeY: Value;
}

/** The weighted sums of 1, i, j, r, i², ij, j², ir and jr, for taps at (i, j) with residuals r. */
const MOMENTS = 9;

/** Weighted least squares. Weights under 64 and residuals under 128 keep every product within an i32. */
function improved(plane: Plane, [weight, ...sums]: readonly Value[]): Plane {
  const meanOf = (sum: Value, bits: number): Value => sum.shl(bits).div(max(weight, 1));
  const [i, j, r] = sums.slice(0, 3).map((sum) => meanOf(sum, FRACTION));
  const pairs = [i.mul(i).sub(RIDGE), i.mul(j), j.mul(j).sub(RIDGE), i.mul(r), j.mul(r)];
  const [ii, ij, jj, ir, jr] = pairs.map((product, at) => meanOf(sums[3 + at], 2 * FRACTION).sub(product));
  const determinant = max(ii.mul(jj).sub(ij.mul(ij)), RIDGE ** 2).shr(FRACTION);
  const alongX = ir.mul(jj).sub(jr.mul(ij)).div(determinant);
  const alongY = jr.mul(ii).sub(ir.mul(ij)).div(determinant);
  return {
    height: plane.height.add(r).sub(alongX.mul(i).add(alongY.mul(j)).shr(FRACTION)),
    slopeX: plane.slopeX.add(alongX),
    slopeY: plane.slopeY.add(alongY),
  };
}

/** Calls `visit` for each row of taps. A tap outside the image, or one that was filled in, weighs 0. */
function forEachRow(
  surface: Input,
  centre: Position,
  spacing: Value,
  visit: (j: Value, taps: readonly { value: Value; weight: Value }[]) => void,
): void {
  const ownGray = fieldsOf(surface.within(centre)).gray;
  forRange(-REACH, REACH + 1, (j) => {
    const y = centre.y.add(j.mul(spacing));
    const taps = times(2 * REACH + 1, (at) => {
      const x = centre.x.add(spacing.mul(at - REACH));
      const place = centre.move({ x: clamp(x, 0, surface.width.sub(1)), y: clamp(y, 0, surface.height.sub(1)) });
      const { value, trust, gray } = fieldsOf(surface.within(place));
      const likeness = max(constant(4, 'i32').sub(gray.sub(ownGray).abs().shr(3)), 1);
      const isHeard = trust.ge(0).and(isOutside(x, surface.width).or(isOutside(y, surface.height)).not());
      return { value, weight: select(isHeard, min(trust.shr(2).add(2), 15).mul(likeness), 0) };
    });
    visit(j, taps);
  });
}

/** The result has each row of cells once for each fit. Channel 0 is the height, and channel 1 both slopes for a pixel. */
const fitted: PixelFunction<{ fits: readonly Fit[] }> = {
  name: 'neuralPlanes',
  reads: 'many',
  cost: 8000,
  compute({ at, inputs: [surface], variant: { fits } }) {
    const [row, fit] = [at.y.div(fits.length), at.y.rem(fits.length)];
    const setting = (read: (fit: Fit) => number): Value =>
      fits.reduce((found, each, index) => select(fit.eq(index), read(each), found), constant(0, 'i32'));
    const spacing = setting((each) => each.spacing);
    const middle = (cell: Value, length: Value): Value => min(cell.mul(CELL).add(CELL / 2), length.sub(1));
    const centre = at.withChannels([0]).move({
      x: middle(at.x, surface.width),
      y: middle(row, surface.height),
      batch: min(at.batch, surface.batch.sub(1)),
    });
    const zero = (): Value => constant(0, 'i32').splat(at.pixels);

    const own = fieldsOf(surface.within(centre)).value.splat(at.pixels);
    const farthest = variable(own);
    forEachRow(surface, centre, spacing, (_, taps) =>
      farthest.update((least) => min(least, ...taps.map(({ value, weight }) => select(weight.gt(0), value, own)))),
    );
    const start = select(setting((each) => Number(each.seeksBackground ?? false)).eq(1), farthest.get(), own);

    const [height, slopeX, slopeY] = [start.shl(FRACTION), zero(), zero()].map(variable);
    forRange(0, ROUNDS, (round) => {
      const plane = { height: height.get(), slopeX: slopeX.get(), slopeY: slopeY.get() };
      const bits = constant(FIRST_TOLERANCE_BITS, 'i32').sub(round);
      const tolerance = constant(3, 'i32').shl(bits).shr(1);
      const moments = times(MOMENTS, () => variable(zero()));
      forEachRow(surface, centre, spacing, (j, taps) => {
        const terms = taps.map(({ value, weight }, at) => {
          const i = at - REACH;
          const residual = value.sub(plane.height.add(plane.slopeY.mul(j)).add(plane.slopeX.mul(i)).shr(FRACTION));
          const heard = min(weight.mul(max(tolerance.sub(residual.abs()), 0)).shr(bits), weight);
          return [heard, heard.mul(i), heard.mul(i * i), heard.mul(residual), heard.mul(residual).mul(i)];
        });
        const [w, wi, wii, wr, wir] = terms.reduce((sums, term) => sums.map((sum, at) => sum.add(term[at])));
        const ofRow = [w, wi, w.mul(j), wr, wii, wi.mul(j), w.mul(j.mul(j)), wir, wr.mul(j)];
        for (const [at, moment] of moments.entries()) moment.update((sum) => sum.add(ofRow[at]));
      });
      const next = improved(
        plane,
        moments.map((moment) => moment.get()),
      );
      height.set(next.height);
      slopeX.set(next.slopeX);
      slopeY.set(next.slopeY);
    });
    const perPixel = (slope: Value): Value => clamp(slope.div(spacing), -0x8000, 0x7fff);
    return at.pick([height.get(), perPixel(slopeX.get()).and(0xffff).or(perPixel(slopeY.get()).shl(16))]);
  },
};

export function planesOf(surface: Surface, fits: readonly Fit[]): Image<'i32'> {
  const [width, rows] = [surface.width, surface.height].map((length) => ceilDivide(length, CELL));
  const shape = { ...shapeOf(surface), dtype: 'i32', width, height: rows * fits.length } as const;
  return pixelImage(fitted, { shape, inputs: [surface], variant: { fits } });
}

/** Each fit's value at some pixels of the surface, which has this size. */
export function planeValues(planes: Input, fits: readonly Fit[], at: Position, size: Pick<Input, 'width' | 'height'>) {
  const [column, row] = [at.x.shr(CELL_BITS), at.y.shr(CELL_BITS)];
  const dx = at.x.sub(min(column.mul(CELL).add(CELL / 2), size.width.sub(1)));
  const dy = at.y.sub(min(row.mul(CELL).add(CELL / 2), size.height.sub(1)));
  return fits.map((_, fit) => {
    const [height, slopes] = planes.pixel(at.move({ x: column, y: row.mul(fits.length).add(fit) }));
    const rise = slopes.shl(16).shr(16).mul(dx).add(slopes.shr(16).mul(dy));
    return height
      .add(rise)
      .add(2 ** (FRACTION - 1))
      .shr(FRACTION);
  });
}
