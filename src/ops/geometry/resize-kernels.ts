// Resizing blends rows, then columns, by the tables of resize-taps.ts.

import { consecutive, defineItemKernel, defineKernel, param, type Seen } from '../../engine/index.js';
import { bytesOf, type DType } from '../../image/dtype.js';
import { chunksOf, times } from '../../image/integers.js';
import {
  concat,
  constant,
  deinterleave,
  forRange,
  forStep,
  groupIndex,
  interleave,
  min,
  select,
  slice,
  type Value,
  variable,
  when,
  workerIndex,
} from '../../kernel/index.js';
import { precisionOf, type Tap, weightedSum, weightedSumOver } from './weights.js';

/** One axis's tables. Its taps are a loop, unless `unrolled` repeats their count. */
export const AXIS_TAPS = param.group({
  firsts: param.input('i32'),
  weights: param.input(),
  count: param.i32,
  unrolled: param.fixed<number | undefined>(),
});

/** The images' dtypes differ where one of them is between two stages, and so is not rounded. */
export const STAGE = param.group({
  source: param.inputImage,
  target: param.outputImage,
  x: AXIS_TAPS,
  y: AXIS_TAPS,
  /** The target's rows: in one image, and in all. */
  byHeight: param.divisor,
  rows: param.i32,
});

type Stage = Seen<typeof STAGE>;

/** Output rows that a CPU worker takes together. */
export const BAND = 4;

/** Elements that the CPU takes at a time in each pass. More would spill registers. */
const CPU_RUNS = { rows: 16, columns: 4 };

export function gpuRunOf(dtype: DType): number {
  return Math.max(1, 4 / bytesOf(dtype));
}

function blend(
  { count, unrolled }: Seen<typeof AXIS_TAPS>,
  dtype: DType,
  lanes: number,
  tapAt: (tap: Value, unrolledTap?: number) => Tap,
): Value {
  if (unrolled === undefined) return weightedSumOver(count, { element: precisionOf(dtype), lanes }, dtype, tapAt);
  const taps = times(unrolled, (tap) => tapAt(constant(tap, 'i32'), tap));
  return weightedSum(taps, dtype);
}

/** Reads an output row's blend of input rows, at any elements. */
function rowBlender({ source, y: taps, byHeight }: Stage, row: Value): (elements: Value) => Value {
  const precision = precisionOf(source.dtype);
  const { quotient: image, remainder: y } = byHeight.divide(row);
  const firstRow = image.mul(source.height).add(taps.firsts.load(y));
  return (elements) =>
    blend(taps, source.dtype, elements.lanes, (tap) => ({
      value: source.elements.gather(elements.add(source.rowStart(firstRow.add(tap)))).to(precision),
      weight: taps.weights.as(precision).load(tap.mul(byHeight.value).add(y)),
    }));
}

function columnWeights({ target, x: taps }: Stage, tap: Value, element: Value, lanes: number): Value {
  return taps.weights.as(precisionOf(target.dtype)).load(tap.mul(target.pitch).add(element), lanes);
}

/** For each output row in turn, gives a column tap's blend of input rows. */
type Blender = (row: Value) => (tap: Value, unrolledTap?: number) => Value;

/** For two taps each way. An enlargement's output rows share input rows, which a thread holds until it has passed them. */
function heldRowBlender({ source, x, y: taps, byHeight }: Stage, columns: (tap: Value) => Value): Blender | undefined {
  if (x.unrolled !== 2 || taps.unrolled !== 2) return undefined;
  const precision = precisionOf(source.dtype);
  const elements = concat([0, 1].map((tap) => columns(constant(tap, 'i32'))));
  const load = (row: Value): Value => source.elements.gather(elements.add(source.rowStart(row))).to(precision);
  const held = times(2, () => variable(constant(0, precision).splat(elements.lanes)));
  const heldFirst = variable(constant(-2, 'i32'));
  return (row) => {
    const { quotient: image, remainder: y } = byHeight.divide(row);
    const first = image.mul(source.height).add(taps.firsts.load(y));
    const step = first.sub(heldFirst.get());
    heldFirst.set(first);
    when(step.ne(0), () => {
      held[0].set(held[1].get());
      held[1].set(load(first.add(1)));
      when(step.ne(1), () => held[0].set(load(first)));
    });
    const weightOf = (tap: number): Value => taps.weights.as(precision).load(byHeight.value.mul(tap).add(y));
    const blended = weightedSum(
      held.map((values, tap) => ({ value: values.get(), weight: weightOf(tap) })),
      source.dtype,
    );
    return (_, tap = 0) => slice(blended, (tap * elements.lanes) / 2, elements.lanes / 2);
  };
}

/** An item is a word of each row of a band. */
export const resizeOnGpu = defineItemKernel({
  name: 'resize',
  parameters: { stage: STAGE, runsPerRow: param.divisor, bandRows: param.i32 },
  item(index, { stage, runsPerRow, bandRows }) {
    const { source, target } = stage;
    const lanes = gpuRunOf(target.dtype);
    const { quotient: band, remainder: run } = runsPerRow.divide(index);
    const element = run.mul(lanes);
    const firsts = stage.x.firsts.load(element, lanes);
    const top = band.mul(bandRows);
    const columns = (tap: Value): Value => firsts.add(tap.mul(source.channels));
    const blenderOf: Blender =
      heldRowBlender(stage, columns) ?? ((row) => (tap) => rowBlender(stage, row)(columns(tap)));
    const heldWeights = times(stage.x.unrolled ?? 0, (tap) =>
      columnWeights(stage, constant(tap, 'i32'), element, lanes),
    );
    forRange(top, min(top.add(bandRows), stage.rows), (row) => {
      const blendRows = blenderOf(row);
      const values = blend(stage.x, source.dtype, lanes, (tap, known) => ({
        value: blendRows(tap, known),
        weight: known === undefined ? columnWeights(stage, tap, element, lanes) : heldWeights[known],
      }));
      target.elements.store(target.rowStart(row).add(element), values.saturateTo(target.dtype));
    });
  },
});

/** `interleave`, for f32 in two steps that are one instruction each. */
function zipRows(rows: readonly Value[]): Value {
  if (rows[0].element === 'f64') return interleave(rows);
  return interleave(chunksOf(rows, 2).map((pair) => interleave(pair).bitcast('i64'))).bitcast('f32');
}

/** A group is a band. Its blended rows lie interleaved in scratch memory, so a column's tap is one load for all four. */
export const resizeOnCpu = defineKernel({
  name: 'resize',
  parameters: { stage: STAGE, scratch: param.output(), hasSlotPerBand: param.flag },
  body({ stage, scratch, hasSlotPerBand }, channels: number | undefined) {
    const { source, target } = stage;
    const blendedRows = scratch.as(precisionOf(target.dtype));
    const start = select(hasSlotPerBand, groupIndex(), workerIndex()).mul(source.pitch);
    // Past the image's end, the band repeats its last row.
    const rows = times(BAND, (step) => min(groupIndex().mul(BAND).add(step), stage.rows.sub(1)));
    const blenders = rows.map((row) => rowBlender(stage, row));
    forStep(0, source.pitch, CPU_RUNS.rows, (element) => {
      const blended = blenders.map((blendRows) => blendRows(consecutive(element, CPU_RUNS.rows)));
      blendedRows.store(start.add(element).mul(BAND), zipRows(blended));
    });

    // Where the channels are known, a pixel's elements share its first one's place and weights.
    const shared = channels ?? 1;
    const columnAt = (runStart: Value, step: number): Value => {
      const [element, channel] = [runStart.add(step - (step % shared)), step % shared];
      const first = start.add(stage.x.firsts.load(element)).add(channel);
      return blend(stage.x, source.dtype, BAND, (tap) => ({
        value: blendedRows.load(first.add(tap.mul(channels ?? source.channels)).mul(BAND), BAND),
        weight: columnWeights(stage, tap, element, 1),
      }));
    };
    const storeColumns = (runStart: Value, firstStep: number): void => {
      const element = runStart.add(firstStep);
      const columns = concat(times(CPU_RUNS.columns, (step) => columnAt(runStart, firstStep + step))).saturateTo(
        target.dtype,
      );
      for (const [at, values] of deinterleave(columns, BAND).entries()) {
        target.elements.store(target.rowStart(rows[at]).add(element), values);
      }
    };
    forStep(0, target.pitch, shared * CPU_RUNS.columns, (runStart) =>
      times(shared, (run) => storeColumns(runStart, run * CPU_RUNS.columns)),
    );
  },
});
