// Images of one shape that read the same pixels, such as a magnitude and an angle, are stored by one kernel.

import type { Traits } from '../../devices/backend.js';
import { describeShape } from '../../image/image.js';
import type { ImageNode } from '../graph/node.js';
import { suitsElements } from '../schedules/elements.js';
import { type Expression, usesCoordinates } from './expression.js';

/** Bounds the kernel's arguments. */
const MAX_TERMS = 24;

/** Beyond this, a CPU loses more to its few registers than it gains from the shared loads. */
const MAX_COST = { gpu: 160, cpu: 64 };

/** Whether `next` should join the kernel of `earlier`. It must not read them. */
export function joinsSiblings(
  earlier: readonly ImageNode[],
  next: ImageNode,
  expressionOf: (results: readonly ImageNode[]) => Expression,
  traits: Traits,
): boolean {
  if (earlier.length === 0 || describeShape(next) !== describeShape(earlier[0])) return false;
  const joint = expressionOf([...earlier, next]);
  const { terms, results, cost } = joint;
  if (terms.length > MAX_TERMS || cost > MAX_COST[traits.schedule] || terms.some(usesCoordinates)) return false;
  const readsSibling = terms.some(({ computed }) => computed?.inputs.some(({ term }) => results.includes(term)));
  const sharesInput = joint.storedCount < expressionOf(earlier).storedCount + expressionOf([next]).storedCount;
  const fits = joint.storedCount + results.length <= traits.maxBindings;
  return sharesInput && fits && !readsSibling && !suitsElements(joint, traits);
}
