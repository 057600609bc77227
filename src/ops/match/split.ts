// Copies the image and the template into a plane for each channel.

import { consecutive, defineItemKernel, gridOf, type PlanBuffer, param, type Seen } from '../../engine/index.js';
import { isFloat } from '../../image/dtype.js';
import { roundUp } from '../../image/integers.js';
import { constant, foldLanes, laneIndices, max, select, type Value, when } from '../../kernel/index.js';
import { isFiniteFloat, magnitudeWordOf } from '../../kernel/math/floats.js';
import { type Band, type Match, ROW_BLOCK } from './job.js';
import {
  newPlanes,
  OUTPUT_PLANES,
  OUTPUT_TEMPLATE_PLANES,
  type Planes,
  TEMPLATE_ALIGNMENT,
  type TemplatePlanes,
} from './planes.js';

/** What a mark says of a pixel. Over a window, marks sum to 0 if it is flat, and to their squares' sum if it is finite. */
const MARKS = { likeNeighbours: 0, different: 1, notFinite: 2 };

const BAND_SOURCE = param.group({
  image: param.inputImage,
  channels: param.fixed<number>(),
  firstRow: param.i32,
  locate: param.grid,
});

/** Where some pixels of one channel of the band are in the image. Outside it they hold anything. */
function bandPixels({ image, channels, firstRow, locate }: Seen<typeof BAND_SOURCE>, index: Value, lanes: number) {
  const { x: run, y: row, batch: channel } = locate(index);
  const x = run.mul(lanes);
  const first = image.rowStart(row.add(firstRow)).add(x.mul(channels));
  const places = laneIndices(lanes)
    .mul(channels)
    .add(channels === 1 ? first : first.add(channel));
  return { x, row, channel, places };
}

const splitIntegers = defineItemKernel({
  name: 'matchPlanes',
  parameters: { source: BAND_SOURCE, planes: OUTPUT_PLANES },
  item(index, { source, planes }) {
    const { places } = bandPixels(source, index, 16);
    planes.elements.store(index.mul(16), source.image.elements.gatherLoosely(places));
  },
});

/** A rounded transform spreads every pixel over all results, so padding and pixels that are not finite become 0. */
const splitFloats = defineItemKernel({
  name: 'matchFloatPlanes',
  parameters: {
    source: BAND_SOURCE,
    pixelRows: param.i32,
    planes: OUTPUT_PLANES,
    marks: OUTPUT_PLANES,
    peaks: param.output('i32'),
  },
  item(index, { source, pixelRows, planes, marks, peaks }) {
    const { image, channels } = source;
    const { x, row, channel, places } = bandPixels(source, index, 4);
    const columns = consecutive(x, 4);
    const pixels = image.elements.gatherLoosely(places);
    const fitsF32 = isFloat(image.dtype) ? isFiniteFloat(pixels.to('f32')) : constant(1, 'bool');
    const isKept = columns.lt(image.width).and(row.lt(pixelRows)).and(fitsF32);
    planes.elements.store(index.mul(4), select(isKept, pixels, 0));

    const differsFrom = (offset: Value | number): Value => pixels.ne(image.elements.gatherLoosely(places.sub(offset)));
    const differs = differsFrom(channels)
      .and(columns.gt(0))
      .or(differsFrom(image.pitch).and(row.gt(0)));
    const mark = select(differs, constant(MARKS.different, 'i32'), MARKS.likeNeighbours);
    marks.elements.store(index.mul(4), select(isKept, mark, MARKS.notFinite).fitTo('u8'));

    const peak = foldLanes(select(isKept, magnitudeWordOf(pixels.to('f32')), 0), max);
    when(peak.gt(peaks.load(channel)), () => peaks.atomicMax(channel, peak));
  },
});

export interface ImagePlanes {
  readonly planes: Planes;
  /** Where sums are rounded: a u8 mark for each pixel, and each channel's largest magnitude as an f32. */
  readonly survey?: { readonly marks: Planes; readonly peaks: PlanBuffer };
}

export function splitImage({ plan, image, template }: Match, band: Band, isRounded: boolean): ImagePlanes {
  const { dtype, channels } = image;
  const { firstRow, pitch, planeLength } = band;
  const planes = newPlanes(plan, channels, { element: dtype, pitch, planeLength });
  const size = { width: pitch, height: planeLength / pitch, batch: channels };
  const grid = gridOf(size, { width: isRounded ? 4 : 16, height: 1 });
  const source = { image, channels, firstRow, locate: grid };
  if (!isRounded) {
    plan.forEach(splitIntegers, undefined, grid.count, { source, planes });
    return { planes };
  }
  const marks = newPlanes(plan, channels, { element: 'u8', pitch, planeLength });
  const peaks = plan.temporary(4 * channels);
  const pixelRows = band.rows + template.height - 1;
  plan.fill(peaks, 0);
  plan.forEach(splitFloats, undefined, grid.count, { source, pixelRows, planes, marks, peaks });
  return { planes, survey: { marks, peaks } };
}

const splitTemplateRuns = defineItemKernel({
  name: 'matchTemplatePlanes',
  parameters: {
    template: param.inputImage,
    mask: param.optional(param.inputImage),
    firstRow: param.i32,
    locate: param.grid,
    values: OUTPUT_TEMPLATE_PLANES,
    selection: OUTPUT_TEMPLATE_PLANES,
  },
  item(index, { template, mask, firstRow, locate, values, selection }) {
    const { x: run, y: row, batch: channel } = locate(index);
    const first = index.mul(TEMPLATE_ALIGNMENT);
    const columns = consecutive(run.mul(TEMPLATE_ALIGNMENT), TEMPLATE_ALIGNMENT);
    const places = columns.mul(template.channels).add(template.rowStart(row.add(firstRow)).add(channel));
    const isInside = columns.lt(template.width).and(row.lt(template.height));
    const isSelected = mask ? isInside.and(mask.elements.gatherLoosely(places).ne(0)) : isInside;
    values.elements.store(first, select(isSelected, template.elements.gatherLoosely(places), 0));
    selection.elements.store(first, select(isSelected, constant(255, 'u8'), 0));
  },
});

/** Of one template of the batch. */
export function splitTemplate({ plan, template, mask }: Match, batch: number): TemplatePlanes {
  const { dtype, channels, width, height } = template;
  const [pitch, rows] = [roundUp(width, TEMPLATE_ALIGNMENT), height + ROW_BLOCK];
  const [values, selection] = [dtype, 'u8' as const].map((element) =>
    newPlanes(plan, channels, { element, pitch, planeLength: pitch * rows }),
  );
  const grid = gridOf({ width, height: rows, batch: channels }, { width: TEMPLATE_ALIGNMENT, height: 1 });
  const args = { template, mask, firstRow: batch * height, locate: grid, values, selection };
  plan.forEach(splitTemplateRuns, undefined, grid.count, args);
  return { values, mask: selection, width, height };
}
