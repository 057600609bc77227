// Scans a long line in one pass, on a device whose groups may wait for each other. A group scans one tile, publishes its
// total, and adds what the tiles before it have published.
//
// Totals form a tree, with a team's size as its radix: the last tile under a node publishes the node's total too. A tile
// then combines a few nodes of each level, always in the same order, so floats round alike on every run.

import { defineKernel, param, type Seen } from '../../engine/index.js';
import { times } from '../../image/integers.js';
import {
  barrier,
  branch,
  breakIf,
  deinterleave,
  forRange,
  interleave,
  localIndex,
  loop,
  type Memory,
  min,
  shared,
  Team,
  type Value,
  variable,
  when,
} from '../../kernel/index.js';
import { Piece, SCAN_RESULTS, SCAN_SOURCE } from './kernels.js';
import type { Scanner } from './running.js';

interface LookBackVariant {
  readonly teamSize: number;
  /** A thread holds this many runs until it knows what comes before them. */
  readonly threadRuns: number;
}

/** The board starts as zeros. Its first words count the tiles that have started, and the nodes follow. */
export const COUNTER_WORDS = 4;

/** One team scans the totals of all the group's teams, a member for each. */
export function lookBackGroupSize({ teamSize }: { teamSize: number }): number {
  return teamSize * Math.min(teamSize, 8);
}

/** Each line has a tree of so many levels over its tiles. */
const TREES = param.group({ board: param.output('u32'), levels: param.i32, byTiles: param.divisor });

type Trees = Seen<typeof TREES>;

/** Each word goes with its complement, so a reader can tell word by word that it has arrived, and needs no fence. */
function publish(board: Memory, node: Value, total: Value): void {
  const words = total.bitcast('u32');
  board.store(node.mul(2 * words.lanes).add(COUNTER_WORDS), interleave([words, words.not()]));
}

/** `unused` is the answer for a thread that does not want the node. */
function awaitNode(board: Memory, node: Value, isWanted: Value, unused: Value): Value {
  const total = variable(unused);
  const count = 2 * unused.bitcast('u32').lanes;
  when(isWanted, () =>
    loop(() => {
      const [words, complements] = deinterleave(board.load(node.mul(count).add(COUNTER_WORDS), count), 2);
      total.set(words.bitcast(unused.element));
      breakIf(words.ne(complements.not()).any().not());
    }),
  );
  return total.get();
}

/** One team publishes the tile's total, and finds what the tiles before it come to. */
function lookBack(
  { board, levels, byTiles }: Trees,
  scanner: Scanner,
  team: Team,
  line: Value,
  tile: Value,
  own: Value,
): Value {
  const [nothing] = scanner.nothing(own.lanes);
  const before = variable(nothing);
  const digitBits = Math.log2(team.size);
  forRange(0, levels, (level) => {
    const place = tile.shr(level.mul(digitBits));
    const node = line.mul(levels).add(level).mul(byTiles.value).add(place);
    const isLastUnderNode = place.add(1).shl(level.mul(digitBits)).eq(tile.add(1));
    when(isLastUnderNode.and(team.member.eq(0)), () => publish(board, node, scanner.join([before.get()], [own])[0]));

    const digit = place.and(team.size - 1);
    const sibling = awaitNode(board, node.sub(digit).add(team.member), team.member.lt(digit), nothing);
    before.set(scanner.join(scanner.withinTeam(team, [sibling]).all, [before.get()])[0]);
  });
  return before.get();
}

/** Tiles are handed out as groups start, so a group only ever waits for ones that are already running. */
function claimTile({ board, byTiles }: Trees): { line: Value; tile: Value } {
  const ticket = shared('ticket', 'u32', 1);
  when(localIndex().eq(0), () => ticket.store(0, board.atomicAdd(0, 1)));
  barrier();
  const { quotient: line, remainder: tile } = byTiles.divide(ticket.load(0).to('i32'));
  return { line, tile };
}

/** For lines without keys. */
export const scanLookingBack = defineKernel({
  name: 'scanLookingBack',
  groupSize: (variant: LookBackVariant) => lookBackGroupSize(variant),
  parameters: { source: SCAN_SOURCE, results: SCAN_RESULTS, trees: TREES, rowCount: param.i32, lineRuns: param.i32 },
  body({ source: { scanner, read }, results, trees, rowCount, lineRuns }, { teamSize, threadRuns }: LookBackVariant) {
    const { arithmetic, period } = scanner;
    const team = new Team(teamSize);
    const [teams, teamIndex] = [lookBackGroupSize({ teamSize }) / teamSize, localIndex().shr(Math.log2(teamSize))];
    const { line, tile } = claimTile(trees);
    const firstRow = tile
      .mul(teams)
      .add(teamIndex)
      .mul(teamSize * threadRuns)
      .add(team.member);
    const rows = times(threadRuns, (step) => firstRow.add(step * teamSize));
    const runAt = (row: Value): Value => line.mul(lineRuns).add(row);

    const runs = rows.map((row) => read(runAt(min(row, rowCount.sub(1)))));
    const piece = new Piece(scanner, results.exclusive, scanner.nothing(period));
    const withinTeam = runs.map((run) => piece.advance(run, team));

    // Each team's total goes in, and what comes before the team comes out.
    const mailbox = shared('teamTotals', arithmetic.element, teams * period);
    when(team.member.eq(0), () => mailbox.store(teamIndex.mul(period), piece.total[0]));
    barrier();
    when(teamIndex.eq(0), () => {
      const [isTeam, place] = [team.member.lt(teams), team.member.mul(period)];
      const total = branch(
        isTeam,
        () => mailbox.load(place, period),
        () => scanner.nothing(period)[0],
      );
      const { before, all } = scanner.withinTeam(team, [total]);
      const [carry] = scanner.join([lookBack(trees, scanner, team, line, tile, all[0])], before);
      when(isTeam, () => mailbox.store(place, carry));
    });
    barrier();

    const carry = mailbox.load(teamIndex.mul(period), period);
    for (const [step, row] of rows.entries()) {
      const [values] = scanner.join([carry], [withinTeam[step]]);
      when(row.lt(rowCount), () => results.target.store(runAt(row), values));
    }
  },
});
