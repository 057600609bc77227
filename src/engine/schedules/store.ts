// Stores a fused expression by the schedule that suits its reads.

import type { Traits } from '../../devices/backend.js';
import type { PixelFunction } from '../graph/pixel-function.js';
import type { Expression, FusedInput } from '../plan/expression.js';
import type { StoredImage } from '../plan/layout.js';
import type { Launcher } from '../plan/steps.js';
import { storeByElements, suitsElements } from './elements.js';
import { storeFlat } from './flat.js';
import { storeInRows, suitsRows } from './rows.js';

interface Schedule {
  suits(expression: Expression, traits: Traits): boolean;
  store(steps: Launcher, image: FusedInput, target: StoredImage): void;
}

const COMMON_SCHEDULES: readonly Schedule[] = [
  { suits: suitsRows, store: storeInRows },
  { suits: suitsElements, store: storeByElements },
];

/** A pixel function brings these with it, so that only the programs that use it bundle them. */
const ownSchedules = new WeakMap<object, Schedule>();

export function withSchedule<Variant>(
  schedule: Schedule,
  pixelFunction: PixelFunction<Variant>,
): PixelFunction<Variant> {
  ownSchedules.set(pixelFunction, schedule);
  return pixelFunction;
}

/** The first schedule that suits is taken, and otherwise the flat one, which alone takes siblings. */
export function storeExpression(steps: Launcher, image: FusedInput, targets: readonly StoredImage[]): void {
  const own = image.expression.computations.flatMap(({ pixelFunction }) => ownSchedules.get(pixelFunction) ?? []);
  const special = [...own, ...COMMON_SCHEDULES].find(({ suits }) => suits(image.expression, steps.traits));
  if (special) special.store(steps, image, targets[0]);
  else storeFlat(steps, image, targets);
}
