// Scores from exact sums, on the CPU. Those of whole windows are found a row at a time as they are needed, so they never
// leave the cache.

import { defineItemKernel, param } from '../../engine/index.js';
import { ceilDivide, times } from '../../image/integers.js';
import {
  constant,
  forRange,
  forStep,
  min,
  slice,
  type Value,
  variable,
  when,
  workerIndex,
} from '../../kernel/index.js';
import { Scanner, sumOf } from '../scan/running.js';
import { type Band, bytesOfSum, type Match } from './job.js';
import { type Method, STATISTICS_OF, scoreOf } from './methods.js';
import { INPUT_PLANES, type Planes, SIZE, type Sums, slotIn } from './planes.js';
import { statisticsOf } from './scores.js';
import { type Records, TEMPLATE_SUMS } from './template-sums.js';

const LANES = 4;

/** Pixels that are widened at once. */
const RUN = 16;

/** A strip starts by summing a window's height of rows, and is at least this much taller. */
const LEAST_STRIP_ROWS = 16;

/**
 * A worker's rows of scratch memory. Sums come in pairs of rows, for the elements and for their squares: the totals from
 * the left of the column sums, and then each channel's column sums. The statistics are f32.
 */
const ROWS = { statistics: 0, totals: 3, columns: 5 };

const scoreStrip = defineItemKernel({
  name: 'matchSlidingScores',
  parameters: {
    planes: INPUT_PLANES,
    paired: INPUT_PLANES,
    templateSums: TEMPLATE_SUMS,
    window: SIZE,
    channels: param.i32,
    scratch: param.output(),
    scratchPitch: param.i32,
    target: param.outputImage,
    firstRow: param.i32,
    rows: param.i32,
    stripRows: param.i32,
    batchOffset: param.i32,
    byImageHeight: param.divisor,
  },
  item(strip, parameters, method: Method) {
    const { planes, paired, window, channels, scratch, scratchPitch, target, stripRows } = parameters;
    const { element } = paired.elements;
    const [sums, statistics] = [scratch.as(element), scratch.as('f32')];
    const ownRows = workerIndex().mul(channels.mul(2).add(ROWS.columns));
    const rowStart = (row: Value | number): Value => ownRows.add(row).mul(scratchPitch);
    const columnsAt = (channel: Value, power: number, x: Value): Value =>
      rowStart(channel.mul(2).add(ROWS.columns + power)).add(x);
    const statisticAt = (at: number, x: Value): Value =>
      rowStart(ROWS.statistics + at)
        .mul(bytesOfSum(element as Sums['element']) / 4)
        .add(x);
    const powersAt = (channel: Value, row: Value, x: Value): Value[] => {
      const elements = planes.elements.load(planes.startOf(channel).add(row.mul(planes.pitch)).add(x), RUN).to(element);
      return [elements, elements.mul(elements)];
    };

    const addRow = (channel: Value, row: Value): void =>
      forStep(0, planes.pitch, RUN, (x) => {
        for (const [power, value] of powersAt(channel, row, x).entries()) {
          sums.store(columnsAt(channel, power, x), sums.load(columnsAt(channel, power, x), RUN).add(value));
        }
      });

    /** Completes the columns of the windows in a row, totals them, and takes that row off again. */
    const slide = (channel: Value, row: Value): void => {
      const scanner = new Scanner(sumOf(element), 1);
      const carries = times(2, () => variable(constant(0, element).splat(LANES)));
      forStep(0, planes.pitch, RUN, (x) => {
        const [leaving, entering] = [row, row.add(window.height).sub(1)].map((y) => powersAt(channel, y, x));
        for (const [power, carry] of carries.entries()) {
          const columns = sums.load(columnsAt(channel, power, x), RUN).add(entering[power]);
          sums.store(columnsAt(channel, power, x), columns.sub(leaving[power]));
          for (let first = 0; first < RUN; first += LANES) {
            const totals = carry.get().add(scanner.withinRun([slice(columns, first, LANES)])[0]);
            sums.store(
              rowStart(ROWS.totals + power)
                .add(x)
                .add(first + 1),
              totals,
            );
            carry.set(scanner.totalOf([totals], LANES)[0]);
          }
        }
      });
    };

    const addStatistics = (channel: Value, row: Value): void => {
      const template = parameters.templateSums(channel);
      forStep(0, target.width, LANES, (x) => {
        const [sum, energy] = times(2, (power) => {
          const left = rowStart(ROWS.totals + power).add(x);
          return sums.load(left.add(window.width), LANES).sub(sums.load(left, LANES));
        });
        const products = paired.elements.load(paired.startOf(channel).add(row.mul(paired.pitch)).add(x), LANES);
        const own = statisticsOf({ paired: products, sum, energy }, template);
        for (const [at, statistic] of STATISTICS_OF[method].entries()) {
          const total = statistics.load(statisticAt(at, x), LANES).add(own[statistic as keyof typeof own]());
          statistics.store(statisticAt(at, x), total);
        }
      });
    };

    const storeScores = (start: Value): void =>
      forStep(0, target.width, LANES, (x) => {
        const places = STATISTICS_OF[method].map((_, at) => statisticAt(at, x));
        target.elements.store(
          start.add(x),
          scoreOf(
            method,
            places.map((place) => statistics.load(place, LANES)),
          ),
        );
        for (const place of places) statistics.store(place, constant(0, 'f32').splat(LANES));
      });

    const first = strip.mul(stripRows);
    forStep(rowStart(0), rowStart(channels.mul(2).add(ROWS.columns)), RUN, (at) =>
      sums.store(at, constant(0, element).splat(RUN)),
    );
    forRange(0, channels, (channel) => forRange(first, first.add(window.height).sub(1), (row) => addRow(channel, row)));
    forRange(first, min(first.add(stripRows), parameters.rows), (row) => {
      const { quotient: batch, remainder: y } = parameters.byImageHeight.divide(row.add(parameters.firstRow));
      // The other windows straddle two images of the batch.
      const isWanted = y.lt(target.height);
      forRange(0, channels, (channel) => {
        slide(channel, row);
        when(isWanted, () => addStatistics(channel, row));
      });
      when(isWanted, () => storeScores(target.rowStart(y, batch.add(parameters.batchOffset))));
    });
  },
});

/** Needs only the `paired` slot of the sums. The result is `batchOffset` images further on. */
export function scoreBySliding(
  { plan, method, image, template, target }: Match,
  { firstRow, rows, pitch }: Band,
  { planes, sums, templateSums }: { planes: Planes; sums: Sums; templateSums: Records },
  batchOffset: number,
): void {
  const { channels } = image;
  const scratchPitch = pitch + RUN;
  const scratchRows = plan.traits.threads * (ROWS.columns + 2 * channels);
  const stripRows = template.height + LEAST_STRIP_ROWS;
  const args = {
    planes,
    paired: slotIn(sums, 'paired'),
    templateSums,
    window: template,
    channels,
    scratch: plan.temporary(scratchRows * scratchPitch * bytesOfSum(sums.element)),
    scratchPitch,
    target,
    firstRow,
    rows,
    stripRows,
    batchOffset,
    byImageHeight: image.height,
  };
  plan.forEach(scoreStrip, method, ceilDivide(rows, stripRows), args, 30 * stripRows * pitch * channels);
}
