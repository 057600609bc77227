// Images as nodes of a graph: each holds its recipe and its inputs.

import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import { internalError } from '../../image/errors.js';
import { Image, type Shape } from '../../image/image.js';
import type { Holder } from '../run/storage.js';
import { identityOf, keyOf } from './keys.js';
import type { Numbers, PixelFunction, Routine } from './pixel-function.js';

export interface HostRecipe {
  readonly kind: 'host';
  readonly bytes: Uint8Array;
  readonly pitchBytes: number;
}

export interface PixelRecipe {
  readonly kind: 'pixels';
  readonly pixelFunction: PixelFunction<unknown>;
  readonly variant: unknown;
  readonly numbers: Numbers;
}

export type Recipe =
  | HostRecipe
  | PixelRecipe
  | { readonly kind: 'kept'; readonly holder: Holder }
  | { readonly kind: 'routine'; readonly routine: Routine<unknown>; readonly settings: unknown };

/** Every device can bind this many inputs and an output. */
export const MAX_PIXEL_INPUTS = 7;

export class ImageNode<T extends DType = DType> extends Image<T> {
  readonly #recipe: Recipe;
  readonly #inputs: readonly ImageNode[];
  #key: string | undefined;

  constructor(shape: Shape<T>, recipe: Recipe, inputs: readonly Image[] = []) {
    super(shape);
    this.#recipe = recipe;
    this.#inputs = inputs.slice() as ImageNode[];
    // Kernels trust the shape. A subclass freezes itself, once it has added its fields.
    if (new.target === ImageNode) Object.freeze(this);
  }

  get recipe(): Recipe {
    return this.#recipe;
  }

  get inputs(): readonly ImageNode[] {
    return this.#inputs;
  }

  /** Everything that a plan depends on, which leaves out pixels. */
  get key(): string {
    this.#key ??= `${this.dtype} ${this.width} ${this.height} ${this.channels} ${this.batch} ${recipeKey(this.#recipe)}`;
    return this.#key;
  }
}

function recipeKey(recipe: Recipe): string {
  switch (recipe.kind) {
    case 'host':
      return `host ${recipe.pitchBytes}`;
    case 'kept':
      return 'kept';
    case 'pixels':
      return `${identityOf(recipe.pixelFunction)} ${keyOf(recipe.variant)} ${keyOf(recipe.numbers)}`;
    case 'routine':
      return `${identityOf(recipe.routine)} ${keyOf(recipe.settings)}`;
  }
}

type Optional<Name extends string, T> = undefined extends T
  ? { readonly [N in Name]?: T }
  : { readonly [N in Name]: T };

interface NodeParts<T extends DType> {
  readonly shape: Shape<T>;
  readonly inputs?: readonly Image[];
}

/**
 * The image that a pixel function describes. A new `variant` compiles a kernel, and new `numbers` do not.
 * Both must be plain data that nobody changes afterwards, as must a routine's `settings`.
 */
export function pixelImage<T extends DType, Variant>(
  pixelFunction: PixelFunction<Variant>,
  {
    shape,
    inputs = [],
    variant,
    numbers = {},
  }: NodeParts<T> & Optional<'variant', Variant> & { readonly numbers?: Numbers },
): Image<T> {
  if (inputs.length > MAX_PIXEL_INPUTS) throw internalError(`${pixelFunction.name} has too many inputs`);
  new Checks(pixelFunction.name).withinLimit(shape);
  const recipe = { kind: 'pixels', pixelFunction: pixelFunction as PixelFunction<unknown>, variant, numbers } as const;
  return new ImageNode(shape, recipe, inputs);
}

export function routineImage<T extends DType, Settings>(
  routine: Routine<Settings>,
  { shape, inputs, settings }: NodeParts<T> & Optional<'settings', Settings>,
): Image<T> {
  new Checks(routine.name).withinLimit(shape);
  return new ImageNode(shape, { kind: 'routine', routine, settings }, inputs);
}

export interface Graph {
  readonly roots: readonly ImageNode[];
  /** Every node that the roots need, each after its inputs. */
  readonly nodes: readonly ImageNode[];
  /** Equal for graphs that differ only in their pixels. */
  readonly key: string;
}

/** Walks without recursion, because chains can be long. */
export function graphOf(roots: readonly ImageNode[]): Graph {
  const nodes: ImageNode[] = [];
  const indices = new Map<ImageNode, number>();
  const pending = roots.toReversed();
  let key = '';
  while (pending.length > 0) {
    const before = pending.length;
    const node = pending[before - 1];
    if (!indices.has(node)) {
      const { inputs } = node;
      let edges = '';
      for (let at = inputs.length - 1; at >= 0; at--) {
        const index = indices.get(inputs[at]);
        if (index === undefined) pending.push(inputs[at]);
        else edges += ` ${index}`;
      }
      if (pending.length > before) continue;
      indices.set(node, nodes.push(node) - 1);
      key += `${node.key}${edges}\n`;
    }
    pending.pop();
  }
  for (let at = 0; at < roots.length; at++) key += ` ${indices.get(roots[at])}`;
  return { roots, nodes, key };
}
