// A layer on the CPU, which multiplies 16-bit lanes. A pair of channels is repeated across a vector, and meets the
// weights of four results. The three pixels that a row gives a result are one run of bytes.

import { defineItemKernel, param } from '../../../../engine/index.js';
import { ceilDivide, times } from '../../../../image/integers.js';
import {
  constant,
  dot,
  forStep,
  type Memory,
  min,
  repeatAll,
  slice,
  type Value,
  type Variable,
  variable,
} from '../../../../kernel/index.js';
import {
  depthOf,
  finished,
  firstColumn,
  forEachSourceRow,
  LAYER,
  type LayerPlanner,
  layerArguments,
} from './convolution.js';
import { arranged } from './weights.js';

/** Its sums take half of x64's vector registers. */
export const TILE = { pixels: 2, results: 16 };

export const CHANNELS_IN_TURN = 4;

/** The columns of an item. */
const SPAN = 32;

/** One turn for a tile. Its weights lie from `start` on, by pair of channels and then by result. */
export function addProducts(sums: readonly Variable[], inputs: readonly Value[], weights: Memory, start: Value): void {
  for (let pair = 0; pair < CHANNELS_IN_TURN; pair += 2) {
    const factors = weights.load(start.add(pair * TILE.results), 2 * TILE.results);
    for (const [pixel, input] of inputs.entries()) {
      sums[pixel].update((sum) => dot(repeatAll(slice(input, pair, 2), TILE.results), factors, sum));
    }
  }
}

const convolution = defineItemKernel({
  name: 'neuralLayer',
  parameters: { layer: LAYER, firstRow: param.i32, spans: param.divisor },
  item(index, { layer, firstRow, spans }) {
    const { pixels, results } = TILE;
    const { target } = layer;
    const { quotient: rowInBand, remainder: span } = spans.divide(index);
    const [targetRow, spanStart] = [firstRow.add(rowInBand), span.mul(SPAN)];

    forStep(spanStart, min(spanStart.add(SPAN), target.layout.columns), pixels, (tile) => {
      const columns = times(pixels, (pixel) => tile.add(pixel));
      forStep(0, target.layout.channels, results, (first) => {
        const sums = columns.map(() => variable(constant(0, 'i32').splat(results)));
        forEachSourceRow(layer, targetRow, (source, row, weightsBefore) => {
          const { tensor, side } = source;
          const starts = columns.map((column) => tensor.start(row, firstColumn(source, column)));
          const rowWeights = first.mul(layer.depth).add(weightsBefore.mul(results));
          forStep(0, tensor.layout.channels.mul(side), CHANNELS_IN_TURN, (at) => {
            const inputs = starts.map((start) => tensor.bytes.load(start.add(at), CHANNELS_IN_TURN).to('i16'));
            addProducts(sums, inputs, layer.weights.as('i16'), rowWeights.add(at.mul(results)));
          });
        });
        for (const [pixel, column] of columns.entries()) {
          target.bytes.store(
            target.start(targetRow, column).add(first),
            finished(layer, column, first, sums[pixel].get()),
          );
        }
      });
    });
  },
});

export const planLayerOnCpu: LayerPlanner = (plan, trained, sources, target) => {
  const weights = Int16Array.from(arranged(trained, { results: TILE.results, run: 2, alternates: false }));
  const layer = layerArguments(plan, trained, { sources, target }, weights);
  const spans = ceilDivide(target.columns, SPAN);
  const cost = (SPAN * target.channels * depthOf(trained)) / 4;
  return ({ firstRow, rows }) => plan.forEach(convolution, undefined, spans * rows, { layer, firstRow, spans }, cost);
};
