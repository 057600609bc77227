// Walks over the elements of a few neighbouring windows, together with the template's.

import { type Coordinates, param, type Seen } from '../../engine/index.js';
import { breakIf, constant, forRange, laneIndices, loop, type Value, variable, when } from '../../kernel/index.js';
import { floatFor } from './job.js';

export const WINDOW_SOURCE = param.group({
  image: param.inputImage,
  template: param.inputImage,
  mask: param.optional(param.inputImage),
  /** From one image of the batch to the next, in elements. It is 0 where one serves all. */
  imageStep: param.i32,
  templateStep: param.i32,
  lanes: param.fixed<number>(),
  /** From one lane's pixel to the next, in elements. */
  stride: param.fixed<number>(),
});

/** The windows at a few neighbouring positions, and the template. Columns count elements, not pixels. */
export class Windows {
  readonly lanes: number;
  /** The type that elements come in. */
  readonly float: 'f32' | 'f64';
  readonly channels: Value;
  private readonly source: Seen<typeof WINDOW_SOURCE>;
  private readonly imageStart: Value;
  private readonly templateStart: Value;

  constructor(source: Seen<typeof WINDOW_SOURCE>, { x, y, batch }: Coordinates) {
    const { image, imageStep, templateStep, lanes } = source;
    this.source = source;
    this.lanes = lanes;
    this.float = floatFor(image.dtype);
    this.channels = image.channels;
    this.imageStart = batch.mul(imageStep).add(image.rowStart(y)).add(x.mul(image.channels));
    this.templateStart = batch.mul(templateStep);
  }

  /** The windows' elements and the template's. */
  at(column: Value, row: Value): Value[] {
    const { image, template, lanes, stride } = this.source;
    const first = this.imageStart.add(image.rowStart(row)).add(column);
    const window =
      lanes === 1
        ? image.elements.load(first)
        : image.elements.gatherLoosely(laneIndices(lanes).mul(stride).add(first));
    return [window, template.elements.load(this.templateIndex(column, row))].map((value) => value.to(this.float));
  }

  /** The first element of a channel that the mask selects, or else the channel's last. */
  firstSelected(channel: Value): Value[] {
    if (!this.source.mask) return this.at(channel, constant(0, 'i32'));
    const { width, height } = this.source.template;
    const place = (pixel: Value): [Value, Value] => [
      pixel.rem(width).mul(this.channels).add(channel),
      pixel.div(width),
    ];
    const pixel = variable(constant(0, 'i32'));
    loop(() => {
      breakIf(this.isSelected(...place(pixel.get())).or(pixel.get().eq(width.mul(height).sub(1))));
      pixel.update((value) => value.add(1));
    });
    return this.at(...place(pixel.get()));
  }

  /** Combines values over a channel's selected elements, a row at a time, which keeps rounding errors small. */
  fold(
    channel: Value,
    zeros: Value[],
    valuesOf: (elements: Value[]) => Value[],
    combine = (a: Value, b: Value): Value => a.add(b),
  ): Value[] {
    const { width, height } = this.source.template;
    const totals = zeros.map(variable);
    forRange(0, height, (row) => {
      const partials = zeros.map(variable);
      forRange(0, width, (x) => {
        const column = x.mul(this.channels).add(channel);
        when(this.isSelected(column, row), () => {
          const values = valuesOf(this.at(column, row));
          for (const [at, partial] of partials.entries()) partial.set(combine(partial.get(), values[at]));
        });
      });
      for (const [at, total] of totals.entries()) total.set(combine(total.get(), partials[at].get()));
    });
    return totals.map((total) => total.get());
  }

  private isSelected(column: Value, row: Value): Value {
    const { mask } = this.source;
    return mask ? mask.elements.load(this.templateIndex(column, row)).ne(0) : constant(1, 'bool');
  }

  private templateIndex(column: Value, row: Value): Value {
    return this.templateStart.add(this.source.template.rowStart(row)).add(column);
  }
}
