// The disparities among which the network chooses for a pixel. Each is a lane.

import { param, type Seen } from '../../../engine/index.js';
import { clamp, concat, constant, deinterleave, dot, laneOf, min, type Value } from '../../../kernel/index.js';
import { PROPOSALS } from './inputs/index.js';
import { fieldsOf } from './inputs/surface.js';

const ALONG_Y = [2, 5, 11, 24].flatMap((distance) => [-distance, distance]);

/** The last lies beyond most of the band that the right camera misses. */
const ALONG_X = [...ALONG_Y, -48, 48, 96];

/** The standard map here, which comes first, and at these offsets. */
const NEIGHBOURS = [[0, 0], ...ALONG_X.map((x) => [x, 0]), ...ALONG_Y.map((y) => [0, y])];

export const CANDIDATES = NEIGHBOURS.length + PROPOSALS;

export const CANDIDATE_SOURCES = param.group({ surface: param.inputImage, proposals: param.list(param.inputImage) });

/** A pixel of a batch, whose images lie one under another. `top` is its own image's first row. */
export interface Place {
  readonly x: Value;
  readonly y: Value;
  readonly top: Value;
}

/** All are i32. The last two are bytes that describe a neighbour, and 0 for a proposal. */
export interface Candidates {
  readonly values: Value;
  readonly colorGaps: Value;
  readonly trusts: Value;
}

export function candidatesAt({ surface, proposals }: Seen<typeof CANDIDATE_SOURCES>, { x, y, top }: Place): Candidates {
  const moved = (start: Value, axis: number, length: Value): Value => {
    const offsets = NEIGHBOURS.map((offset) => offset[axis]);
    return clamp(constant(offsets, 'i32').add(start), 0, length.sub(1));
  };
  const pixels = moved(y, 1, surface.height)
    .add(top)
    .mul(surface.rowPixels)
    .add(moved(x, 0, surface.width));
  const [words, colors] = deinterleave(surface.elements.gatherRuns(pixels.mul(2), 2), 2);
  const { value, trust } = fieldsOf(words);
  const gaps = colors.bitcast('u8').absDiff(laneOf(colors, 0).splat(colors.lanes).bitcast('u8'));
  const gap = min(dot(gaps, 1, constant(0, 'u32').splat(colors.lanes)).to('i32'), 127);
  const pixel = top.add(y).mul(surface.rowPixels).add(x);
  const each = PROPOSALS / proposals.length;
  const proposed = concat(proposals.map(({ elements }) => elements.load(pixel.mul(each), each)));
  const none = constant(0, 'i32').splat(PROPOSALS);
  return { values: concat([value, proposed.to('i32')]), colorGaps: concat([gap, none]), trusts: concat([trust, none]) };
}
