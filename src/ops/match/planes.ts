// Copies the image and the template into a plane for each channel.

import { consecutive, type ItemKernel, type PlanBuffer } from '../../engine/index.js';
import { bytesOf, type DType, isFloat } from '../../image/dtype.js';
import { roundUp } from '../../image/integers.js';
import {
  argument,
  constant,
  divisorArgument,
  foldLanes,
  input,
  laneIndices,
  max,
  output,
  select,
  type Value,
  when,
} from '../../kernel/index.js';
import { aligned, type Band, type Match, ROW_BLOCK, sizesOf, type TemplatePlanes, unravel } from './job.js';

interface Source {
  readonly dtype: DType;
  readonly channels: number;
}

/** What a mark says of a pixel. Over a window, marks sum to 0 if it is flat, and to their squares' sum if it is finite. */
const MARKS = { likeNeighbours: 0, different: 1, notFinite: 2 };

/** Some pixels of one channel of the band, and those at an offset from them. Outside the image they hold anything. */
function bandPixels(index: Value, lanes: number, { dtype, channels }: Source) {
  const [run, row, channel] = unravel(index, 'runs', 'planeRows');
  const x = run.mul(lanes);
  const first = row.add(argument('firstRow')).mul(aligned('imagePitch')).add(x.mul(channels));
  const elements = laneIndices(lanes)
    .mul(channels)
    .add(channels === 1 ? first : first.add(channel));
  return { x, row, channel, elements, image: input('image', dtype) };
}

const splitIntegers: ItemKernel<Source> = {
  name: 'matchPlanes',
  item(index, source) {
    const { image, elements } = bandPixels(index, 16, source);
    output('planes', source.dtype).store(index.mul(16), image.gatherLoosely(elements));
  },
};

/** A rounded transform spreads every pixel over all results, so padding and pixels that are not finite become 0. */
const splitFloats: ItemKernel<Source> = {
  name: 'matchFloatPlanes',
  item(index, source) {
    const { x, row, channel, image, elements } = bandPixels(index, 4, source);
    const columns = consecutive(x, 4);
    const pixels = image.gatherLoosely(elements);
    const magnitudes = pixels.to('f32').bitcast('i32').and(0x7fffffff);
    const fitsF32 = isFloat(source.dtype) ? magnitudes.lt(0x7f800000) : constant(1, 'bool');
    const isKept = columns
      .lt(argument('imageWidth'))
      .and(row.lt(argument('pixelRows')))
      .and(fitsF32);
    output('planes', source.dtype).store(index.mul(4), select(isKept, pixels, 0));

    const differsFrom = (offset: Value | number): Value => pixels.ne(image.gatherLoosely(elements.sub(offset)));
    const differs = differsFrom(source.channels)
      .and(columns.gt(0))
      .or(differsFrom(argument('imagePitch')).and(row.gt(0)));
    const marks = select(differs, constant(MARKS.different, 'i32'), MARKS.likeNeighbours);
    output('marks', 'u8').store(index.mul(4), select(isKept, marks, MARKS.notFinite).fitTo('u8'));

    const peaks = output('peaks', 'i32');
    const peak = foldLanes(select(isKept, magnitudes, 0), max);
    when(peak.gt(peaks.load(channel)), () => peaks.atomicMax(channel, peak));
  },
};

export interface ImagePlanes {
  readonly planes: PlanBuffer;
  /** Where sums are rounded: a u8 mark for each pixel, and each channel's largest magnitude as an f32. */
  readonly marks?: PlanBuffer;
  readonly peaks?: PlanBuffer;
}

export function splitImage(match: Match, band: Band, isRounded: boolean): ImagePlanes {
  const { plan, image, template } = match;
  const { dtype, channels } = image;
  const length = channels * band.planeLength;
  const planes = plan.temporary(length * bytesOf(dtype));
  const checks = isRounded ? { marks: plan.temporary(length), peaks: plan.temporary(4 * channels) } : undefined;
  if (checks) plan.fill(checks.peaks, 0);
  const [kernel, lanes] = isRounded ? [splitFloats, 4] : [splitIntegers, 16];
  plan.forEach(kernel, { dtype, channels }, length / lanes, {
    ...sizesOf(match, band),
    ...checks,
    image: image.buffer,
    planes,
    pixelRows: band.rows + template.height - 1,
    runs: divisorArgument(band.pitch / lanes),
    planeRows: divisorArgument(band.planeLength / band.pitch),
  });
  return { planes, ...checks };
}

const splitTemplateRuns: ItemKernel<{ dtype: DType; masked: boolean }> = {
  name: 'matchTemplatePlanes',
  item(index, { dtype, masked }) {
    const [run, row, channel] = unravel(index, 'runs', 'planeRows');
    const columns = consecutive(run.mul(4), 4);
    const rowStart = row.add(argument('firstRow')).mul(argument('templatePitch'));
    const elements = columns.mul(argument('channels')).add(rowStart.add(channel));
    const isInside = columns.lt(argument('templateWidth')).and(row.lt(argument('templateHeight')));
    const isSelected = masked ? isInside.and(input('mask', 'u8').gatherLoosely(elements).ne(0)) : isInside;
    const values = input('template', dtype).gatherLoosely(elements);
    output('valuePlanes', dtype).store(index.mul(4), select(isSelected, values, 0));
    output('maskPlanes', 'u8').store(index.mul(4), select(isSelected, constant(255, 'u8'), 0));
  },
};

/** Of one template of the batch. */
export function splitTemplate(match: Match, batch: number): TemplatePlanes {
  const { plan, template, mask } = match;
  const { dtype, channels, width, height } = template;
  const pitch = roundUp(width, 4);
  const planeLength = pitch * (height + ROW_BLOCK);
  const length = channels * planeLength;
  const [valuePlanes, maskPlanes] = [plan.temporary(length * bytesOf(dtype)), plan.temporary(length)];
  plan.forEach(splitTemplateRuns, { dtype, masked: mask !== undefined }, length / 4, {
    ...sizesOf(match),
    ...(mask && { mask: mask.buffer }),
    template: template.buffer,
    templatePitch: template.pitch,
    firstRow: batch * height,
    valuePlanes,
    maskPlanes,
    runs: divisorArgument(pitch / 4),
    planeRows: divisorArgument(height + ROW_BLOCK),
  });
  return { values: valuePlanes, mask: maskPlanes, pitch, planeLength };
}
