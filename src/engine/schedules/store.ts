// Stores a fused expression by the schedule that suits its reads.

import type { FusedInput } from '../plan/expression.js';
import type { StoredImage } from '../plan/layout.js';
import type { Launcher } from '../plan/steps.js';
import { storeInBlocks, suitsBlocks } from './blocks.js';
import { storeByElements, suitsElements } from './elements.js';
import { storeFlat } from './flat.js';
import { storeInPatches, suitsPatches } from './patches.js';
import { storeInRows, suitsRows } from './rows.js';

/** The first that suits is taken, and otherwise the flat one, which alone takes siblings. */
const SPECIAL_SCHEDULES = [
  { suits: suitsBlocks, store: storeInBlocks },
  { suits: suitsRows, store: storeInRows },
  { suits: suitsPatches, store: storeInPatches },
  { suits: suitsElements, store: storeByElements },
];

export function storeExpression(steps: Launcher, image: FusedInput, targets: readonly StoredImage[]): void {
  const special = SPECIAL_SCHEDULES.find(({ suits }) => suits(image.expression, steps.traits));
  if (special) special.store(steps, image, targets[0]);
  else storeFlat(steps, image, targets);
}
