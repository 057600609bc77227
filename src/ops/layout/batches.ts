// Joining and splitting along the batch.

import {
  consecutive,
  defineItemKernel,
  MAX_PIXEL_INPUTS,
  type PixelFunction,
  param,
  pixelImage,
  type Routine,
  routineImage,
} from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { bytesOf, type DType } from '../../image/dtype.js';
import { type Image, shapeOf } from '../../image/image.js';
import { ceilDivide, times } from '../../image/integers.js';
import { branch, select, type Value } from '../../kernel/index.js';
import { checkJoin, checkSplit } from './join.js';

const stacked: PixelFunction<number> = {
  name: 'stack',
  reads: 'moved',
  cost: (count) => 2 * count,
  compute({ at, inputs, numberList }) {
    const starts = numberList('starts', 'i32');
    const from = (index: number): Value => {
      const own = (): Value => inputs[index].at(at.move({ batch: at.batch.sub(starts[index]) }));
      if (index === 0) return own();
      const isOwn = at.batch.ge(starts[index]);
      return isOwn.lanes === 1
        ? branch(isOwn, own, () => from(index - 1))
        : select(at.spread(isOwn), own(), from(index - 1));
    };
    return from(inputs.length - 1);
  },
};

/** Each item is 16 bytes of the target. The first may share them with the end of an earlier copy, which it keeps. */
const appendBytes = defineItemKernel({
  name: 'append',
  parameters: { source: param.input('u8'), target: param.output('u8'), firstBlock: param.i32, lead: param.i32 },
  item(index, { source, target, firstBlock, lead }) {
    const start = firstBlock.add(index).mul(16);
    const sourceIndex = consecutive(index.mul(16).sub(lead), 16);
    const bytes = source.gatherLoosely(sourceIndex);
    const merged = branch(
      index.eq(0),
      () => select(sourceIndex.lt(0), target.load(start, 16), bytes),
      () => bytes,
    );
    target.store(start, merged);
  },
});

/** More images than a kernel can bind are copied into place one by one. */
const stacking: Routine = {
  name: 'stack',
  plan(plan) {
    const target = plan.outputAsStored().buffer;
    let start = 0;
    for (const index of plan.inputShapes.keys()) {
      const { buffer: source, pitch, height, batch, dtype } = plan.inputAsStored(index);
      const bytes = pitch * height * batch * bytesOf(dtype);
      const lead = start % 16;
      const args = { source, target, firstBlock: (start - lead) / 16, lead };
      plan.forEach(appendBytes, undefined, ceilDivide(lead + bytes, 16), args);
      start += bytes;
    }
  },
};

/** Joins images of one size, dtype and channel count into a batch. Each may be a batch itself. */
export function stack<T extends DType>(images: readonly Image<T>[]): Image<T> {
  const { shape, starts } = checkJoin(new Checks('stack'), images, 'batch');
  if (images.length === 1) return images[0];
  if (images.length > MAX_PIXEL_INPUTS) return routineImage(stacking, { shape, inputs: images });
  return pixelImage(stacked, { shape, inputs: images, variant: images.length, numbers: { starts } });
}

const member: PixelFunction = {
  name: 'unstack',
  reads: 'moved',
  compute: ({ at, inputs: [image], number }) => image.at(at.move({ batch: number('index', 'i32') })),
};

/** Each image of a batch. */
export function unstack<T extends DType>(image: Image<T>): Image<T>[] {
  const count = checkSplit(new Checks('unstack'), image, 'batch');
  if (count === 1) return [image];
  const shape = { ...shapeOf(image), batch: 1 };
  return times(count, (index) => pixelImage(member, { shape, inputs: [image], numbers: { index } }));
}
