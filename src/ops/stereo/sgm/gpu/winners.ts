// Sums the paths and picks each view's winner. A team walks a short stretch of a row, and a group neighbouring stretches.

import { consecutive, defineKernel, param, type Seen } from '../../../../engine/index.js';
import { times } from '../../../../image/integers.js';
import {
  addAll,
  barrier,
  concat,
  forStep,
  groupIndex,
  interleave,
  lanesOf,
  localIndex,
  min,
  select,
  shared,
  type Value,
  when,
} from '../../../../kernel/index.js';
import { BAND } from '../bands.js';
import { disparityOf, evidenceOf } from '../path-cost.js';
import { SEARCH } from '../search.js';
import { AXES, type Gait } from './gaits.js';
import { keysOf, NO_KEY, SUMMARY_WORDS, summaryOf, winnerOf } from './keys.js';
import { startRightView } from './right-view.js';
import { DisparityTeam, GROUP_SIZE, type TeamShape } from './teams.js';

const FAMILIES = param.list(param.group({ gait: param.fixed<Gait>(), volumes: param.input('u32') }));

function summedCosts(team: DisparityTeam, families: Seen<typeof FAMILIES>, pixel: Value, volumePixels: Value): Value {
  const axes = families.flatMap(({ gait, volumes }) => {
    const load = (volume: number): Value => team.load(volumes, volumePixels.mul(volume).add(pixel));
    // Two path costs fit a byte. Those of unused lanes do not, but carry only into other unused lanes.
    return AXES[gait.kind].map((_, at) => (gait.isPaired ? load(at) : load(2 * at).add(load(2 * at + 1))));
  });
  const odd = addAll(axes.map((words) => words.shr(8).and(0x00ff00ff)));
  const even = addAll(axes).sub(odd.shl(8));
  return interleave([even, odd].map((halves) => halves.bitcast('u16').to('i32')));
}

/** The fewer these are, the closer together a group's loads lie, and the more keys it merges for each pixel. */
export const groupPixelsOf = ({ size }: TeamShape): number => Math.max(64, (2 * GROUP_SIZE) / size);

interface WinnerVariant {
  readonly shape: TeamShape;
  readonly stride: number;
  /** The pixels whose sums are loaded at once. */
  readonly together: number;
}

export const pickWinners = defineKernel({
  name: 'stereoWinners',
  parameters: {
    search: SEARCH,
    band: BAND,
    families: FAMILIES,
    winners: param.outputImage,
    evidence: param.optional(param.outputImage),
    rightKeys: param.output('i32'),
    /** The pixels that a team walks. */
    stretch: param.i32,
    groupsInRow: param.divisor,
  },
  groupSize: GROUP_SIZE,
  body(parameters, { shape, stride, together }: WinnerVariant) {
    const { search, band, families, winners, evidence, rightKeys, stretch, groupsInRow } = parameters;
    const { width, rowPixels } = winners;
    const [team, mostPixels] = [new DisparityTeam(shape), groupPixelsOf(shape)];
    const { quotient: row, remainder: part } = groupsInRow.divide(groupIndex());
    const groupPixels = stretch.mul(GROUP_SIZE / team.size);
    const [firstX, rowStart] = [part.mul(groupPixels), band.firstRow.add(row).mul(rowPixels)];
    const start = firstX.add(localIndex().shr(Math.log2(team.size)).mul(stretch));
    const indices = consecutive(team.member.mul(shape.perMember), shape.perMember);
    const tags = select(indices.lt(search.disparities), indices, NO_KEY);
    const summaries = shared('summaries', 'i32', SUMMARY_WORDS * mostPixels);
    const right = startRightView(team, {
      firstX,
      mostPixels,
      width,
      indices,
      minDisparity: search.minDisparity,
      stride,
    });
    barrier();

    const costsAt = (x: Value): Value =>
      summedCosts(team, families, row.mul(rowPixels).add(min(x, width.sub(1))), band.rows.mul(rowPixels));
    forStep(0, stretch, together, (step) => {
      const columns = times(together, (at) => start.add(step).add(at));
      for (const [at, costs] of columns.map(costsAt).entries()) {
        const keys = keysOf(costs, tags);
        const summary = concat(summaryOf(team, costs, keys));
        when(team.member.eq(0), () => summaries.store(columns[at].sub(firstX).mul(SUMMARY_WORDS), summary));
        right.meet(columns[at], keys);
      }
    });
    right.leave(start.add(stretch).sub(1));
    barrier();

    // What is left needs a thread for each pixel, not a team.
    forStep(localIndex(), min(groupPixels, width.sub(firstX)), GROUP_SIZE, (at) => {
      const winner = winnerOf(lanesOf(summaries.load(at.mul(SUMMARY_WORDS), SUMMARY_WORDS)));
      const pixel = rowStart.add(firstX).add(at);
      winners.elements.as('i32').store(pixel, disparityOf(winner, search));
      evidence?.elements.store(pixel.mul(4), evidenceOf(winner, search));
    });
    right.offerTo(rightKeys, rowStart);
  },
});
