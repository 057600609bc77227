// Lanes, memory, control flow and teams.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import * as ir from '../../dist/modules/kernel/index.js';
import { onEachDevice } from '../support/devices.js';
import { computeAll, launchKernel } from '../support/kernels.js';
import { randomPixels, randomSource } from '../support/pixels.js';

const times = (length, make) => Array.from({ length }, (_, at) => make(at));

onEachDevice('kernel structure', (device) => {
  for (const dtype of ['u8', 'i16', 'f32', 'f64']) {
    it(`shuffles ${dtype} lanes and masks`, async () => {
      const [a, b] = [1, 2].map((seed) => randomPixels({ dtype, width: 48 }, seed).data);
      const random = randomSource(3);
      const patterns = [
        times(24, (lane) => lane + 5),
        times(24, (lane) => 23 - lane),
        times(24, (lane) => (lane >> 1) + (lane & 1) * 24),
        times(24, (lane) => 2 * lane),
        times(24, () => 7),
        ...times(4, () => times(24, () => Math.floor(random() * 48))),
      ];
      const cases = patterns.flatMap((pattern) => [
        (x, y) => ir.shuffle([x, y], pattern),
        (x, y) => ir.select(ir.shuffle([x.gt(50), y.gt(50)], pattern), x, y),
        (x, y) => ir.shuffle([x, ir.laneOf(y, 0).add(0).neg().neg(), ir.slice(y, 1, 23)], pattern),
      ]);
      const kernels = cases.map((compute) => ({ element: dtype, compute }));
      const results = await computeAll(device, dtype, [a, b], kernels, 24);
      for (const [row, pattern] of patterns.entries()) {
        const picked = times(48, (at) => (pattern[at % 24] < 24 ? a : b)[at - (at % 24) + (pattern[at % 24] % 24)]);
        assert.deepEqual([...results[3 * row]], picked);
        assert.deepEqual(
          [...results[3 * row + 1]],
          times(48, (at) => (picked[at] > 50 ? a[at] : b[at])),
        );
        assert.deepEqual([...results[3 * row + 2]], picked);
      }
    });
  }

  for (const dtype of ['u8', 'i16', 'u32']) {
    it(`loads ${dtype} runs at any alignment, and gathers loosely past both ends`, async () => {
      const { data } = randomPixels({ dtype, width: 96 });
      const reads = [
        (memory, item) => [memory.load(item.mul(3), 7), (at, lane) => 3 * at + lane],
        (memory, item) => [memory.load(item.mul(16).add(3), 7), (at, lane) => 16 * at + 3 + lane],
        (memory, item) => [memory.gather(ir.laneIndices(7).mul(item)), (at, lane) => at * lane],
        (memory, item) => [
          memory.gatherLoosely(ir.laneIndices(7).add(item.mul(32).sub(3))),
          (at, lane) => 32 * at - 3 + lane,
        ],
        (memory, item) => [
          memory.gatherLoosely(item.mul(31).add(2).sub(ir.laneIndices(7))),
          (at, lane) => 31 * at + 2 - lane,
        ],
        // The part of the index that varies lies far outside, and a constant brings the run back.
        ...[
          [-65, 255],
          [-64, 256],
          [-120, 511],
          [87, -257],
          [0x1fffffff, 3],
        ].map(([step, start]) => (memory, item) => [
          memory.gatherLoosely(ir.laneIndices(7).add(item.mul(step).add(start))),
          (at, lane) => step * at + start + lane,
        ]),
      ];
      const indexOf = [];
      const kernel = {
        name: 'reads',
        groupSize: 1,
        body({ source, results }) {
          for (const [row, read] of reads.entries()) {
            const [value, index] = read(source, ir.groupIndex());
            results.store(
              ir
                .groupIndex()
                .add(5 * row)
                .mul(7),
              value.to('u32'),
            );
            indexOf[row] = index;
          }
        },
      };
      const results = await launchKernel(device, kernel, 5, data, 35 * reads.length);
      for (const [at, got] of results.entries()) {
        const want = data[indexOf[Math.floor(at / 35)](Math.floor(at / 7) % 5, at % 7)];
        if (want !== undefined) assert.equal(got, want >>> 0, `at ${at}`);
      }
    });
  }

  for (const dtype of ['u8', 'i16', 'f32']) {
    it(`gathers ${dtype} comparisons into bit masks`, async () => {
      const { data } = randomPixels({ dtype, width: 64 });
      const counts = [1, 5, 16, 32];
      const cases = counts.map((count) => ({
        element: 'u32',
        compute: (values) => ir.slice(values, 0, count).gt(60).bitMask().splat(32),
      }));
      for (const [at, masks] of (await computeAll(device, dtype, [data], cases, 32)).entries()) {
        const bits = [...data.subarray(32, 32 + counts[at])].map((value, lane) => (value > 60 ? 2 ** lane : 0));
        assert.equal(
          masks[32],
          bits.reduce((all, bit) => all + bit),
        );
      }
    });
  }

  it('takes every turn of a short vector loop once, for any count, with what it carries and what never changes', async () => {
    const { data } = randomPixels({ dtype: 'u32', width: 48 }, 4, [0, 1000]);
    const kernel = {
      name: 'turns',
      groupSize: 1,
      body({ source, results }) {
        const [count, total] = [ir.groupIndex(), ir.variable(ir.constant(0, 'u32').splat(4))];
        ir.forStep(4, count.mul(4), 4, (at) => {
          const unchanging = count.to('u32').mul(3).splat(4);
          total.update((sum) => sum.mul(2).add(source.load(at, 4)).add(unchanging));
        });
        results.store(count.mul(4), total.get());
      },
    };
    const expected = times(12 * 4, (at) => {
      let sum = 0;
      for (let turn = 1; turn < at >> 2; turn++) sum = 2 * sum + data[4 * turn + (at & 3)] + 3 * (at >> 2);
      return sum;
    });
    assert.deepEqual([...(await launchKernel(device, kernel, 12, data, 48))], expected);
  });

  it('takes branches that a loop does not change, beside ones that only seem so', async () => {
    const { data } = randomPixels({ dtype: 'u32', width: 16 }, 5, [0, 1000]);
    const kernel = {
      name: 'choices',
      groupSize: 1,
      body({ source, results }) {
        const group = ir.groupIndex().to('u32');
        const choose = (test, yes, no) =>
          ir.branch(
            test,
            () => yes,
            () => no,
          );
        const reused = ir.variable(group);
        ir.forRange(0, 3, (row) =>
          ir.forRange(0, 4, (column) => {
            const [isOdd, earlier] = [group.and(1).eq(1), reused.get()];
            ir.when(
              isOdd,
              () => reused.set(7),
              () => reused.set(9),
            );
            const fixed = choose(isOdd, group.mul(5), group.add(2));
            const byRow = choose(row.eq(1), fixed, group);
            const byColumn = choose(isOdd, source.load(column), byRow);
            const values = [earlier.add(reused.get()), fixed, byRow, byColumn];
            results.store(ir.groupIndex().mul(3).add(row).mul(4).add(column).mul(4), ir.concat(values));
            ir.when(column.eq(2), () => reused.set(100));
          }),
        );
      },
    };
    const expected = times(4 * 12, (at) => {
      const [group, row, column] = [Math.floor(at / 12), (at % 12) >> 2, at & 3];
      const [set, fixed] = group & 1 ? [7, 5 * group] : [9, group + 2];
      const earlier = at % 12 === 0 ? group : column === 3 ? 100 : set;
      const byRow = row === 1 ? fixed : group;
      return [earlier + set, fixed, byRow, group & 1 ? data[column] : byRow];
    });
    assert.deepEqual([...(await launchKernel(device, kernel, 4, data, 4 * 48))], expected.flat());
  });

  it('loops, branches and updates atomically, over more groups than one grid axis holds', async () => {
    const groups = 70_000;
    const kernel = {
      name: 'collatz',
      groupSize: 1,
      body({ source, results }) {
        const value = ir.variable(ir.groupIndex().add(source.load(0)).to('u32'));
        const steps = ir.variable(ir.constant(0, 'u32'));
        ir.loop(() => {
          const now = value.get();
          ir.when(steps.get().ge(20), () => ir.breakIf(now.gt(0)));
          ir.breakIf(now.eq(1));
          value.set(
            ir.branch(
              now.and(1).eq(0),
              () => now.shr(1),
              () => now.mul(3).add(1),
            ),
          );
          steps.update((count) => count.add(1));
        });
        results.atomicAdd(steps.get(), 1);
        results.atomicMax(21, value.get());
        results.atomicOr(22, ir.constant(1, 'u32').shl(steps.get()));
      },
    };
    const expected = new Uint32Array(23);
    for (let start = 1; start <= groups; start++) {
      let [value, steps] = [start, 0];
      for (; value !== 1 && steps < 20; steps++) value = value % 2 ? 3 * value + 1 : value / 2;
      expected[steps]++;
      expected[21] = Math.max(expected[21], value);
      expected[22] |= 1 << steps;
    }
    assert.deepEqual(await launchKernel(device, kernel, groups, Int32Array.of(1), 23), expected);
  });

  if (device.kind === 'wasm') return;

  for (const size of [2, 8, 32]) {
    it(`exchanges within teams of ${size}, and through shared memory`, async () => {
      const { data } = randomPixels({ dtype: 'u32', width: 128 }, size);
      const kernel = {
        name: 'teams',
        groupSize: 64,
        body({ source, results }) {
          const team = new ir.Team(size);
          const own = source.load(ir.globalIndex());
          const board = ir.shared('board', 'u32', 64);
          board.store(ir.localIndex(), own);
          ir.barrier();
          const exchanged = [
            team.from(team.member.add(1), own.bitcast('u8')).bitcast('u32'),
            team.min(own),
            team.sum(own),
            board.load(ir.localIndex().xor(63)),
          ];
          results.store(ir.globalIndex().mul(4), ir.concat(exchanged));
        },
      };
      const expected = times(128, (at) => {
        const members = [...data.subarray(at - (at % size), at - (at % size) + size)];
        return [members[(at + 1) % size], Math.min(...members), members.reduce((a, b) => a + b) >>> 0, data[at ^ 63]];
      });
      assert.deepEqual([...(await launchKernel(device, kernel, 2, data, 512))], expected.flat());
    });
  }
});
