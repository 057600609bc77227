// What each view knows of a pixel, packed into records from which a candidate's evidence comes in one load.

import { isOutside, type PixelFunction, pixelImage } from '../../../../engine/index.js';
import { type Image, shapeOf } from '../../../../image/image.js';
import { ceilDivide, chunksOf } from '../../../../image/integers.js';
import { clamp, constant, forRange, min, select, type Value, variable } from '../../../../kernel/index.js';
import { matchedColumn } from '../../refine/maps.js';
import { grayAt, withinReach } from '../../sgm/census.js';
import type { Stages } from '../../stages.js';
import { CELL, CELL_BITS } from './planes.js';
import { fieldsOf, type Surface } from './surface.js';

/** Gains, and the grey levels that they predict, have these many bits of fraction. */
const GAIN_BITS = 8;
export const LEVEL_BITS = 2;

const GAIN_TAPS = [-18, -12, -6, 0, 6, 12, 18];

/** Both sums start from this, so a cell with few matches, or dark ones, has a gain near 1. */
const GAIN_PRIOR = 32;

/** For each cell, how much brighter the right view shows the trusted pixels around it. */
const gains: PixelFunction = {
  name: 'neuralGains',
  reads: 'many',
  cost: 1200,
  compute({ at, inputs: [surface, right], number }) {
    const [inLeft, inRight] = [0, 1].map(() => variable(constant(GAIN_PRIOR, 'i32').splat(at.lanes)));
    const within = (cell: Value, offset: Value | number, length: Value): Value =>
      clamp(
        cell
          .mul(CELL)
          .add(offset)
          .add(CELL / 2),
        0,
        length.sub(1),
      );
    forRange(0, GAIN_TAPS.length, (row) => {
      const y = within(at.y, row.mul(GAIN_TAPS[1] - GAIN_TAPS[0]).add(GAIN_TAPS[0]), surface.height);
      for (const dx of GAIN_TAPS) {
        const tap = at.move({ x: within(at.x, dx, surface.width), y });
        const { value, trust, gray } = fieldsOf(surface.at(tap.withChannels([0])));
        const x = matchedColumn(tap, value, number('minDisparity', 'i32'), 1);
        const isHeard = trust.ge(0).and(isOutside(x, right.width).not());
        inLeft.update((sum) => sum.add(select(isHeard, gray, 0)));
        inRight.update((sum) => sum.add(select(isHeard, right.at(tap.move({ x })).to('i32'), 0)));
      }
    });
    return inRight.get().shl(GAIN_BITS).div(inLeft.get());
  },
};

/** Signed bytes, from i32 that saturate. */
export function wordOfBytes(bytes: readonly Value[]): Value {
  const fields = bytes.map((byte, at) =>
    clamp(byte, -128, 127)
      .and(0xff)
      .shl(8 * at),
  );
  return fields.reduce((word, field) => word.or(field)).to('u32');
}

const ownFeatures: PixelFunction = {
  name: 'neuralClues',
  reads: [withinReach(1), 'same', 'same', 'many'],
  cost: 80,
  compute({ at, inputs: [gray, evidence, surface, half] }) {
    const here = at.withChannels([0]);
    const [own, color] = surface.pixel(at);
    const level = (x: number, y: number): Value => grayAt(gray, at, [x, y]).to('i32');
    const [red, blue] = [color.and(0xff), color.shr(16)].map((channel) => channel.to('i32').sub(level(0, 0)));
    const cues = [
      level(0, 0).sub(128),
      red,
      blue,
      level(1, 0).sub(level(-1, 0)).mul(2),
      level(0, 1).sub(level(0, -1)).mul(2),
      fieldsOf(own).trust,
      fieldsOf(half.at(here.move({ x: at.x.shr(1), y: at.y.shr(1) }))).trust,
      evidence.pixel(at)[1].to('i32').sub(64),
    ];
    return at.pick(chunksOf(cues, 4).map(wordOfBytes));
  },
};

/** Eight features of the pixel itself, in two words. */
export function ownFeaturesOf({ gray, matching }: Stages, surface: Surface, half: Surface): Image<'u32'> {
  return pixelImage(ownFeatures, { shape: surface, inputs: [gray, matching.evidence as Image, surface, half] });
}

const leftClues: PixelFunction = {
  name: 'neuralClues',
  reads: ['same', 'same', 'many'],
  cost: 12,
  compute({ at, inputs: [gray, descriptors, gain] }) {
    const here = at.withChannels([0]);
    const cell = here.move({ x: at.x.shr(CELL_BITS), y: at.y.shr(CELL_BITS) });
    const expected = gray
      .at(here)
      .to('i32')
      .mul(gain.at(cell))
      .shr(GAIN_BITS - LEVEL_BITS);
    return at.pick([descriptors.at(here), min(expected, 255 << LEVEL_BITS).to('u32')]);
  },
};

/** Two words: the descriptor, and the grey level expected of the match. */
export function leftCluesOf(stages: Stages, surface: Surface, minDisparity: number): Image<'u32'> {
  const { gray, rightGray, matching } = stages;
  const [width, height] = [gray.width, gray.height].map((length) => ceilDivide(length, CELL));
  const gain = pixelImage(gains, {
    shape: { ...shapeOf(gray), dtype: 'i32', width, height },
    inputs: [surface, rightGray],
    numbers: { minDisparity },
  });
  return pixelImage(leftClues, { shape: surface, inputs: [gray, matching.left, gain] });
}

/** Above every value of a map, and within an i16. */
const NO_WINNER = 0x4000;

const rightClues: PixelFunction = {
  name: 'neuralClues',
  reads: [withinReach(1, 0), 'same', 'same'],
  cost: 20,
  compute({ at, inputs: [gray, descriptors, views] }) {
    const level = (x: number): Value => grayAt(gray, at, [x, 0]).to('i32');
    const winner = min(views.pixel(at)[1].to('i32'), NO_WINNER);
    const slope = level(1).sub(level(-1)).shr(1);
    return at.pick([descriptors.at(at.withChannels([0])), winner.or(level(0).shl(16)).or(slope.shl(24)).to('u32')]);
  },
};

/** Two words: the descriptor, and then the fields of `rightFieldsOf`. */
export function rightCluesOf({ rightGray, matching }: Stages): Image<'u32'> {
  const shape = { ...shapeOf(rightGray), dtype: 'u32', channels: 2 } as const;
  return pixelImage(rightClues, { shape, inputs: [rightGray, matching.right, matching.views] });
}

/** As i32: the right view's own winner, its grey level, and by how much that rises in a pixel. */
export function rightFieldsOf(word: Value): { winner: Value; gray: Value; slope: Value } {
  const signed = word.to('i32');
  return { winner: signed.and(0xffff), gray: signed.shr(16).and(0xff), slope: signed.shr(24) };
}
