// Sums of the elements, and of their squares, in every whole window: sliding along rows, then down columns.
// The summed-area table of `boxBlur` would not do: squares outgrow its words, and in floats its corners cancel.

import { consecutive, defineItemKernel, gridOf, isEmulated, param } from '../../engine/index.js';
import { roundUp, times } from '../../image/integers.js';
import {
  constant,
  foldLanes,
  forRange,
  forStep,
  laneOf,
  min,
  select,
  type Value,
  variable,
} from '../../kernel/index.js';
import { Scanner } from '../scan/running.js';
import type { Band, Match } from './job.js';
import {
  type Channels,
  fromPlane,
  INPUT_PLANES,
  newPlanes,
  OUTPUT_PLANES,
  type Planes,
  type Sums,
  slotIn,
} from './planes.js';

/** `rowSums` has the layout of `planes` twice: for the elements, and `squaresStart` further on for their squares. */
const slideAlongRows = defineItemKernel({
  name: 'matchRowSums',
  parameters: {
    planes: INPUT_PLANES,
    rowSums: OUTPUT_PLANES,
    squaresStart: param.multipleOf(16),
    windowWidth: param.i32,
    columns: param.multipleOf(16),
    runLength: param.multipleOf(16),
    locate: param.grid,
  },
  item(index, { planes, rowSums, squaresStart, windowWidth, columns, runLength, locate }, lanes: number) {
    const { element } = rowSums.elements;
    const { x: run, y: row, batch: channel } = locate(index);
    const x = run.mul(runLength);
    const place = row.mul(planes.pitch).add(x);
    const [start, sumsStart] = [planes, rowSums].map(({ startOf }) => startOf(channel).add(place));
    const powersAt = (offset: Value): Value[] => {
      const elements = planes.elements.load(start.add(offset), lanes).to(element);
      return [elements, elements.mul(elements)];
    };

    const partials = times(2, () => variable(constant(0, element).splat(lanes)));
    forStep(0, windowWidth, lanes, (offset) => {
      const isInside = consecutive(offset, lanes).lt(windowWidth);
      for (const [at, power] of powersAt(offset).entries())
        partials[at].update((sum) => sum.add(select(isInside, power, 0)));
    });
    const totals = partials.map((sums) => variable(foldLanes(sums.get(), (a, b) => a.add(b)).splat(lanes)));

    const scanner = new Scanner({ operator: 'sum', element, identity: 0 }, 1);
    forStep(0, min(runLength, columns.sub(x)), lanes, (offset) => {
      const [leaving, entering] = [powersAt(offset), powersAt(offset.add(windowWidth))];
      for (const [at, total] of totals.entries()) {
        const changes = entering[at].sub(leaving[at]);
        const next = total.get().add(scanner.withinRun([changes])[0]);
        rowSums.elements.store(sumsStart.add(squaresStart.mul(at)).add(offset), next.sub(changes));
        total.set(laneOf(next, lanes - 1));
      }
    });
  },
});

const slideDownColumns = defineItemKernel({
  name: 'matchWindowSums',
  parameters: {
    rowSums: INPUT_PLANES,
    target: OUTPUT_PLANES,
    /** Of `rowSums`, and of `target`: how many planes lie between a channel's sums and its squares. */
    channels: param.i32,
    allChannels: param.i32,
    windowHeight: param.i32,
    rows: param.i32,
    stripRows: param.i32,
    locate: param.grid,
  },
  item(index, { rowSums, target, channels, allChannels, windowHeight, rows, stripRows, locate }, lanes: number) {
    const { x: run, y: strip, batch: plane } = locate(index);
    const firstRow = strip.mul(stripRows);
    const placeOf = (row: Value): Value => row.mul(rowSums.pitch).add(run.mul(lanes));
    const sumsOfRow = (row: Value): Value => rowSums.elements.load(rowSums.startOf(plane).add(placeOf(row)), lanes);
    const below = windowHeight.sub(1);
    const targetStart = target.startOf(select(plane.lt(channels), plane, plane.sub(channels).add(allChannels)));

    const total = variable(constant(0, target.elements.element).splat(lanes));
    forRange(firstRow, firstRow.add(below), (row) => total.set(total.get().add(sumsOfRow(row))));
    forRange(firstRow, min(firstRow.add(stripRows), rows), (row) => {
      const sums = total.get().add(sumsOfRow(row.add(below)));
      target.elements.store(targetStart.add(placeOf(row)), sums);
      total.set(sums.sub(sumsOfRow(row)));
    });
  },
});

/** Fills the `sum` and `energy` slots. */
export function sumWindows(
  { plan, template, target }: Match,
  band: Band,
  planes: Planes,
  sums: Sums,
  chosen: Channels,
): void {
  const channels = chosen.count;
  const { width: windowWidth, height: windowHeight } = template;
  const [{ rows, pitch, planeLength }, { element }, columns] = [band, sums, target.pitch];
  const isGpu = plan.traits.schedule === 'gpu';
  // Each run starts by summing a whole window. A GPU accepts that cost for the sake of more threads.
  const lengthFor = (window: number): number => roundUp(isGpu ? window / 4 : 4 * window + 64, 16);
  const rowSums = newPlanes(plan, 2 * channels, { element, pitch, planeLength });

  const runLength = lengthFor(windowWidth);
  const runs = gridOf(
    { width: columns, height: rows + windowHeight - 1, batch: channels },
    { width: runLength, height: 1 },
  );
  const along = {
    planes: fromPlane(planes, chosen.first),
    rowSums,
    squaresStart: channels * planeLength,
    windowWidth,
    columns,
    runLength,
    locate: runs,
  };
  const rowLanes = element === 'f64' && isEmulated(element, plan.traits) ? 1 : 4;
  plan.forEach(slideAlongRows, rowLanes, runs.count, along, 8 * runLength);

  const [lanes, stripRows] = [isGpu ? 2 : 16, lengthFor(windowHeight)];
  const strips = gridOf({ width: columns, height: rows, batch: 2 * channels }, { width: lanes, height: stripRows });
  const down = {
    rowSums,
    target: slotIn(sums, 'sum', chosen),
    channels,
    allChannels: sums.channels,
    windowHeight,
    rows,
    stripRows,
    locate: strips,
  };
  plan.forEach(slideDownColumns, lanes, strips.count, down, 24 * stripRows);
}
