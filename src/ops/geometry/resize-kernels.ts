// Resizing blends rows, then columns, by the tables of resize-taps.ts.

import type { Kernel } from '../../engine/index.js';
import { consecutive, type ItemKernel } from '../../engine/index.js';
import { bytesOf, type DType } from '../../image/dtype.js';
import { chunksOf, times } from '../../image/integers.js';
import {
  argument,
  concat,
  constant,
  Divisor,
  deinterleave,
  forRange,
  forStep,
  groupIndex,
  input,
  interleave,
  min,
  output,
  select,
  type Value,
  workerIndex,
} from '../../kernel/index.js';
import { precisionOf, type Tap, weightedSum, weightedSumOver } from './weights.js';

export interface ResizeVariant {
  /** The dtypes differ where a stage's input or result is not rounded. */
  readonly from: DType;
  readonly to: DType;
  /** Taps along each axis to unroll, or 0 to loop over as many as the launch says. */
  readonly x: number;
  readonly y: number;
}

/** Output rows that a CPU worker takes together, as does a GPU thread when there are plenty. */
export const BAND = 4;

/** Elements that the CPU takes at a time in each pass. More would spill registers. */
const CPU_RUNS = { rows: 16, columns: 4 };

export function gpuRunOf(dtype: DType): number {
  return Math.max(1, 4 / bytesOf(dtype));
}

function blend(axis: 'x' | 'y', variant: ResizeVariant, lanes: number, tapAt: (tap: Value) => Tap): Value {
  const { from: dtype, [axis]: unrolled } = variant;
  if (unrolled === 0)
    return weightedSumOver(argument(`${axis}Taps`), { element: precisionOf(dtype), lanes }, dtype, tapAt);
  return weightedSum(
    times(unrolled, (tap) => tapAt(constant(tap, 'i32'))),
    dtype,
  );
}

function pitchOf(image: 'source' | 'target'): Value {
  return argument(`${image}Pitch`).assumeMultipleOf(16);
}

/** Reads an output row's blend of input rows, at any elements. */
function rowBlender(row: Value, variant: ResizeVariant): (elements: Value) => Value {
  const precision = precisionOf(variant.from);
  const byHeight = new Divisor('byHeight');
  const { quotient: image, remainder: y } = byHeight.divide(row);
  const firstRow = image.mul(argument('sourceHeight')).add(input('yFirsts', 'i32').load(y));
  return (elements) =>
    blend('y', variant, elements.lanes, (tap) => ({
      value: input('source', variant.from)
        .gather(elements.add(firstRow.add(tap).mul(pitchOf('source'))))
        .to(precision),
      weight: input('yWeights', precision).load(tap.mul(byHeight.value).add(y)),
    }));
}

function columnWeights(tap: Value, element: Value, lanes: number, dtype: DType): Value {
  return input('xWeights', precisionOf(dtype)).load(tap.mul(pitchOf('target')).add(element), lanes);
}

/** The band's rows. Past the image's end they repeat its last row. */
function rowsOfBand(band: Value): Value[] {
  return times(BAND, (step) => min(band.mul(BAND).add(step), argument('rows').sub(1)));
}

/** An item is a word of each row of a band. */
export const resizeOnGpu: ItemKernel<ResizeVariant> = {
  name: 'resize',
  item(index, variant) {
    const { to: dtype } = variant;
    const lanes = gpuRunOf(dtype);
    const { quotient: band, remainder: run } = new Divisor('byRunsPerRow').divide(index);
    const element = run.mul(lanes);
    const firsts = input('xFirsts', 'i32').load(element, lanes);
    const resizeRow = (row: Value): void => {
      const blendRows = rowBlender(row, variant);
      const values = blend('x', variant, lanes, (tap) => ({
        value: blendRows(firsts.add(tap.mul(argument('channels')))),
        weight: columnWeights(tap, element, lanes, dtype),
      }));
      output('target', dtype).store(row.mul(pitchOf('target')).add(element), values.saturateTo(dtype));
    };
    const top = band.mul(argument('bandRows'));
    forRange(top, min(top.add(argument('bandRows')), argument('rows')), resizeRow);
  },
};

/** `interleave`, for f32 in two steps that are one instruction each. */
function zipRows(rows: readonly Value[]): Value {
  if (rows[0].element === 'f64') return interleave(rows);
  return interleave(chunksOf(rows, 2).map((pair) => interleave(pair).bitcast('i64'))).bitcast('f32');
}

/** A group is a band. Its blended rows lie interleaved in scratch memory, so a column's tap is one load for all four. */
export const resizeOnCpu: Kernel<ResizeVariant> = {
  name: 'resize',
  body(variant) {
    const { to: dtype } = variant;
    const scratch = output('scratch', precisionOf(dtype));
    const start = select(argument('hasSlotPerBand', 'bool'), groupIndex(), workerIndex()).mul(pitchOf('source'));
    const rows = rowsOfBand(groupIndex());
    const blenders = rows.map((row) => rowBlender(row, variant));
    forStep(0, pitchOf('source'), CPU_RUNS.rows, (element) => {
      const blended = blenders.map((blendRows) => blendRows(consecutive(element, CPU_RUNS.rows)));
      scratch.store(start.add(element).mul(BAND), zipRows(blended));
    });

    const columnAt = (element: Value): Value => {
      const first = start.add(input('xFirsts', 'i32').load(element));
      return blend('x', variant, BAND, (tap) => ({
        value: scratch.load(first.add(tap.mul(argument('channels'))).mul(BAND), BAND),
        weight: columnWeights(tap, element, 1, dtype),
      }));
    };
    forStep(0, pitchOf('target'), CPU_RUNS.columns, (element) => {
      const columns = concat(times(CPU_RUNS.columns, (step) => columnAt(element.add(step)))).saturateTo(dtype);
      for (const [at, values] of deinterleave(columns, BAND).entries()) {
        output('target', dtype).store(rows[at].mul(pitchOf('target')).add(element), values);
      }
    });
  },
};
