// Plans are found by comparing data, and kernels by its key. The two must agree.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import fc from 'fast-check';
import { isSameData, keyOf } from '../../dist/modules/engine/graph/keys.js';

const { data } = fc.letrec((tie) => ({
  data: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(0, -0, Number.NaN, '0', undefined, null, Math.min, Math.max),
    fc.array(tie('data'), { maxLength: 2 }),
    fc.record({ a: tie('data'), b: tie('data') }, { requiredKeys: [] }),
  ),
}));

it('finds two values the same exactly when their keys are', () => {
  const values = fc.sample(data, { seed: 1, numRuns: 300 });
  const again = fc.sample(data, { seed: 1, numRuns: 300 });
  for (const a of values) for (const b of again) assert.equal(isSameData(a, b), keyOf(a) === keyOf(b));
});
