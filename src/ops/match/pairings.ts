// Exact sums over every window of integers, element by element: the way for small templates, and for SAD and SHD.

import { defineItemKernel, gridOf, param, type Seen } from '../../engine/index.js';
import { times } from '../../image/integers.js';
import {
  bitsOf,
  constant,
  dot,
  forRange,
  forStep,
  integerOf,
  interleave,
  repeatAll,
  type Value,
  variable,
  when,
} from '../../kernel/index.js';
import { type Band, type Match, ROW_BLOCK } from './job.js';
import {
  INPUT_PLANES,
  OUTPUT_PLANES,
  type Planes,
  type PlanesView,
  type Slot,
  type Sums,
  slotIn,
  TEMPLATE,
  type TemplatePlanes,
} from './planes.js';

/** What is summed over the selected elements. */
export type Pairing = 'product' | 'sum' | 'energy' | 'sad' | 'shd';

export function slotOf(pairing: Pairing): Slot {
  return pairing === 'sum' || pairing === 'energy' ? pairing : 'paired';
}

const OPERANDS = { planes: INPUT_PLANES, template: TEMPLATE, target: OUTPUT_PLANES, locate: param.grid };

/** Where an item's block of positions starts in the image's planes and in the sums, and its channel of the template. */
function blockAt(
  { planes, template, target, locate }: Seen<typeof OPERANDS>,
  index: Value,
  columns: number,
  rows: number,
) {
  const { x, y, batch: channel } = locate(index);
  const place = y.mul(rows).mul(planes.pitch).add(x.mul(columns));
  return {
    imageStart: planes.startOf(channel).add(place),
    sumsStart: target.startOf(channel).add(place),
    templateStart: template.values.startOf(channel),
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
const pairBytes = defineItemKernel({
  name: 'matchBytes',
  parameters: OPERANDS,
  item(index, operands, { pairing, words, rows }: { pairing: Pairing; words: number; rows: number }) {
    const { planes, template, target } = operands;
    const { imageStart, sumsStart, templateStart } = blockAt(operands, index, 4 * words, rows);
    const templatePitch = template.values.pitch;
    const zero = constant(0, 'u32').splat(words);
    const sums = times(rows, () => times(4, () => variable(zero)));

    forStep(0, templatePitch, 4, (column) => {
      const passing = ({ elements }: PlanesView, isUsed: boolean): ((index: Value) => Value[]) => {
        const earlier = times(isUsed ? rows - 1 : 0, () => variable(zero));
        return (at) => {
          if (!isUsed) return times(rows, () => zero.bitcast('u8'));
          const newest = repeatAll(elements.as('u32').load(at.shr(2)), words);
          const held = [newest, ...earlier.map((word) => word.get())];
          for (const [row, word] of earlier.entries()) word.set(held[row]);
          return held.map((word) => word.bitcast('u8'));
        };
      };
      const nextValues = passing(template.values, slotOf(pairing) === 'paired');
      const nextMasks = passing(template.mask, pairing !== 'product');
      forRange(0, template.height.add(rows - 1), (y) => {
        const inTemplate = templateStart.add(column).add(y.mul(templatePitch));
        const [values, masks] = [nextValues(inTemplate), nextMasks(inTemplate)];
        const inImage = imageStart.add(column).add(y.mul(planes.pitch));
        for (let shift = 0; shift < 4; shift++) {
          const pixels = planes.elements.load(inImage.add(shift), 4 * words);
          for (let row = 0; row < rows; row++) {
            sums[row][shift].update((sum) => addBytes(pairing, pixels, values[row], masks[row], sum));
          }
        }
      });
    });
    for (const [row, shifts] of sums.entries()) {
      target.elements.as('u32').store(sumsStart.add(planes.pitch.mul(row)), interleave(shifts.map((sum) => sum.get())));
    }
  },
});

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

const pairElements = defineItemKernel({
  name: 'matchElements',
  parameters: OPERANDS,
  item(index, operands, pairing: Pairing) {
    const { planes, template, target } = operands;
    const { imageStart, sumsStart, templateStart } = blockAt(operands, index, 4, 1);
    const sums = variable(constant(0, 'i64').splat(4));
    forRange(0, template.height, (y) => {
      forRange(0, template.width, (x) => {
        const inTemplate = templateStart.add(y.mul(template.values.pitch)).add(x);
        when(template.mask.elements.load(inTemplate).ne(0), () => {
          const pixels = planes.elements.load(imageStart.add(y.mul(planes.pitch)).add(x), 4);
          sums.set(sums.get().add(pairElement(pairing, pixels, template.values.elements.load(inTemplate)).to('i64')));
        });
      });
    });
    target.elements.store(sumsStart, sums.get());
  },
});

/** Fills the pairing's slot. */
export function sumPairs(
  { plan, target }: Match,
  band: Band,
  pairing: Pairing,
  { planes, template, sums }: { planes: Planes; template: TemplatePlanes; sums: Sums },
): void {
  const isPacked = sums.element === 'i32';
  // As many sums as stay in registers.
  const block = plan.traits.schedule === 'gpu' ? { words: 1, rows: ROW_BLOCK } : { words: 4, rows: 2 };
  const { words, rows } = isPacked ? block : { words: 1, rows: 1 };
  const grid = gridOf(
    { width: target.width, height: band.rows, batch: sums.channels },
    { width: 4 * words, height: rows },
  );
  const args = { planes, template, target: slotIn(sums, slotOf(pairing)), locate: grid };
  const cost = (isPacked ? 12 : 32) * template.width * template.height;
  if (isPacked) plan.forEach(pairBytes, { pairing, words, rows }, grid.count, args, cost);
  else plan.forEach(pairElements, pairing, grid.count, args, cost);
}
