// A layer on the CPU, a pixel at a time. The three pixels that a row gives a result are one run of bytes.

import { defineItemKernel, param } from '../../../../engine/index.js';
import { ceilDivide, times } from '../../../../image/integers.js';
import {
  addAll,
  constant,
  forRange,
  forStep,
  min,
  slice,
  type Value,
  variable,
  when,
  workerIndex,
} from '../../../../kernel/index.js';
import { depthOf, firstColumn, forEachSource, LAYER, type LayerPlanner, layerArguments } from './convolution.js';
import { addTurn, BLOCK, clearBlock, storeResults, TURN } from './sums.js';
import { arranged } from './weights.js';

/** The columns of an item. */
const SPAN = 32;

const pairsOf = (channels: Value): Value[] => times(TURN / 2, (pair) => slice(channels, 2 * pair, 2));

const convolution = defineItemKernel({
  name: 'neuralLayer',
  /** `sums` holds a block for each worker and source. */
  parameters: { layer: LAYER, firstRow: param.i32, spans: param.divisor, sums: param.output('i32') },
  item(index, { layer, firstRow, spans, sums }) {
    const { sources, target } = layer;
    const { quotient: rowInBand, remainder: span } = spans.divide(index);
    const [targetRow, spanStart] = [firstRow.add(rowInBand), span.mul(SPAN)];
    const places = sources.map((_, at) => workerIndex().mul(sources.length).add(at).mul(BLOCK));

    forStep(0, target.layout.channels, BLOCK, (first) => {
      // Two columns read the same one of a smaller source, and share its sums.
      const summed = sources.map(() => variable(constant(-1, 'i32')));
      forRange(spanStart, min(spanStart.add(SPAN), target.layout.columns), (column) => {
        forEachSource(layer, targetRow, (source, forEachRow, at) => {
          const [{ tensor, side }, sourceColumn] = [source, firstColumn(source, column)];
          when(summed[at].get().ne(sourceColumn), () => {
            clearBlock(sums, places[at]);
            forEachRow((row, weightsBefore) => {
              const start = tensor.start(row, sourceColumn);
              const weights = first.mul(layer.depth).add(weightsBefore.mul(BLOCK));
              forStep(0, tensor.layout.channels.mul(side), TURN, (channel) => {
                const pairs = pairsOf(tensor.bytes.load(start.add(channel), TURN).to('i16'));
                addTurn(sums, places[at], pairs, layer.weights.as('i16'), weights.add(channel.mul(BLOCK)));
              });
            });
            summed[at].set(sourceColumn);
          });
        });
        storeResults(layer, targetRow, column, first, (at, count) =>
          addAll(places.map((place) => sums.load(place.add(at), count))),
        );
      });
    });
  },
});

export const planLayerOnCpu: LayerPlanner = (plan, trained, sources, target) => {
  const weights = Int16Array.from(arranged(trained, { results: BLOCK, run: 2, alternates: false }));
  const layer = layerArguments(plan, trained, { sources, target }, weights);
  const spans = ceilDivide(target.columns, SPAN);
  const sums = plan.temporary(4 * plan.traits.threads * sources.length * BLOCK);
  const cost = (SPAN * target.channels * depthOf(trained)) / 4;
  return ({ firstRow, rows }) =>
    plan.forEach(convolution, undefined, spans * rows, { layer, firstRow, spans, sums }, cost);
};
