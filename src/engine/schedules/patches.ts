// Stores an expression that reads along slanted lines, on a GPU. A load takes a cycle for each cache line that a warp
// touches, and a patch of 16×2 pixels touches far fewer of them than a piece of a row does.

import type { Traits } from '../../devices/backend.js';
import { times } from '../../image/integers.js';
import { when } from '../../kernel/control.js';
import { groupIndex, localIndex } from '../../kernel/kernel.js';
import { laneIndices, shuffle } from '../../kernel/lanes.js';
import { Team } from '../../kernel/team.js';
import { min, select, type Value } from '../../kernel/value.js';
import { type PixelFunction, transposes } from '../graph/pixel-function.js';
import { Position } from '../graph/position.js';
import type { Expression, FusedInput } from '../plan/expression.js';
import { defineKernel } from '../plan/kernel.js';
import { gridOf, type StoredImage } from '../plan/layout.js';
import { isEmulated } from '../plan/machine.js';
import * as param from '../plan/param.js';
import type { Launcher } from '../plan/steps.js';
import { filling, MAX_UNROLLED_CHANNELS } from './runs.js';
import { withSchedule } from './store.js';

const PATCH = { width: 16, height: 2 };

/** A group's warps. Each takes as many patches, one below the other, as there are pixels in a thread's store. */
const WARPS = { across: 2, down: 4 };

function suitsPatches({ terms, result, computations, costInF64 }: Expression, traits: Traits): boolean {
  if (traits.schedule === 'cpu' || !result.padded || result.channels > MAX_UNROLLED_CHANNELS) return false;
  if (terms.some(({ dtype }) => isEmulated(dtype, traits)) || (traits.emulatesF64 && costInF64 > 0)) return false;
  return !computations.some(transposes);
}

/** Each member holds a column of a square of pixels, and gets a row of it. */
function transposeWithin(team: Team, column: Value): Value {
  const channels = column.lanes / team.size;
  let mine = column;
  for (let bit = 1; bit < team.size; bit *= 2) {
    const theirs = team.from(team.member.xor(bit), mine.bitcast('u32')).bitcast(mine.element);
    const swapped = (side: number): Value => {
      const laneFor = (lane: number): number => {
        const pixel = Math.floor(lane / channels);
        return (pixel & bit) === side ? lane : mine.lanes + (pixel ^ bit) * channels + (lane % channels);
      };
      return shuffle([mine, theirs], times(mine.lanes, laneFor));
    };
    mine = select(team.member.and(bit).eq(0), swapped(0), swapped(bit));
  }
  return mine;
}

const storePatches = defineKernel({
  name: 'patches',
  parameters: { image: param.fused, target: param.output(), locate: param.grid },
  body({ image, target, locate }, pixelsPerStore: number) {
    const team = new Team(pixelsPerStore);
    const { rowPixels } = image;
    const { x: across, y: down, batch } = locate(groupIndex());
    const warp = localIndex().shr(5);
    const warpColumn = across.mul(WARPS.across).add(warp.and(WARPS.across - 1));
    const warpRow = down.mul(WARPS.down).add(warp.shr(Math.log2(WARPS.across)));
    const x = warpColumn.mul(PATCH.width).add(localIndex().and(PATCH.width - 1));
    const top = warpRow.mul(PATCH.height * team.size).add(localIndex().shr(4).and(1));

    const rows = min(laneIndices(team.size).mul(PATCH.height).add(top), image.height.sub(1));
    const channels = times(image.channels, (channel) => channel);
    const column = image.at(new Position({ x: min(x, rowPixels.sub(1)), y: rows, batch }, team.size, channels));
    const row = transposeWithin(team, column);

    const y = top.add(team.member.mul(PATCH.height));
    const pixel = batch.mul(image.height).add(y).mul(rowPixels).add(x.and(-team.size));
    when(x.lt(rowPixels).and(y.lt(image.height)), () => target.as(image.dtype).store(pixel.mul(image.channels), row));
  },
});

function storeInPatches(steps: Launcher, image: FusedInput, target: StoredImage): void {
  const pixelsPerStore = filling(4, image.expression.result);
  const grid = gridOf(target, {
    width: WARPS.across * PATCH.width,
    height: WARPS.down * PATCH.height * pixelsPerStore,
  });
  steps.launch(storePatches, pixelsPerStore, grid.count, { image, target: target.buffer, locate: grid });
}

/** For a function that may read along slanted lines. */
export function slanted<Variant>(pixelFunction: PixelFunction<Variant>): PixelFunction<Variant> {
  return withSchedule({ suits: suitsPatches, store: storeInPatches }, { ...pixelFunction, slanted: true });
}
