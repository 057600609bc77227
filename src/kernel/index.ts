// The kernel language, as operations import it.

export { barrier, branch, breakIf, forRange, forStep, loop, Variable, variable, when } from './control.js';
export type { Division, Divisor } from './divisor.js';
export { bitsOf, type Element, integerOf, isNarrow, isSigned } from './ir.js';
export { globalIndex, groupIndex, localIndex, workerIndex } from './kernel.js';
export { lanePattern, laneRange } from './lane-pattern.js';
export {
  concat,
  deinterleave,
  foldLanes,
  interleave,
  laneIndices,
  laneOf,
  lanesOf,
  perLane,
  repeatAll,
  repeatEach,
  reverse,
  shuffle,
  slice,
} from './lanes.js';
export { type Memory, shared } from './memory.js';
export { Team } from './team.js';
export {
  addAll,
  clamp,
  constant,
  dot,
  max,
  maxSkipNan,
  min,
  minSkipNan,
  type Operand,
  select,
  swizzle,
  type Value,
  weighPairs,
} from './value.js';
