// Integrals in bands of rows. A first pass sums each band's columns; scanned both ways, those sums are the integral's row
// above each band. The second pass adds each row's running sum to the row above, so the result is written only once.

import { consecutive, defineItemKernel, defineKernel, Position, param, type Seen } from '../../engine/index.js';
import { times } from '../../image/integers.js';
import {
  type Element,
  foldLanes,
  forRange,
  forStep,
  globalIndex,
  isNarrow,
  min,
  slice,
  Team,
  type Value,
  variable,
  when,
} from '../../kernel/index.js';
import { combineRuns } from '../reduce/accumulators.js';
import { combineAll, combinerOf } from '../reduce/operators.js';
import { SCAN_GROUP_SIZE } from './kernels.js';
import { Scanner, sumOf } from './running.js';

/** Bands have a multiple of this many rows. */
export const BAND_STEP = 4;

/** The image to sum, which has a first row and column of zeros, in bands numbered through the whole batch. */
export const BANDS = param.seenAs(
  param.group({
    addends: param.fused,
    /** The type to add in. */
    element: param.fixed<Element>(),
    /** In one run. */
    pixels: param.fixed<number>(),
    bandRows: param.i32,
    byBands: param.divisor,
  }),
  ({ addends, element, pixels, bandRows, byBands }) => {
    const { channels, height, rowPixels } = addends;
    const allChannels = times(channels, (channel) => channel);
    return {
      element,
      pixels,
      bandRows,
      channels,
      height,
      rowPixels,
      scanner: new Scanner(sumOf(element), channels),
      /** The first element of a pixel, in a buffer with the result's row pitch. */
      elementAt: (x: Value, row: Value): Value => row.mul(rowPixels).add(x).mul(channels),
      band(index: Value) {
        const { quotient: batch, remainder: band } = byBands.divide(index);
        const read = (x: Value, y: Value): Value =>
          addends.at(new Position({ x: consecutive(x, pixels), y, batch }, pixels, allChannels));
        return { top: band.mul(bandRows), firstRow: batch.mul(height), read };
      },
    };
  },
);

/** On a GPU, a team takes one tile of a band, and goes down it. */
const TILED_BANDS = { bands: BANDS, tileCount: param.i32, byTiles: param.divisor };

interface TileVariant {
  readonly teamSize: number;
  readonly readAhead: number;
}

/** A thread's run in one row of its tile. */
interface TileRow {
  readonly run: Value;
  /** Counted through the whole batch. */
  readonly row: Value;
  /** The row's place in a table that has a pixel for each row of each tile. */
  readonly place: Value;
  readonly stores: Value;
}

/** Spare threads and rows repeat the last ones, and store nothing, so that every thread reaches every exchange. */
function ownTile({ bands, tileCount, byTiles }: Seen<typeof TILED_BANDS>, { teamSize, readAhead }: TileVariant) {
  const { element, pixels, bandRows, channels, height, rowPixels } = bands;
  const team = new Team(teamSize);
  const index = globalIndex().shr(Math.log2(teamSize));
  const { quotient: bandIndex, remainder: tile } = byTiles.divide(min(index, tileCount.sub(1)));
  const { top, firstRow, read } = bands.band(bandIndex);
  const wantedX = tile.mul(teamSize).add(team.member).mul(pixels);
  const x = min(wantedX, rowPixels.sub(pixels)).assumeMultipleOf(pixels);
  const hasWork = index.lt(tileCount).and(wantedX.lt(rowPixels));
  const rowAt = (wantedY: Value): TileRow => {
    const y = min(wantedY, height.sub(1));
    const row = firstRow.add(y);
    const place = row.mul(byTiles.value).add(tile).mul(channels);
    return { run: read(x, y).to(element), row, place, stores: hasWork.and(wantedY.lt(height)) };
  };
  const goDown = (visit: (rows: TileRow[]) => void): void =>
    forStep(0, bandRows, readAhead, (done) => visit(times(readAhead, (step) => rowAt(top.add(done).add(step)))));
  return { team, x, hasWork, bandPlace: bands.elementAt(x, bandIndex), goDown };
}

/** The GPU's first pass also sums each row of each tile. Scanned along x, those sums are what lies to a tile's left. */
export const sumTiles = defineKernel({
  name: 'integralTiles',
  groupSize: SCAN_GROUP_SIZE,
  parameters: { ...TILED_BANDS, columnSums: param.output(), rowSums: param.output() },
  body({ columnSums, rowSums, ...tiled }, variant: TileVariant) {
    const { element, pixels, channels, scanner } = tiled.bands;
    const { team, hasWork, bandPlace, goDown } = ownTile(tiled, variant);
    const add = combinerOf('sum');
    const above = variable(scanner.nothing(pixels * channels)[0]);
    goDown((rows) => {
      for (const { run, place, stores } of rows) {
        above.update((sums) => sums.add(run));
        const own = foldLanes(run, add, channels);
        const total = element === 'u32' || element === 'i32' ? team.sum(own) : team.reduce(own, add);
        when(stores.and(team.member.eq(0)), () => rowSums.as(element).store(place, total));
      }
    });
    when(hasWork, () => columnSums.as(element).store(bandPlace, above.get()));
  },
});

export const integrateTiles = defineKernel({
  name: 'integral',
  groupSize: SCAN_GROUP_SIZE,
  parameters: { ...TILED_BANDS, tops: param.input(), lefts: param.input(), target: param.outputImage },
  body({ tops, lefts, target, ...tiled }, variant: TileVariant) {
    const { element, pixels, channels, scanner, elementAt } = tiled.bands;
    const { team, x, bandPlace, goDown } = ownTile(tiled, variant);
    const above = variable(tops.as(element).load(bandPlace, pixels * channels));
    goDown((rows) => {
      const toLeft = rows.map(({ place }) => lefts.as(element).load(place, channels));
      for (const [step, { run, row, stores }] of rows.entries()) {
        const scanned = scanner.withinRun([run]);
        const { before } = scanner.withinTeam(team, scanner.totalOf(scanned));
        above.update((sums) => sums.add(scanner.join(scanner.join([toLeft[step]], before), scanned)[0]));
        when(stores, () => target.elements.store(elementAt(x, row), above.get().to(target.dtype)));
      }
    });
  },
});

/** The CPU's first pass. The last band of an image is above no other, so it is left out. */
export const sumBandColumns = defineItemKernel({
  name: 'integralBands',
  parameters: { bands: BANDS, columnSums: param.output() },
  item(bandIndex, { bands, columnSums }) {
    const { element, pixels, channels, scanner, elementAt } = bands;
    const { top, read } = bands.band(bandIndex);
    const [sums, end] = [columnSums.as(element), top.add(bands.bandRows)];
    const eachRun = (visit: (x: Value) => void): void => forStep(0, bands.rowPixels, pixels, visit);
    const [zeros] = scanner.nothing(pixels * channels);
    eachRun((x) => sums.store(elementAt(x, bandIndex), zeros));
    when(end.lt(bands.height), () =>
      forStep(top, end, BAND_STEP, (y) =>
        eachRun((x) => {
          const runs = times(BAND_STEP, (step) => read(x, y.add(step)));
          const widened = (): Value[] => runs.map((run) => run.to(element));
          const total = isNarrow(runs[0].element) ? combineRuns('sum', runs) : combineAll(widened(), combinerOf('sum'));
          const place = elementAt(x, bandIndex);
          sums.store(place, sums.load(place, zeros.lanes).add(total.to(element)));
        }),
      ),
    );
  },
});

/** The CPU's second pass, which keeps the row above in the band's row of `tops`. */
export const integrateBand = defineItemKernel({
  name: 'integral',
  parameters: { bands: BANDS, tops: param.output(), target: param.outputImage },
  item(bandIndex, { bands, tops, target }) {
    const { element, pixels, channels, scanner, elementAt } = bands;
    const { top, firstRow, read } = bands.band(bandIndex);
    const above = tops.as(element);
    // Four pixels are scanned at a time, which takes the fewest shuffles.
    const lanes = 4 * channels;

    const sweep = (y: Value, rows: number): void => {
      const lefts = times(rows, () => variable(scanner.nothing(lanes)[0]));
      forStep(0, bands.rowPixels, pixels, (x) => {
        const runs = times(rows, (row) => read(x, y.add(row)).to(element));
        for (let first = 0; first < pixels * channels; first += lanes) {
          const place = elementAt(x, bandIndex).add(first);
          let sums = above.load(place, lanes);
          for (const [row, left] of lefts.entries()) {
            const [inRow] = scanner.join([left.get()], scanner.withinRun([slice(runs[row], first, lanes)]));
            left.set(scanner.totalOf([inRow], lanes)[0]);
            sums = sums.add(inRow);
            target.elements.store(elementAt(x, firstRow.add(y).add(row)).add(first), sums.to(target.dtype));
          }
          above.store(place, sums);
        }
      });
    };
    // Rows go in pairs, which halves the traffic to `tops`.
    const end = min(top.add(bands.bandRows), bands.height);
    forStep(top, end.and(-2), 2, (y) => sweep(y, 2));
    forRange(end.and(-2), end, (y) => sweep(y, 1));
  },
});
