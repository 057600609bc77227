// Integrals in bands of rows. A first pass sums each band's columns; scanned both ways, those sums are the integral's row
// above each band. The second pass adds each row's running sum to the row above, so the result is written only once.

import type { Kernel } from '../../engine/index.js';
import { consecutive, type Expression, type ItemKernel, openExpression, Position } from '../../engine/index.js';
import { times } from '../../image/integers.js';
import {
  argument,
  constant,
  Divisor,
  type Element,
  foldLanes,
  forRange,
  forStep,
  globalIndex,
  input,
  integerArguments,
  isNarrow,
  min,
  output,
  slice,
  Team,
  type Value,
  variable,
  when,
} from '../../kernel/index.js';
import { combineRuns } from '../reduce/accumulators.js';
import { combineAll, combinerOf } from '../reduce/operators.js';
import { SCAN_GROUP_SIZE } from './kernels.js';
import { type Arithmetic, Scanner } from './running.js';

export interface IntegralPass {
  /** The terms, with a first row and column of zeros. */
  readonly terms: Expression;
  readonly arithmetic: Arithmetic;
  /** In one run. */
  readonly pixels: number;
  /** Absent in the first pass. */
  readonly target?: Element;
}

export interface GpuIntegralPass extends IntegralPass {
  readonly teamSize: number;
  readonly readAhead: number;
}

/** Bands have a multiple of this many rows. */
export const BAND_STEP = 4;

function readerOf({ terms, pixels }: IntegralPass, batch: Value): (x: Value, y: Value) => Value {
  const image = openExpression(terms);
  const channels = times(image.channels, (channel) => channel);
  return (x, y) => image.at(new Position({ x: consecutive(x, pixels), y, batch }, pixels, channels));
}

/** The first element of a pixel, in a buffer with the result's row pitch. */
function elementAt({ terms }: IntegralPass, x: Value, row: Value): Value {
  return row.mul(argument('rowPixels').assumeMultipleOf(16)).add(x).mul(terms.result.channels);
}

function placeOf(bandIndex: Value): { batch: Value; top: Value; firstRow: Value } {
  const { quotient: batch, remainder: band } = new Divisor('byBands').divide(bandIndex);
  return { batch, top: band.mul(argument('bandRows')), firstRow: batch.mul(argument('height')) };
}

/**
 * A team takes one tile of a band, and goes down it. The first pass also sums each row of each tile; scanned along x, those
 * sums are what the second pass finds to a tile's left.
 */
export const integrateTiles: Kernel<GpuIntegralPass> = {
  name: 'integral',
  groupSize: SCAN_GROUP_SIZE,
  body(pass) {
    const { terms, arithmetic, pixels, target, teamSize, readAhead } = pass;
    const { pieces, tiles, rowPixels, height } = integerArguments('pieces', 'tiles', 'rowPixels', 'height');
    const [{ element }, { channels }] = [arithmetic, terms.result];
    const [team, scanner, add] = [new Team(teamSize), new Scanner(arithmetic, channels), combinerOf('sum')];
    const piece = globalIndex().shr(Math.log2(teamSize));
    const { quotient: bandIndex, remainder: tile } = new Divisor('byTiles').divide(min(piece, pieces.sub(1)));
    const { batch, top, firstRow } = placeOf(bandIndex);
    const read = readerOf(pass, batch);
    const wantedX = tile.mul(teamSize).add(team.member).mul(pixels);
    const x = min(wantedX, rowPixels.sub(pixels)).assumeMultipleOf(pixels);
    const hasWork = piece.lt(pieces).and(wantedX.lt(rowPixels));
    const tileAt = (y: Value): Value => firstRow.add(y).mul(tiles).add(tile).mul(channels);
    const [bandPlace, lanes] = [elementAt(pass, x, bandIndex), pixels * channels];
    const above = variable(target ? input('tops', element).load(bandPlace, lanes) : scanner.nothing(lanes)[0]);

    forStep(0, argument('bandRows'), readAhead, (done) => {
      const wantedRows = times(readAhead, (step) => top.add(done).add(step));
      const rows = wantedRows.map((y) => min(y, height.sub(1)));
      const runs = rows.map((y) => read(x, y).to(element));
      const lefts = rows.map((y) => target && input('lefts', element).load(tileAt(y), channels));
      for (const [step, y] of rows.entries()) {
        const stores = hasWork.and(wantedRows[step].lt(height));
        if (target) {
          const scanned = scanner.withinRun([runs[step]]);
          const { before } = scanner.withinTeam(team, scanner.totalOf(scanned));
          above.update((sums) => sums.add(scanner.join(scanner.join([lefts[step] as Value], before), scanned)[0]));
          when(stores, () =>
            output('target', target).store(elementAt(pass, x, firstRow.add(y)), above.get().to(target)),
          );
        } else {
          above.update((sums) => sums.add(runs[step]));
          const own = foldLanes(runs[step], add, channels);
          const total = element === 'u32' || element === 'i32' ? team.sum(own) : team.reduce(own, add);
          when(stores.and(team.member.eq(0)), () => output('rowSums', element).store(tileAt(y), total));
        }
      }
    });
    if (!target) when(hasWork, () => output('columnSums', element).store(bandPlace, above.get()));
  },
};

/** The CPU's first pass. The last band of an image is above no other, so it is left out. */
export const sumBandColumns: ItemKernel<IntegralPass> = {
  name: 'integralBands',
  item(bandIndex, pass) {
    const { element } = pass.arithmetic;
    const { batch, top } = placeOf(bandIndex);
    const [read, sums, end] = [readerOf(pass, batch), output('columnSums', element), top.add(argument('bandRows'))];
    const eachRun = (visit: (x: Value) => void): void => forStep(0, argument('rowPixels'), pass.pixels, visit);
    const zeros = constant(0, element).splat(pass.pixels * pass.terms.result.channels);
    eachRun((x) => sums.store(elementAt(pass, x, bandIndex), zeros));
    when(end.lt(argument('height')), () =>
      forStep(top, end, BAND_STEP, (y) =>
        eachRun((x) => {
          const runs = times(BAND_STEP, (step) => read(x, y.add(step)));
          const widened = (): Value[] => runs.map((run) => run.to(element));
          const total = isNarrow(runs[0].element) ? combineRuns('sum', runs) : combineAll(widened(), combinerOf('sum'));
          const place = elementAt(pass, x, bandIndex);
          sums.store(place, sums.load(place, zeros.lanes).add(total.to(element)));
        }),
      ),
    );
  },
};

/** The CPU's second pass, which keeps the row above in the band's row of `tops`. */
export const integrateBand: ItemKernel<Required<IntegralPass>> = {
  name: 'integral',
  item(bandIndex, pass) {
    const { terms, arithmetic, pixels, target } = pass;
    const { batch, top, firstRow } = placeOf(bandIndex);
    const [read, tops] = [readerOf(pass, batch), output('tops', arithmetic.element)];
    const { channels } = terms.result;
    const scanner = new Scanner(arithmetic, channels);
    // Four pixels are scanned at a time, which takes the fewest shuffles.
    const lanes = 4 * channels;

    const sweep = (y: Value, rows: number): void => {
      const lefts = times(rows, () => variable(scanner.nothing(lanes)[0]));
      forStep(0, argument('rowPixels'), pixels, (x) => {
        const runs = times(rows, (row) => read(x, y.add(row)).to(arithmetic.element));
        for (let first = 0; first < pixels * channels; first += lanes) {
          const place = elementAt(pass, x, bandIndex).add(first);
          let sums = tops.load(place, lanes);
          for (const [row, left] of lefts.entries()) {
            const [inRow] = scanner.join([left.get()], scanner.withinRun([slice(runs[row], first, lanes)]));
            left.set(scanner.totalOf([inRow], lanes)[0]);
            sums = sums.add(inRow);
            output('target', target).store(elementAt(pass, x, firstRow.add(y).add(row)).add(first), sums.to(target));
          }
          tops.store(place, sums);
        }
      });
    };
    // Rows go in pairs, which halves the traffic to `tops`.
    const end = min(top.add(argument('bandRows')), argument('height'));
    forStep(top, end.and(-2), 2, (y) => sweep(y, 2));
    forRange(end.and(-2), end, (y) => sweep(y, 1));
  },
};
