// Brings a map of samples to full size. Each pixel follows the one of the four samples around it that it most resembles,
// and blends in those on the same surface.

import {
  consecutive,
  defineItemKernel,
  gridOf,
  type ImageView,
  param,
  type Routine,
  routineImage,
} from '../../../engine/index.js';
import { type Image, shapeOf } from '../../../image/image.js';
import { times } from '../../../image/integers.js';
import { addAll, concat, constant, laneOf, min, select, shuffle, slice, type Value } from '../../../kernel/index.js';
import { SUBPIXELS, UNKNOWN } from '../sgm/path-cost.js';
import { type DisparityMap, type Geometry, roundedTo } from './maps.js';

interface Enlarging {
  readonly stride: number;
  /** The pixels of one item, which the stride divides. */
  readonly lanes: number;
}

/** For each pixel of a run, the sample at or before it, and the sample at or after it. The row's last stands for any later. */
function samplesBeside(image: ImageView, rowStart: Value, x: Value, { stride, lanes }: Enlarging): Value[] {
  const count = lanes / stride;
  const columns = consecutive(x.shr(Math.log2(stride)), count + 1);
  const run = image.elements.gatherLoosely(columns.add(rowStart));
  const next = select(slice(columns, 1, count).lt(image.width), slice(run, 1, count), slice(run, 0, count));
  const extended = concat([laneOf(run, 0), next]);
  return [Math.floor, Math.ceil].map((round) =>
    shuffle(
      [extended],
      times(lanes, (lane) => round(lane / stride)),
    ),
  );
}

const enlargeRun = defineItemKernel({
  name: 'stereoEnlarge',
  parameters: {
    map: param.inputImage,
    sampledGray: param.inputImage,
    gray: param.inputImage,
    target: param.outputImage,
    locate: param.grid,
    unit: param.u16,
  },
  item(index, { map, sampledGray, gray, target, locate, unit }, variant: Enlarging) {
    const { stride, lanes } = variant;
    const strideBits = Math.log2(stride);
    const { x: run, y, batch } = locate(index);
    const x = run.mul(lanes);
    const own = gray.elements.load(gray.rowStart(y, batch).add(x), lanes);
    const [pastX, pastY] = [
      constant(
        times(lanes, (lane) => lane % stride),
        'i16',
      ),
      y.and(stride - 1).to('i16'),
    ];
    const distancesTo = (past: Value): Value[] => [past, constant(stride, 'i16').sub(past)];
    const [dx, dy] = [distancesTo(pastX), distancesTo(pastY)];

    const rows = [y.shr(strideBits), min(y.add(stride - 1).shr(strideBits), map.height.sub(1))];
    const samples = rows.flatMap((row, j) => {
      const [values, grays] = [map, sampledGray].map((image) =>
        samplesBeside(image, image.rowStart(row, batch), x, variant),
      );
      return values.map((value, i) => ({
        value,
        unlikeness: grays[i].absDiff(own).to('i16').add(dx[i]).add(dy[j]),
        weight: dx[1 - i].mul(dy[1 - j]),
      }));
    });
    let { value: followed, unlikeness: least } = samples[0];
    for (const { value, unlikeness } of samples.slice(1)) {
      [followed, least] = [select(unlikeness.lt(least), value, followed), min(unlikeness, least)];
    }
    const pull = addAll(
      samples.map(({ value, weight }) =>
        select(value.absDiff(followed).le(stride * SUBPIXELS), value.sub(followed).to('i16').mul(weight), 0),
      ),
    );
    const blended = followed.add(
      pull
        .add(stride ** 2 / 2)
        .shr(2 * strideBits)
        .to('u16'),
    );
    target.elements.store(
      target.rowStart(y, batch).add(x),
      select(followed.eq(UNKNOWN), UNKNOWN, roundedTo(blended, unit)),
    );
  },
});

const enlargement: Routine<{ stride: number }, { unit: number }> = {
  name: 'stereoMatch',
  plan(plan, { stride }) {
    const [map, sampledGray, gray] = times(3, plan.input);
    const target = plan.output();
    const lanes = plan.traits.schedule === 'gpu' ? 8 : 16;
    const locate = gridOf(target, { width: lanes, height: 1 });
    const args = { map, sampledGray, gray, target, locate, unit: plan.numbers.get('unit') };
    plan.forEach(enlargeRun, { stride, lanes }, locate.count, args, 150);
  },
};

/** `gray` is the left image as u8, and `sampledGray` its samples. */
export function enlarge(
  map: DisparityMap,
  sampledGray: Image,
  gray: Image,
  { stride, subpixel }: Pick<Geometry, 'stride' | 'subpixel'>,
): DisparityMap {
  if (stride === 1) return map;
  return routineImage(enlargement, {
    shape: { ...shapeOf(gray), dtype: 'u16' },
    inputs: [map, sampledGray, gray],
    settings: { stride },
    numbers: { unit: subpixel ? 1 : SUBPIXELS },
  });
}
