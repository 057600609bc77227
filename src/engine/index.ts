// What operations need from the engine.

export type { Traits } from '../devices/backend.js';
export {
  type Border,
  checkBorder,
  fillAt,
  indexWithin,
  isOutside,
  type Outside,
  sampleAnywhere,
  sampleWithBorder,
} from './graph/border.js';
export { fromPixels, hostImage } from './graph/from-pixels.js';
export {
  MAX_PIXEL_INPUTS,
  pixelImage,
  routineImage,
  routineImages,
  tableImage,
  wideStencilImage,
} from './graph/images.js';
export { isSameData, Keyed, keyOf } from './graph/keys.js';
export type {
  Area,
  BorderRule,
  Extent,
  Input,
  Neighbourhood,
  Numbers,
  PixelContext,
  PixelFunction,
  Reads,
  Source,
} from './graph/pixel-function.js';
export { type Channel, type Coordinates, consecutive, Position } from './graph/position.js';
export type { Deferred } from './plan/deferred.js';
export type { Expression, FusedInput } from './plan/expression.js';
export { defineItemKernel, defineKernel } from './plan/kernel.js';
export { type Grid, gridOf, PIXEL_ALIGNMENT, type PlanBuffer, rowPixelsOf, type StoredImage } from './plan/layout.js';
export { isEmulated, type Machine, slowdownOf } from './plan/machine.js';
export type { ImageView, NumberArgument, Untyped } from './plan/param.js';
export * as param from './plan/param.js';
export type { Given, Parameter, Seen } from './plan/parameter.js';
export type { Reader } from './plan/reader.js';
export type { Routine, RoutinePlan } from './plan/routine.js';
export type { Launcher } from './plan/steps.js';
export { EVALUATION_OPTIONS, type EvaluationOptions } from './run/evaluate.js';
export { keepImages, withKept } from './run/keep.js';
export type { KeptImage } from './run/kept.js';
export { keepPicture, showPicture } from './run/pictures.js';
export { readImages } from './run/read.js';
export { transposing } from './schedules/blocks.js';
export { slanted } from './schedules/patches.js';
export { MAX_UNROLLED_CHANNELS, runShapeOf } from './schedules/runs.js';
export { stencilImage } from './stencil/image.js';
export {
  boundsOf,
  type Cell,
  comparedAs,
  eachRow,
  fewestLanes,
  mapped,
  type Plane,
  readableAs,
  usualLanes,
} from './stencil/plane.js';
export { defineStencil, type Passes, type StencilPlan } from './stencil/stencil.js';
export { PER_STRIP } from './stencil/strip-kernels.js';
export { isNarrowBatch, Strips } from './stencil/strips.js';
export type { Window } from './stencil/window.js';
