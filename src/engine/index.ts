// What operations need from the engine.

export type { Traits } from '../devices/backend.js';
export type {
  Extent,
  LaunchArguments,
  Numbers,
  PixelContext,
  PixelFunction,
  Routine,
  RoutinePlan,
  Source,
} from './definitions.js';
export { EVALUATION_OPTIONS, type EvaluationOptions } from './evaluate.js';
export type { Expression, FusedInput } from './expression.js';
export { fromPixels, hostImage } from './from-pixels.js';
export { MAX_PIXEL_INPUTS, pixelImage, routineImage } from './graph.js';
export type { ItemKernel } from './items.js';
export { keepImages } from './keep.js';
export type { KeptImage } from './kept.js';
export { MAX_UNROLLED_CHANNELS, runShapeOf } from './kernels.js';
export { Keyed, keyOf } from './keys.js';
export { PIXEL_ALIGNMENT, type PlanBuffer, rowPixelsOf, type StoredImage } from './layout.js';
export { type Channel, type Coordinates, consecutive, Position } from './position.js';
export { readImages } from './read.js';
export { openExpression, type Reader } from './reader.js';
