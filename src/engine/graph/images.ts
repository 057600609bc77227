// How operations make their images. Variants, settings and numbers must be plain data that nobody changes afterwards.

import { Checks } from '../../image/checks.js';
import { bytesOfArray, type DType } from '../../image/dtype.js';
import { internalError } from '../../image/errors.js';
import type { Image, Shape } from '../../image/image.js';
import { rowPixelsOf } from '../plan/layout.js';
import type { ParameterSet } from '../plan/parameter.js';
import type { Routine } from '../plan/routine.js';
import type { AnyStencil, NarrowFilter, Stencil } from '../stencil/stencil.js';
import { hostImage } from './from-pixels.js';
import { ImageNode, type PixelRecipe } from './node.js';
import type { Numbers, PixelFunction } from './pixel-function.js';

/** Every device can bind this many inputs and an output. */
export const MAX_PIXEL_INPUTS = 7;

/** Beyond this, comparing a table with the last one costs more than uploading it. */
const MAX_TABLE_BYTES = 8192;

const NO_NUMBERS: Numbers = {};

type Optional<Name extends string, T> = undefined extends T
  ? { readonly [N in Name]?: T }
  : { readonly [N in Name]: T };

type PixelParts<Variant> = Optional<'variant', Variant> & {
  readonly inputs?: readonly Image[];
  readonly numbers?: Numbers;
  readonly repeats?: PixelRecipe['repeats'];
};

type RoutineParts<Settings, RoutineNumbers> = Optional<'settings', Settings> &
  Optional<'numbers', RoutineNumbers> & { readonly inputs?: readonly Image[] };

/** The image that a pixel function describes. A new `variant` compiles a kernel, and new `numbers` do not. */
export function pixelImage<T extends DType, Variant>(
  pixelFunction: PixelFunction<Variant>,
  {
    shape,
    inputs = [],
    variant,
    numbers = NO_NUMBERS,
    repeats = 1,
  }: { readonly shape: Shape<T> } & PixelParts<Variant>,
): Image<T> {
  if (inputs.length > MAX_PIXEL_INPUTS) throw internalError(`${pixelFunction.name} has too many inputs`);
  new Checks(pixelFunction.name).withinLimit(shape);
  const recipe = {
    kind: 'pixels',
    pixelFunction: pixelFunction as PixelFunction<unknown>,
    variant,
    numbers,
    repeats,
  } as const;
  return new ImageNode(shape, recipe, inputs);
}

/** `stencilImage`, for a step of an operation that is not meant for narrow images. Bundles then need no code for strips. */
export function wideStencilImage<T extends DType, Settings, StencilNumbers, Pass, P extends ParameterSet>(
  stencil: Stencil<Settings, StencilNumbers, Pass, P>,
  parts: { readonly shape: Shape<T>; readonly input: Image; readonly settings: NoInfer<Settings> } & Optional<
    'numbers',
    NoInfer<StencilNumbers>
  >,
  ifNarrow?: NarrowFilter,
): Image<T> {
  const { shape, input, settings, numbers } = parts;
  const recipe = {
    kind: 'stencil',
    stencil: stencil as AnyStencil,
    ifNarrow,
    settings,
    numbers: numbers ?? NO_NUMBERS,
  } as const;
  return new ImageNode(shape, recipe, [input]);
}

export function routineImage<T extends DType, Settings, RoutineNumbers>(
  routine: Routine<Settings, RoutineNumbers>,
  parts: { readonly shape: Shape<T> } & RoutineParts<Settings, NoInfer<RoutineNumbers>>,
): Image<T> {
  return firstResult(routine, parts, parts.shape, []);
}

type ImagesOf<Shapes extends readonly Shape[]> = { -readonly [K in keyof Shapes]: Image<Shapes[K]['dtype']> };

/** An image for each of a routine's results. It runs once for those that are evaluated together. */
export function routineImages<const Shapes extends readonly [Shape, ...Shape[]], Settings, RoutineNumbers>(
  routine: Routine<Settings, RoutineNumbers>,
  parts: { readonly shapes: Shapes } & RoutineParts<Settings, NoInfer<RoutineNumbers>>,
): ImagesOf<Shapes> {
  const [shape, ...laterShapes] = parts.shapes;
  const first = firstResult(routine, parts, shape, laterShapes);
  const later = laterShapes.map((other, at) => new ImageNode(other, { kind: 'result', index: at + 1 }, [first]));
  return [first, ...later] as ImagesOf<Shapes>;
}

function firstResult<T extends DType, Settings, RoutineNumbers>(
  routine: Routine<Settings, RoutineNumbers>,
  { inputs, settings, numbers }: RoutineParts<Settings, RoutineNumbers>,
  shape: Shape<T>,
  laterShapes: readonly Shape[],
): Image<T> {
  const check = new Checks(routine.name);
  check.withinLimit(shape);
  for (const later of laterShapes) check.withinLimit(later);
  const recipe = { kind: 'routine', routine, settings, numbers: numbers ?? NO_NUMBERS, laterShapes } as const;
  return new ImageNode(shape, recipe, inputs);
}

/** A look-up table, for use as an input. A small one stays on the device while evaluations bring the same contents. */
export function tableImage<T extends DType>(shape: Shape<T>, data: ArrayBufferView): Image<T> {
  const bytes = bytesOfArray(data);
  const isLaidOut = shape.height * shape.batch === 1 || rowPixelsOf(shape) === shape.width;
  if (!isLaidOut || bytes.length > MAX_TABLE_BYTES) return hostImage(shape, bytes, { borrow: true });
  return new ImageNode(shape, { kind: 'table', numbers: { bytes } });
}
