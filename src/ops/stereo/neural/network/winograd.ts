// A 3×3 layer on the CPU by Winograd's F(4×4, 3×3), at the points 0, ±1, ±2 and ∞: 16 results take 36 products for each
// channel, and not 144. The weights' transform is scaled by 24 along each axis to keep it whole, so all is exact.

import { defineItemKernel, isOutside, param, type Seen } from '../../../../engine/index.js';
import { ceilDivide, times } from '../../../../image/integers.js';
import {
  clamp,
  concat,
  constant,
  forRange,
  forStep,
  max,
  min,
  select,
  type Value,
  workerIndex,
} from '../../../../kernel/index.js';
import { LAYER, type LayerPlanner, layerArguments } from './convolution.js';
import { addTurn, BLOCK, clearBlock, SUM_LANES, storeResults, TURN } from './sums.js';
import type { TrainedLayer } from './weights.js';

/** A square of 6×6 inputs gives 4×4 results, by way of as many terms as it has inputs. */
const SIDE = 6;
const STEP = 4;
const TERMS = SIDE * SIDE;

/** The squares of an item, which lie along a row. */
const SQUARES = 8;

/** Channels in a vector. */
const LANES = 8;

/** The last term is half of what it should be, so that the products of two rows fit 16 bits. `ofSums` doubles it. */
const OF_WEIGHTS = [
  [6, 0, 0],
  [-4, -4, -4],
  [-4, 4, -4],
  [1, 2, 4],
  [1, -2, 4],
  [0, 0, 12],
];

function ofInputs([a, b, c, d, e, f]: readonly Value[]): Value[] {
  const [even, odd] = [e.sub(c), d.sub(b)];
  const [evenAtOne, oddAtOne] = [e.sub(c.shl(2)), d.sub(b.shl(2))];
  const oddAtTwo = odd.add(odd);
  return [
    a.sub(c).shl(2).add(even),
    evenAtOne.add(oddAtOne),
    evenAtOne.sub(oddAtOne),
    even.add(oddAtTwo),
    even.sub(oddAtTwo),
    f.sub(d).sub(odd.shl(2)),
  ];
}

function ofSums([a, b, c, d, e, f]: readonly Value[]): Value[] {
  const [evenAtOne, oddAtOne, evenAtTwo, oddAtTwo] = [b.add(c), b.sub(c), d.add(e), d.sub(e)];
  return [
    a.add(evenAtOne).add(evenAtTwo),
    oddAtOne.add(oddAtTwo.shl(1)),
    evenAtOne.add(evenAtTwo.shl(2)),
    oddAtOne.add(oddAtTwo.shl(2).add(f).shl(1)),
  ];
}

/** A sum times 24² may have wrapped. Multiplying by the inverse of 9, modulo 2³², leaves it times 64, which fits. */
const unscaled = (sum: Value): Value => sum.mul(0x38e38e39).shr(6);

/** By block of results, term, pair of channels and result. */
function transformedWeights({ channels: results, weights: [given] }: TrainedLayer): Int16Array {
  const channels = given.length / (9 * results);
  const all = new Int16Array(results * TERMS * channels);
  for (let term = 0; term < TERMS; term++) {
    for (let tap = 0; tap < 9; tap++) {
      const factor = OF_WEIGHTS[Math.floor(term / SIDE)][Math.floor(tap / 3)] * OF_WEIGHTS[term % SIDE][tap % 3];
      for (let result = 0; result < results; result++) {
        const from = (9 * result + tap) * channels;
        const to = (Math.floor(result / BLOCK) * TERMS + term) * channels * BLOCK + 2 * (result % BLOCK);
        for (let channel = 0; channel < channels; channel++) {
          all[to + (channel & ~1) * BLOCK + (channel & 1)] += factor * given[from + channel];
        }
      }
    }
  }
  return all;
}

const PARAMETERS = {
  layer: LAYER,
  firstRow: param.i32,
  endRow: param.i32,
  /** Each image has tiers of squares, of which the first starts this many rows above it. */
  overhang: param.i32,
  firstTier: param.i32,
  tiersInImage: param.divisor,
  spans: param.divisor,
  /** For each worker: by square, vector of channels and term, the inputs; and by square and term, a block's sums. */
  terms: param.output('i16'),
  sums: param.output('i32'),
};

type Parameters = Seen<typeof PARAMETERS>;

/** An item's squares. `y` is their upper row of results in its image, and `top` that image's first in the tall one. */
interface Span {
  readonly y: Value;
  readonly top: Value;
  readonly firstColumn: Value;
  readonly squares: Value;
}

const squareIndex = (square: Value | number): Value => workerIndex().mul(SQUARES).add(square);

/** A column beyond the tensor's, or a row that its ring does not hold, reaches only results that are dropped. */
function writeTerms({ layer, terms, sums }: Parameters, { y, top, firstColumn, squares }: Span): void {
  const [{ tensor }] = layer.sources;
  const { height, channels, columns } = tensor.layout;
  const rows = times(SIDE, (dy) => y.add(dy - 1));
  const starts = rows.map((row) => tensor.start(top.add(clamp(row, 0, height.value.sub(1))), constant(0, 'i32')));
  const masks = rows.map((row) => select(isOutside(row, height.value), 0, constant(-1, 'i16')));
  // Neighbouring squares share columns, whose transforms wait where the sums will be.
  const [waiting, firstWaiting] = [sums.as('i16'), squareIndex(0).mul(2 * TERMS * BLOCK)];
  forStep(0, channels, LANES, (channel) => {
    forRange(0, squares.mul(STEP).add(SIDE - STEP), (dx) => {
      const place = clamp(firstColumn.add(dx).sub(1), 0, columns.sub(1)).mul(channels).add(channel);
      const inputs = starts.map((start, dy) => tensor.bytes.load(start.add(place), LANES).to('i16').and(masks[dy]));
      waiting.store(firstWaiting.add(dx.mul(SIDE * LANES)), concat(ofInputs(inputs)));
    });
    forRange(0, squares, (square) =>
      forRange(0, SIDE, (dy) => {
        const from = firstWaiting.add(square.mul(STEP * SIDE * LANES)).add(dy.mul(LANES));
        const to = squareIndex(square)
          .mul(channels)
          .add(channel)
          .mul(TERMS)
          .add(dy.mul(SIDE * LANES));
        terms.store(to, concat(ofInputs(times(SIDE, (dx) => waiting.load(from.add(dx * SIDE * LANES), LANES)))));
      }),
    );
  });
}

function writeSums({ layer, terms, sums }: Parameters, { squares }: Span, firstResult: Value): void {
  const { channels } = layer.sources[0].tensor.layout;
  forRange(0, TERMS, (term) => {
    const termWeights = firstResult.mul(TERMS).add(term.mul(BLOCK)).mul(channels);
    forRange(squareIndex(0), squareIndex(squares), (square) => {
      const [from, to] = [
        square.mul(channels.mul(TERMS)).add(term.mul(LANES)),
        square.mul(TERMS * BLOCK).add(term.mul(BLOCK)),
      ];
      clearBlock(sums, to);
      forStep(0, channels, TURN, (channel) => {
        const pairs = times(TURN / LANES, (vector) => from.add(channel.add(vector * LANES).mul(TERMS))).flatMap(
          (start) => times(LANES / 2, (pair) => terms.load(start.add(2 * pair), 2)),
        );
        addTurn(sums, to, pairs, layer.weights.as('i16'), termWeights.add(channel.mul(BLOCK)));
      });
    });
  });
}

function writeResults({ layer, sums, firstRow, endRow }: Parameters, span: Span, firstResult: Value): void {
  const { y, top } = span;
  /** In place, for each vector of a stretch of sums and those that follow it at equal distances. */
  const transform = (start: Value, distance: number): void =>
    forStep(start, start.add(distance), SUM_LANES, (at) => {
      const line = times(SIDE, (step) => sums.load(at.add(step * distance), SUM_LANES));
      for (const [step, sum] of ofSums(line).entries()) sums.store(at.add(step * distance), sum);
    });
  const [first, end] = [
    max(y, 0, firstRow.sub(top)),
    min(y.add(STEP), layer.target.layout.height.value, endRow.sub(top)),
  ];
  forRange(0, span.squares, (square) => {
    const start = squareIndex(square).mul(TERMS * BLOCK);
    transform(start, SIDE * BLOCK);
    forRange(first, end, (row) => {
      const rowStart = start.add(row.sub(y).mul(SIDE * BLOCK));
      transform(rowStart, BLOCK);
      forRange(0, STEP, (dx) => {
        const column = span.firstColumn.add(square.mul(STEP)).add(dx);
        const sumsAt = (result: number, count: number): Value =>
          unscaled(sums.load(rowStart.add(dx.mul(BLOCK)).add(result), count));
        storeResults(layer, top.add(row), column, firstResult, sumsAt);
      });
    });
  });
}

const convolution = defineItemKernel({
  name: 'neuralSquares',
  parameters: PARAMETERS,
  item(index, parameters) {
    const { height, columns, channels } = parameters.layer.target.layout;
    const { quotient: tierInBand, remainder: spanInRow } = parameters.spans.divide(index);
    const { quotient: image, remainder: tier } = parameters.tiersInImage.divide(parameters.firstTier.add(tierInBand));
    const firstColumn = spanInRow.mul(STEP * SQUARES);
    const span = {
      y: tier.mul(STEP).sub(parameters.overhang),
      top: image.mul(height.value),
      firstColumn,
      squares: min(columns.sub(firstColumn).shr(Math.log2(STEP)), SQUARES),
    };
    writeTerms(parameters, span);
    forStep(0, channels, BLOCK, (firstResult) => {
      writeSums(parameters, span, firstResult);
      writeResults(parameters, span, firstResult);
    });
  },
});

/** For a layer whose one source is read `around`. */
export const planLayerInSquares: LayerPlanner = (plan, trained, sources, target) => {
  const layer = layerArguments(plan, trained, { sources, target }, transformedWeights(trained));
  const [{ channels, height }] = sources;
  const spans = ceilDivide(target.columns, STEP * SQUARES);
  const allTerms = plan.traits.threads * SQUARES * TERMS;
  const scratch = { terms: plan.temporary(2 * allTerms * channels), sums: plan.temporary(4 * allTerms * BLOCK) };
  const cost = (SQUARES * TERMS * channels * target.channels) / 3;
  return ({ firstRow, rows }) => {
    const overhang = -(firstRow % height) & (STEP - 1);
    const [endRow, tiersInImage] = [firstRow + rows, ceilDivide(overhang + height, STEP)];
    const [firstTier, lastTier] = [firstRow, endRow - 1].map(
      (row) => Math.floor(row / height) * tiersInImage + Math.floor((overhang + (row % height)) / STEP),
    );
    const args = { layer, firstRow, endRow, overhang, firstTier, tiersInImage, spans, ...scratch };
    plan.forEach(convolution, undefined, spans * (lastTier + 1 - firstTier), args, cost);
  };
};
