// Sums of the elements, and of their squares, in every whole window: sliding along rows, then down columns.

import { consecutive, type ItemKernel, type PlanBuffer } from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import { ceilDivide, roundUp, times } from '../../image/integers.js';
import {
  argument,
  concat,
  constant,
  divisorArgument,
  foldLanes,
  forRange,
  forStep,
  input,
  laneOf,
  min,
  output,
  select,
  slice,
  type Value,
  variable,
} from '../../kernel/index.js';
import { aligned, type Band, bytesOfSum, type Match, SLOTS, type SumType, sizesOf, unravel } from './job.js';

/** Each lane becomes the sum of itself and those before it. */
function runningSums(value: Value): Value {
  let sums = value;
  for (let distance = 1; distance < value.lanes; distance *= 2) {
    sums = sums.add(concat([constant(0, value.element).splat(distance), slice(sums, 0, value.lanes - distance)]));
  }
  return sums;
}

const slideAlongRows: ItemKernel<{ dtype: DType; type: SumType; lanes: number }> = {
  name: 'matchRowSums',
  item(index, { dtype, type, lanes }) {
    const [run, row, channel] = unravel(index, 'runs', 'pixelRows');
    const width = argument('templateWidth');
    const x = run.mul(aligned('runLength'));
    const start = channel
      .mul(aligned('planeLength'))
      .add(row.mul(aligned('pitch')))
      .add(x);
    const powersAt = (offset: Value): Value[] => {
      const elements = input('planes', dtype).load(start.add(offset), lanes).to(type);
      return [elements, elements.mul(elements)];
    };

    const partials = times(2, () => variable(constant(0, type).splat(lanes)));
    forStep(0, width, lanes, (offset) => {
      const isInside = consecutive(offset, lanes).lt(width);
      for (const [at, power] of powersAt(offset).entries())
        partials[at].update((sum) => sum.add(select(isInside, power, 0)));
    });
    const totals = partials.map((sums) => variable(foldLanes(sums.get(), (a, b) => a.add(b)).splat(lanes)));

    forStep(0, min(aligned('runLength'), aligned('targetPitch').sub(x)), lanes, (offset) => {
      const [leaving, entering] = [powersAt(offset), powersAt(offset.add(width))];
      for (const [at, total] of totals.entries()) {
        const changes = entering[at].sub(leaving[at]);
        const next = total.get().add(runningSums(changes));
        output('rowSums', type).store(start.add(aligned('slotLength').mul(at)).add(offset), next.sub(changes));
        total.set(laneOf(next, lanes - 1));
      }
    });
  },
};

const slideDownColumns: ItemKernel<{ type: SumType; lanes: number }> = {
  name: 'matchWindowSums',
  item(index, { type, lanes }) {
    const [run, strip, plane] = unravel(index, 'runs', 'strips');
    const firstRow = strip.mul(argument('stripRows'));
    const placeOf = (row: Value): Value => row.mul(aligned('pitch')).add(run.mul(lanes));
    const rowSums = (row: Value): Value =>
      input('rowSums', type).load(plane.mul(aligned('planeLength')).add(placeOf(row)), lanes);
    const below = argument('templateHeight').sub(1);
    const targetStart = plane.add(argument('firstPlane')).mul(aligned('sumsLength'));

    const total = variable(constant(0, type).splat(lanes));
    forRange(firstRow, firstRow.add(below), (row) => total.set(total.get().add(rowSums(row))));
    forRange(firstRow, min(firstRow.add(argument('stripRows')), argument('rows')), (row) => {
      const sums = total.get().add(rowSums(row.add(below)));
      output('sums', type).store(targetStart.add(placeOf(row)), sums);
      total.set(sums.sub(rowSums(row)));
    });
  },
};

/** Fills the `sum` and `energy` slots. */
export function sumWindows(
  match: Match,
  band: Band,
  { planes, dtype }: { planes: PlanBuffer; dtype: DType },
  { sums, type }: { sums: PlanBuffer; type: SumType },
): void {
  const { plan, template, target } = match;
  const { channels, width, height } = template;
  const isGpu = plan.traits.schedule === 'gpu';
  const isEmulated = plan.traits.emulatesF64 && type === 'f64';
  // Each run starts by summing a whole window. A GPU accepts that cost for the sake of more threads.
  const lengthFor = (window: number): number => roundUp(isGpu ? window / 4 : 4 * window + 64, 16);
  const slotLength = channels * band.planeLength;
  const rowSums = plan.temporary(2 * slotLength * bytesOfSum(type));
  const shared = { ...sizesOf(match, band), rowSums, slotLength };

  const runLength = lengthFor(width);
  const [runs, pixelRows] = [ceilDivide(target.pitch, runLength), band.rows + height - 1];
  const along = { ...shared, planes, runLength, runs: divisorArgument(runs), pixelRows: divisorArgument(pixelRows) };
  plan.forEach(
    slideAlongRows,
    { dtype, type, lanes: isEmulated ? 1 : 4 },
    runs * pixelRows * channels,
    along,
    8 * runLength,
  );

  const [lanes, stripRows] = [isGpu ? 2 : 16, lengthFor(height)];
  const [columns, strips] = [target.pitch / lanes, ceilDivide(band.rows, stripRows)];
  const down = { ...shared, sums, stripRows, runs: divisorArgument(columns), strips: divisorArgument(strips) };
  const firstPlane = SLOTS.sum * channels;
  plan.forEach(
    slideDownColumns,
    { type, lanes },
    columns * strips * 2 * channels,
    { ...down, firstPlane },
    24 * stripRows,
  );
}
