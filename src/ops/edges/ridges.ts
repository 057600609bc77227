// An image's weak and strong ridge pixels. A grey one takes one launch. A colour one takes two, because the planes of a
// stencil cannot compare channels.

import {
  defineStencil,
  eachRow,
  isOutside,
  type PixelFunction,
  type Plane,
  param,
  pixelImage,
  readableAs,
  type StencilPlan,
  usualLanes,
  wideStencilImage,
} from '../../engine/index.js';
import { type Image, shapeOf } from '../../image/image.js';
import { times } from '../../image/integers.js';
import { clamp, laneIndices, select } from '../../kernel/index.js';
import { toGray } from '../color/gray.js';
import { type GradientDType, gradientOf, ridgeKind } from './gradients.js';

/** As `storedLevel` gives them. */
type Levels = Readonly<Record<'low' | 'high', number>>;

const AROUND = { x: -1, y: -1, width: 3, height: 3 };

const greyRidges = defineStencil({
  name: 'cannyRidges',
  parameters: { width: param.i32, height: param.i32, low: param.number, high: param.number },
  plan({ shape: { width, height }, numbers }: StencilPlan<Levels>, pass: GradientDType) {
    const given = { width, height, low: numbers.get('low'), high: numbers.get('high') };
    return { rule: 'replicate', passes: [{ pass, fill: 0, arguments: given }] };
  },
  build(source, dtype: GradientDType, machine, parameters) {
    const cell = { lanes: usualLanes(['i16'], machine), rows: machine.schedule === 'gpu' ? 2 : 1 };
    const gradients: Plane = {
      ...cell,
      dtype,
      reads: [{ plane: readableAs(source, 'u16', machine), area: AROUND, as: 'u16' }],
      compute: ([window], { x, y }) =>
        eachRow(cell.rows, (row) => {
          const { width, height } = parameters();
          const gradient = gradientOf([(dx, dy) => window.at(dx, dy + row)], dtype);
          // Beyond the image there is no gradient, although its border is replicated.
          const columnsLeft = select(isOutside(y.add(row), height).or(x.lt(0)), 0, clamp(width.sub(x), 0, cell.lanes));
          return select(laneIndices(cell.lanes, dtype).lt(columnsLeft.fitTo(dtype)), gradient, 0);
        }),
      finish: (row) => row,
    };
    return {
      ...cell,
      dtype: 'u8',
      reads: [{ plane: gradients, area: AROUND, as: dtype }],
      compute: ([window]) =>
        eachRow(cell.rows, (row) => {
          const { low, high } = parameters();
          return ridgeKind((dx, dy) => window.at(dx, dy + row), low.as(dtype), high.as(dtype));
        }),
      finish: (row) => row,
    };
  },
});

const colorGradients: PixelFunction<GradientDType> = {
  name: 'cannyGradient',
  reads: { area: AROUND, rule: 'replicate' },
  compute({ at, inputs: [image], variant }) {
    const nearIn = (channel: number) => (dx: number, dy: number) =>
      image.near(at.withChannels([channel]), dx, dy).to('u16');
    return gradientOf(times(3, nearIn), variant);
  },
};

const ridges: PixelFunction = {
  name: 'cannyRidges',
  reads: { area: AROUND, rule: 'fill' },
  compute: ({ at, inputs: [gradients], number }) =>
    ridgeKind((dx, dy) => gradients.near(at, dx, dy), number('low', gradients.dtype), number('high', gradients.dtype)),
};

/** Alpha, the last of two or four channels, is ignored. */
export function ridgesOf(image: Image, dtype: GradientDType, numbers: Levels): Image<'u8'> {
  const shape = { ...shapeOf(image), dtype: 'u8', channels: 1 } as const;
  if (image.channels < 3)
    return wideStencilImage(greyRidges, { shape, input: toGray(image), settings: dtype, numbers });
  const gradients = pixelImage(colorGradients, { shape: { ...shape, dtype }, inputs: [image], variant: dtype });
  return pixelImage(ridges, { shape, inputs: [gradients], numbers });
}
