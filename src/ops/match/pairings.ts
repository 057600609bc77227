// Exact sums over every window of integers, element by element: the way for small templates, and for SAD and SHD.

import type { ItemKernel, PlanBuffer } from '../../engine/index.js';
import type { DType } from '../../image/dtype.js';
import { ceilDivide, times } from '../../image/integers.js';
import {
  argument,
  bitsOf,
  constant,
  divisorArgument,
  dot,
  forRange,
  forStep,
  input,
  integerOf,
  interleave,
  output,
  repeatAll,
  type Value,
  variable,
  when,
} from '../../kernel/index.js';
import {
  aligned,
  type Band,
  type Match,
  ROW_BLOCK,
  SLOTS,
  type SumType,
  sizesOf,
  type TemplatePlanes,
  unravel,
} from './job.js';

/** What is summed over the selected elements. */
export type Pairing = 'product' | 'sum' | 'energy' | 'sad' | 'shd';

export function slotOf(pairing: Pairing): number {
  return pairing === 'sum' || pairing === 'energy' ? SLOTS[pairing] : SLOTS.paired;
}

/** Where an item's block of positions starts in the image's planes and in the sums, and its channel of the template. */
function blockAt(index: Value, columns: number, rows: number) {
  const [run, block, channel] = unravel(index, 'runs', 'blocks');
  const place = block.mul(rows).mul(aligned('pitch')).add(run.mul(columns));
  return {
    imageStart: channel.mul(aligned('planeLength')).add(place),
    sumsStart: channel.add(argument('firstPlane')).mul(aligned('sumsLength')).add(place),
    templateStart: channel.mul(argument('templateLength').assumeMultipleOf(4)),
  };
}

/** Adds four pairs of bytes to each lane of `sums`. */
function addBytes(pairing: Pairing, pixels: Value, template: Value, mask: Value, sums: Value): Value {
  switch (pairing) {
    case 'product':
      return dot(pixels, template, sums);
    case 'sum':
      return dot(pixels, mask.and(1), sums);
    case 'energy':
      return dot(pixels.and(mask), pixels, sums);
    case 'sad':
      return dot(pixels.absDiff(template), mask.and(1), sums);
    case 'shd':
      return sums.add(pixels.xor(template).and(mask).bitcast('u32').popcount());
  }
}

/**
 * An item is a block of positions, `4 · words` wide. It walks down each column of the template's words, so that every
 * load of pixels serves all the block's rows, while the template's words pass from one row to the next in registers.
 */
const pairBytes: ItemKernel<{ pairing: Pairing; words: number; rows: number }> = {
  name: 'matchBytes',
  item(index, { pairing, words, rows }) {
    const { imageStart, sumsStart, templateStart } = blockAt(index, 4 * words, rows);
    const templatePitch = argument('templatePitch').assumeMultipleOf(4);
    const zero = constant(0, 'u32').splat(words);
    const sums = times(rows, () => times(4, () => variable(zero)));

    forStep(0, templatePitch, 4, (column) => {
      const passing = (name: string, isUsed: boolean): ((index: Value) => Value[]) => {
        const earlier = times(isUsed ? rows - 1 : 0, () => variable(zero));
        return (at) => {
          if (!isUsed) return times(rows, () => zero.bitcast('u8'));
          const newest = repeatAll(input(name, 'u32').load(at.shr(2)), words);
          const held = [newest, ...earlier.map((word) => word.get())];
          for (const [row, word] of earlier.entries()) word.set(held[row]);
          return held.map((word) => word.bitcast('u8'));
        };
      };
      const nextValues = passing('values', slotOf(pairing) === SLOTS.paired);
      const nextMasks = passing('mask', pairing !== 'product');
      forRange(0, argument('templateHeight').add(rows - 1), (y) => {
        const inTemplate = templateStart.add(column).add(y.mul(templatePitch));
        const [values, masks] = [nextValues(inTemplate), nextMasks(inTemplate)];
        const inImage = imageStart.add(column).add(y.mul(aligned('pitch')));
        for (let shift = 0; shift < 4; shift++) {
          const pixels = input('planes', 'u8').load(inImage.add(shift), 4 * words);
          for (let row = 0; row < rows; row++) {
            sums[row][shift].update((sum) => addBytes(pairing, pixels, values[row], masks[row], sum));
          }
        }
      });
    });
    for (const [row, shifts] of sums.entries()) {
      output('sums', 'u32').store(sumsStart.add(aligned('pitch').mul(row)), interleave(shifts.map((sum) => sum.get())));
    }
  },
};

function pairElement(pairing: Pairing, pixels: Value, template: Value): Value {
  if (pairing === 'shd')
    return pixels
      .xor(template)
      .bitcast(integerOf(bitsOf(pixels.element), false))
      .to('u32')
      .popcount();
  // The product of two 16-bit integers fits 32 bits of their signedness.
  const wide = pixels.element === 'u16' && pairing !== 'sad' ? 'u32' : 'i32';
  const [i, t] = [pixels.to(wide), template.to(wide)];
  if (pairing === 'sum') return i;
  return pairing === 'sad' ? i.sub(t).abs() : i.mul(pairing === 'energy' ? i : t);
}

const pairElements: ItemKernel<{ pairing: Pairing; dtype: DType }> = {
  name: 'matchElements',
  item(index, { pairing, dtype }) {
    const { imageStart, sumsStart, templateStart } = blockAt(index, 4, 1);
    const sums = variable(constant(0, 'i64').splat(4));
    forRange(0, argument('templateHeight'), (y) => {
      forRange(0, argument('templateWidth'), (x) => {
        const inTemplate = templateStart.add(y.mul(argument('templatePitch'))).add(x);
        when(input('mask', 'u8').load(inTemplate).ne(0), () => {
          const pixels = input('planes', dtype).load(imageStart.add(y.mul(aligned('pitch'))).add(x), 4);
          sums.set(sums.get().add(pairElement(pairing, pixels, input('values', dtype).load(inTemplate)).to('i64')));
        });
      });
    });
    output('sums', 'i64').store(sumsStart, sums.get());
  },
};

/** Fills the pairing's slot. */
export function sumPairs(
  match: Match,
  band: Band,
  pairing: Pairing,
  { planes, template: { values, mask, pitch, planeLength } }: { planes: PlanBuffer; template: TemplatePlanes },
  { sums, type }: { sums: PlanBuffer; type: SumType },
): void {
  const { plan, template, target } = match;
  const { dtype, channels, width, height } = template;
  const isPacked = type === 'i32';
  // As many sums as stay in registers.
  const block = plan.traits.schedule === 'gpu' ? { words: 1, rows: ROW_BLOCK } : { words: 4, rows: 2 };
  const { words, rows } = isPacked ? block : { words: 1, rows: 1 };
  const [runs, blocks] = [ceilDivide(target.width, 4 * words), ceilDivide(band.rows, rows)];
  const args = {
    ...sizesOf(match, band),
    planes,
    values,
    mask,
    sums,
    templatePitch: pitch,
    templateLength: planeLength,
    firstPlane: slotOf(pairing) * channels,
    runs: divisorArgument(runs),
    blocks: divisorArgument(blocks),
  };
  const [count, cost] = [runs * blocks * channels, 12 * width * height];
  if (isPacked) plan.forEach(pairBytes, { pairing, words, rows }, count, args, cost);
  else plan.forEach(pairElements, { pairing, dtype }, count, args, cost);
}
