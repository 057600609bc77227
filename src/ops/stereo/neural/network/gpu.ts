// A layer on a GPU. A thread keeps a tile of sums in registers. Its pixels lie far apart in one row, so that
// neighbouring threads load neighbouring bytes, and they all load the same weights.

import { defineItemKernel, isOutside, param } from '../../../../engine/index.js';
import { times } from '../../../../image/integers.js';
import { clamp, concat, constant, dot, forStep, select, slice, variable } from '../../../../kernel/index.js';
import {
  depthOf,
  firstColumn,
  forEachSource,
  LAYER,
  type LayerPlanner,
  layerArguments,
  scaled,
} from './convolution.js';
import { GROUP } from './tensor.js';
import { arranged } from './weights.js';

interface Tile {
  readonly pixels: number;
  readonly results: number;
}

/** A larger tile loads less for each product, and a smaller one leaves more threads to hide the wait for loads. */
const TILES: readonly Tile[] = [
  { pixels: 4, results: 16 },
  { pixels: 2, results: 8 },
  { pixels: 1, results: 4 },
];

/** A tile is taken if it leaves this share of the threads that fill the device. */
const LEAST_OCCUPANCY = 1 / 10;

const convolution = defineItemKernel({
  name: 'neuralLayer',
  parameters: { layer: LAYER, firstRow: param.i32, tilesInRow: param.divisor, blocks: param.divisor },
  item(index, { layer, firstRow, tilesInRow, blocks }, { pixels, results }: Tile) {
    const { quotient: rowAndBlock, remainder: tile } = tilesInRow.divide(index);
    const { quotient: rowInBand, remainder: block } = blocks.divide(rowAndBlock);
    const [targetRow, first] = [firstRow.add(rowInBand), block.mul(results)];
    const columns = times(pixels, (pixel) => tile.add(tilesInRow.value.mul(pixel)));
    const sums = columns.map(() => variable(constant(0, 'i32').splat(results)));

    forEachSource(layer, targetRow, (source, forEachRow) =>
      forEachRow((row, weightsBefore) => {
        const { tensor, side } = source;
        const starts = columns.map((column) => tensor.start(row, firstColumn(source, column)));
        const rowWeights = first.mul(layer.depth).add(weightsBefore.mul(results));
        // Two groups in each turn put more loads in flight, where that is little code.
        const groupsInTurn = side * pixels * results > 64 ? 1 : 2;
        forStep(0, tensor.layout.channels.shr(Math.log2(GROUP)), groupsInTurn, (firstGroup) => {
          const turnWeights = rowWeights.add(firstGroup.mul(side * results * GROUP));
          for (let tap = 0; tap < groupsInTurn * side; tap++) {
            const groupStart = firstGroup.add(Math.floor(tap / side)).mul(tensor.steps.group);
            const weights = layer.weights.as('i8').load(turnWeights.add(tap * results * GROUP), results * GROUP);
            for (const [pixel, start] of starts.entries()) {
              const inputs = tensor.bytes.load(start.add(groupStart).add((tap % side) * GROUP), GROUP);
              const added = times(results, (result) =>
                times(GROUP / 4, (word) => 4 * word).reduce(
                  (sum, at) => dot(slice(inputs, at, 4), slice(weights, result * GROUP + at, 4), sum),
                  slice(sums[pixel].get(), result, 1),
                ),
              );
              sums[pixel].set(concat(added));
            }
          }
        });
      }),
    );

    const { target } = layer;
    const channelStart = first
      .shr(Math.log2(GROUP))
      .mul(target.steps.group)
      .add(first.and(GROUP - 1));
    for (const [pixel, column] of columns.entries()) {
      const start = target.start(targetRow, column).add(channelStart).assumeMultipleOf(results);
      const clamped = clamp(scaled(layer, first, sums[pixel].get()), layer.least, 127);
      target.bytes.store(start, select(isOutside(column.sub(1), target.layout.width), 0, clamped).fitTo('i8'));
    }
  },
});

export const planLayerOnGpu: LayerPlanner = (plan, trained, sources, target, bandRows) => {
  const threadsFor = ({ pixels, results }: Tile, rows: number): number =>
    (target.columns / pixels) * (target.channels / results) * rows;
  const tile = TILES.find((each) => threadsFor(each, bandRows) >= plan.traits.threads * LEAST_OCCUPANCY) ?? TILES[2];
  const weights = arranged(trained, { results: tile.results, run: GROUP, alternates: true });
  const layer = layerArguments(plan, trained, { sources, target }, weights);
  const [tilesInRow, blocks] = [target.columns / tile.pixels, target.channels / tile.results];
  const cost = (tile.pixels * tile.results * depthOf(trained)) / 3;
  return ({ firstRow, rows }) =>
    plan.forEach(convolution, tile, threadsFor(tile, rows), { layer, firstRow, tilesInRow, blocks }, cost);
};
