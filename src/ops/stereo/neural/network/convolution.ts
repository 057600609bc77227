// What the two schedules of a layer share: their parameters, the rows and columns that they read, and their ending.

import { type Given, type Launcher, param, type Seen } from '../../../../engine/index.js';
import { forRange, max, min, type Operand, type Value } from '../../../../kernel/index.js';
import type { Band } from '../../sgm/bands.js';
import { centresOf, type Reading, sideOf } from './layers.js';
import { INPUT_TENSOR, OUTPUT_TENSOR, type Tensor } from './tensor.js';
import { SCALE_BITS, type TrainedLayer } from './weights.js';

/** Strides are numbers, so that few kernels serve all layers. */
const SOURCE = param.group({
  tensor: INPUT_TENSOR,
  side: param.fixed<1 | 3>(),
  twiceStride: param.i32,
  lastCentre: param.group({ x: param.i32, y: param.i32 }),
});

export const LAYER = param.group({
  sources: param.list(SOURCE),
  target: OUTPUT_TENSOR,
  weights: param.input(),
  /** Weights for one result. */
  depth: param.multipleOf(32),
  /** All results' scales, and then their offsets. */
  endings: param.input('i32'),
  least: param.i32,
});

export type LayerView = Seen<typeof LAYER>;
type SourceView = Seen<typeof SOURCE>;

/** A layer with its tensors. It records the launch that computes some of its rows. */
export type LayerPlanner = (
  plan: Launcher,
  layer: TrainedLayer,
  sources: readonly Tensor[],
  target: Tensor,
  bandRows: number,
) => (band: Band) => void;

export function depthOf({ weights, channels }: TrainedLayer): number {
  return weights.reduce((total, { length }) => total + length, 0) / channels;
}

function sourceArguments(tensor: Tensor, reading: Reading): Given<typeof SOURCE> {
  const [x, y] = [tensor.width, tensor.height].map((length) => centresOf(reading, length));
  return { tensor, side: sideOf(reading), twiceStride: 2 * x.stride, lastCentre: { x: x.last, y: y.last } };
}

export function layerArguments(
  plan: Launcher,
  layer: TrainedLayer,
  tensors: { sources: readonly Tensor[]; target: Tensor },
  weights: ArrayBufferView,
): Given<typeof LAYER> {
  return {
    sources: layer.sources.map(({ reading }, at) => sourceArguments(tensors.sources[at], reading)),
    target: tensors.target,
    weights: plan.constant(weights),
    depth: depthOf(layer),
    endings: plan.constant(Int32Array.from([...layer.scales, ...layer.offsets])),
    least: layer.least,
  };
}

/** The first coordinate that a result's pixel reads in a source. It is −1 at the edge. */
function firstRead({ side, twiceStride, lastCentre }: SourceView, axis: 'x' | 'y', coordinate: Value): Value {
  return min(coordinate.mul(twiceStride).shr(1), lastCentre[axis]).sub(side >> 1);
}

/** The first column that a result's column reads. The border's results are dropped, so they read a neighbour's. */
export function firstColumn(source: SourceView, column: Value): Value {
  return firstRead(source, 'x', max(column.sub(1), 0)).add(1);
}

/** Visits the rows of a source that a result's row reads. `weightsBefore` counts one result's weights for all earlier rows. */
type RowWalk = (visit: (row: Value, weightsBefore: Value) => void) => void;

/** Rows outside the image are left out. */
export function forEachSource(
  { sources, target }: LayerView,
  targetRow: Value,
  visit: (source: SourceView, forEachRow: RowWalk, index: number) => void,
): void {
  const { quotient: image, remainder: y } = target.layout.height.divide(targetRow);
  let before = y.mul(0);
  for (const [index, source] of sources.entries()) {
    const { height, channels } = source.tensor.layout;
    const [side, top] = [source.side, firstRead(source, 'y', y)];
    const first = image.mul(height.value).add(top);
    const forEachRow: RowWalk = (visitRow) => {
      const visitAt = (dy: Operand): void => visitRow(first.add(dy), before.add(channels.mul(side).mul(dy)));
      if (side === 1) visitAt(0);
      else forRange(max(top.neg(), 0), min(height.value.sub(top), side), visitAt);
    };
    visit(source, forEachRow, index);
    before = before.add(channels.mul(side * side));
  }
}

/** Some consecutive results from their sums, before they are clamped. */
export function scaled({ target, endings }: LayerView, first: Value, sums: Value): Value {
  const [scales, offsets] = [first, first.add(target.layout.channels)].map((start) => endings.load(start, sums.lanes));
  return sums.mul(scales).add(offsets).shr(SCALE_BITS);
}
