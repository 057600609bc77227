// What operations need from the engine.

export type { Traits } from '../devices/backend.js';
export { fromPixels, hostImage } from './graph/from-pixels.js';
export { Keyed, keyOf } from './graph/keys.js';
export { MAX_PIXEL_INPUTS, pixelImage, routineImage } from './graph/node.js';
export type {
  Extent,
  LaunchArguments,
  Numbers,
  PixelContext,
  PixelFunction,
  Routine,
  RoutinePlan,
  Source,
} from './graph/pixel-function.js';
export { type Channel, type Coordinates, consecutive, Position } from './graph/position.js';
export type { Expression, FusedInput } from './plan/expression.js';
export { PIXEL_ALIGNMENT, type PlanBuffer, rowPixelsOf, type StoredImage } from './plan/layout.js';
export { openExpression, type Reader } from './plan/reader.js';
export { EVALUATION_OPTIONS, type EvaluationOptions } from './run/evaluate.js';
export { keepImages } from './run/keep.js';
export type { KeptImage } from './run/kept.js';
export { readImages } from './run/read.js';
export { MAX_UNROLLED_CHANNELS, runShapeOf } from './schedules/flat.js';
export type { ItemKernel } from './schedules/items.js';
