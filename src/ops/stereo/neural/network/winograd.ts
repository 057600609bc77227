// A 3×3 layer on the CPU by Winograd's F(2×2, 3×3): four results take 16 products for each channel, and not 36. The
// weights' transform is doubled along each axis to keep it whole, so the sums are exactly four times the plain ones.

import { defineItemKernel, isOutside, param, type Seen } from '../../../../engine/index.js';
import { ceilDivide, times } from '../../../../image/integers.js';
import {
  clamp,
  constant,
  forRange,
  forStep,
  min,
  select,
  type Value,
  variable,
  when,
  workerIndex,
} from '../../../../kernel/index.js';
import { finished, LAYER, type LayerPlanner, layerArguments } from './convolution.js';
import { addProducts, CHANNELS_IN_TURN, TILE } from './cpu.js';
import type { TrainedLayer } from './weights.js';

/** A square of 4×4 inputs gives 2×2 results, by way of as many terms as it has inputs. */
const SIDE = 4;
const TERMS = SIDE * SIDE;

/** The squares of an item, which lie along a row. */
const SQUARES = 16;

/** Channels in a vector. */
const LANES = 8;

const ofWeights = ([a, b, c]: readonly number[]): number[] => [2 * a, a + b + c, a - b + c, 2 * c];
const ofInputs = ([a, b, c, d]: readonly Value[]): Value[] => [a.sub(c), b.add(c), c.sub(b), b.sub(d)];
const ofSums = ([a, b, c, d]: readonly Value[]): Value[] => [a.add(b).add(c), b.sub(c).sub(d)];

/** Transforms the rows, and then the columns. */
function bothWays<T>(rows: readonly T[][], transform: (line: readonly T[]) => T[]): T[][] {
  const transposed = (lines: readonly T[][]): T[][] => lines[0].map((_, at) => lines.map((line) => line[at]));
  return transposed(transposed(rows.map(transform)).map(transform));
}

/** By block of results, term, pair of channels and result. */
function transformedWeights({ channels: results, weights: [given] }: TrainedLayer): Int16Array {
  const channels = given.length / (9 * results);
  const all = new Int16Array(results * TERMS * channels);
  for (let result = 0; result < results; result++) {
    const [block, within] = [Math.floor(result / TILE.results), result % TILE.results];
    for (let channel = 0; channel < channels; channel++) {
      const taps = times(3, (y) => times(3, (x) => given[(9 * result + 3 * y + x) * channels + channel]));
      const terms = bothWays(taps, ofWeights);
      for (let term = 0; term < TERMS; term++) {
        const pair = (block * TERMS + term) * channels + (channel & ~1);
        all[pair * TILE.results + 2 * within + (channel & 1)] = terms[term >> 2][term & 3];
      }
    }
  }
  return all;
}

const PARAMETERS = {
  layer: LAYER,
  firstRow: param.i32,
  endRow: param.i32,
  /** Each image's rows are paired from its top. */
  firstPair: param.i32,
  pairsInImage: param.divisor,
  spans: param.divisor,
  /** For each worker, by square and term: the inputs' channels, and a block's sums. */
  terms: param.output('i16'),
  sums: param.output('i32'),
};

type Parameters = Seen<typeof PARAMETERS>;

/** An item's squares. `y` is their upper row of results in its image, and `row` the same in the tall image. */
interface Span {
  readonly y: Value;
  readonly row: Value;
  readonly firstColumn: Value;
  readonly squares: Value;
}

/** Where a square's first term is in the worker's scratch memory, counted in terms. */
const firstTermOf = (square: Value): Value => workerIndex().mul(SQUARES).add(square).mul(TERMS);

/** A column beyond the tensor's, or a row that its ring does not hold, reaches only results that are dropped. */
function writeTerms({ layer, terms }: Parameters, { y, row, firstColumn, squares }: Span): void {
  const [{ tensor }] = layer.sources;
  const { height, channels, columns } = tensor.layout;
  forRange(0, squares, (square) => {
    const columnAt = (dx: number): Value => clamp(firstColumn.add(square.mul(2)).add(dx - 1), 0, columns.sub(1));
    // Outside the image, a row is read from the border's zeros.
    const starts = times(SIDE, (dy) => {
      const isBeyond = isOutside(y.add(dy - 1), height.value);
      return times(SIDE, (dx) =>
        tensor.start(select(isBeyond, row, row.add(dy - 1)), select(isBeyond, 0, columnAt(dx))),
      );
    });
    forStep(0, channels, LANES, (channel) => {
      const inputs = starts.map((line) => line.map((start) => tensor.bytes.load(start.add(channel), LANES).to('i16')));
      for (const [term, value] of bothWays(inputs, ofInputs).flat().entries()) {
        terms.store(firstTermOf(square).add(term).mul(channels).add(channel), value);
      }
    });
  });
}

function writeSums({ layer, terms, sums }: Parameters, { squares }: Span, firstResult: Value): void {
  const { channels } = layer.sources[0].tensor.layout;
  forRange(0, TERMS, (term) => {
    const termWeights = firstResult.mul(TERMS).add(term.mul(TILE.results)).mul(channels);
    forStep(0, squares, TILE.pixels, (square) => {
      const places = times(TILE.pixels, (next) => firstTermOf(square.add(next)).add(term));
      const totals = places.map(() => variable(constant(0, 'i32').splat(TILE.results)));
      forStep(0, channels, CHANNELS_IN_TURN, (at) => {
        const inputs = places.map((place) => terms.load(place.mul(channels).add(at), CHANNELS_IN_TURN));
        addProducts(totals, inputs, layer.weights.as('i16'), termWeights.add(at.mul(TILE.results)));
      });
      for (const [at, place] of places.entries()) sums.store(place.mul(TILE.results), totals[at].get());
    });
  });
}

function writeResults({ layer, sums, firstRow, endRow }: Parameters, span: Span, firstResult: Value): void {
  const { target } = layer;
  for (let dy = 0; dy < 2; dy++) {
    const row = span.row.add(dy);
    when(row.ge(firstRow).and(row.lt(endRow)).and(span.y.add(dy).lt(target.layout.height.value)), () =>
      forRange(0, span.squares, (square) => {
        const termAt = (term: number): Value =>
          sums.load(firstTermOf(square).add(term).mul(TILE.results), TILE.results);
        const columns = times(SIDE, (x) => ofSums(times(SIDE, (y) => termAt(SIDE * y + x)))[dy]);
        for (const [dx, sum] of ofSums(columns).entries()) {
          const column = span.firstColumn.add(square.mul(2)).add(dx);
          target.bytes.store(
            target.start(row, column).add(firstResult),
            finished(layer, column, firstResult, sum.shr(2)),
          );
        }
      }),
    );
  }
}

const convolution = defineItemKernel({
  name: 'neuralSquares',
  parameters: PARAMETERS,
  item(index, parameters) {
    const { height, columns, channels } = parameters.layer.target.layout;
    const { quotient: pairInBand, remainder: spanInRow } = parameters.spans.divide(index);
    const { quotient: image, remainder: pair } = parameters.pairsInImage.divide(parameters.firstPair.add(pairInBand));
    const [y, firstColumn] = [pair.mul(2), spanInRow.mul(2 * SQUARES)];
    const span = {
      y,
      row: image.mul(height.value).add(y),
      firstColumn,
      squares: min(columns.sub(firstColumn).shr(1), SQUARES),
    };
    writeTerms(parameters, span);
    forStep(0, channels, TILE.results, (firstResult) => {
      writeSums(parameters, span, firstResult);
      writeResults(parameters, span, firstResult);
    });
  },
});

/** For a layer whose one source is read `around`. */
export const planLayerInSquares: LayerPlanner = (plan, trained, sources, target) => {
  const layer = layerArguments(plan, trained, { sources, target }, transformedWeights(trained));
  const [{ channels }] = sources;
  const [spans, pairsInImage] = [ceilDivide(target.columns, 2 * SQUARES), ceilDivide(target.height, 2)];
  const pairOf = (row: number): number => Math.floor(row / target.height) * pairsInImage + ((row % target.height) >> 1);
  const allTerms = plan.traits.threads * SQUARES * TERMS;
  const scratch = { terms: plan.temporary(2 * allTerms * channels), sums: plan.temporary(4 * allTerms * TILE.results) };
  const cost = (SQUARES * TERMS * channels * target.channels) / 3;
  return ({ firstRow, rows }) => {
    const [endRow, firstPair] = [firstRow + rows, pairOf(firstRow)];
    const args = { layer, firstRow, endRow, firstPair, pairsInImage, spans, ...scratch };
    plan.forEach(convolution, undefined, spans * (pairOf(endRow - 1) + 1 - firstPair), args, cost);
  };
};
