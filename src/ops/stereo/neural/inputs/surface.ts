// What the standard matcher made of each pixel, as one record that a neighbour can fetch in one load.

import { type PixelFunction, pixelImage } from '../../../../engine/index.js';
import { type Image, shapeOf } from '../../../../image/image.js';
import { select, type Value } from '../../../../kernel/index.js';
import { divideExactly, SUBPIXELS, UNKNOWN } from '../../sgm/path-cost.js';
import type { Stages } from '../../stages.js';

const FULL_MARGIN = 127;
const COST_FLOOR = 16;

/** Word 0 holds the dense map's value, a byte of trust and the grey level. Word 1 holds red, green and blue. */
export type Surface = Image<'u32'>;

/** The fields of a record's first word, as i32. Trust is the winner's margin, less 128 if the map does not keep it. */
export function fieldsOf(word: Value): { value: Value; trust: Value; gray: Value } {
  return { value: word.and(0xffff).to('i32'), trust: word.to('i32').shl(8).shr(24), gray: word.shr(24).to('i32') };
}

const packed: PixelFunction = {
  name: 'neuralSurface',
  reads: 'same',
  cost: 40,
  compute({ at, inputs: [dense, checked, evidence, gray, color] }) {
    const here = at.withChannels([0]);
    const [value, passed] = [dense.at(here), checked.at(here)];
    const [, cost, , rivalCost] = evidence.pixel(at).map((field) => field.to('i32'));
    const margin = divideExactly(rivalCost.sub(cost).mul(FULL_MARGIN), rivalCost.add(COST_FLOOR));
    const isKept = passed.ne(UNKNOWN).and(passed.absDiff(value).le(SUBPIXELS));
    const trust = select(isKept, margin, margin.or(0x80)).to('u32');
    const [red, green = red, blue = red] = color.pixel(at).map((level) => level.to('u32'));
    const first = value.to('u32').or(trust.shl(16)).or(gray.at(here).to('u32').shl(24));
    return at.pick([first, red.or(green.shl(8)).or(blue.shl(16))]);
  },
};

/** `color` is the left view as u8, grey or RGB. */
export function surfaceOf({ dense, checked, matching, gray }: Stages, color: Image): Surface {
  const inputs = [dense(), checked, matching.evidence as Image, gray, color];
  return pixelImage(packed, { shape: { ...shapeOf(gray), dtype: 'u32', channels: 2 }, inputs });
}
