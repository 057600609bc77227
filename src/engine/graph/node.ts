// Images as nodes of a graph: each holds its recipe and its inputs.

import type { DType } from '../../image/dtype.js';
import { describeShape, Image, type Shape } from '../../image/image.js';
import type { Routine } from '../plan/routine.js';
import type { Holder } from '../run/storage.js';
import type { AnyStencil } from '../stencil/stencil.js';
import { identityOf, keyOf } from './keys.js';
import type { Numbers, PixelCall } from './pixel-function.js';

export interface HostRecipe {
  readonly kind: 'host';
  readonly bytes: Uint8Array;
  readonly pitchBytes: number;
}

export interface TableRecipe {
  readonly kind: 'table';
  readonly numbers: { readonly bytes: Uint8Array };
}

export interface PixelRecipe extends PixelCall {
  readonly kind: 'pixels';
  readonly numbers: Numbers;
  /** About how often its loops run its code. A new count makes a plan, but no kernel. */
  readonly repeats: number;
}

/** The node is the routine's first result. */
export interface RoutineRecipe {
  readonly kind: 'routine';
  readonly routine: Routine<unknown, unknown>;
  readonly settings: unknown;
  readonly numbers: Numbers;
  readonly laterShapes: readonly Shape[];
}

export interface StencilRecipe {
  readonly kind: 'stencil';
  readonly stencil: AnyStencil;
  readonly settings: unknown;
  readonly numbers: Numbers;
}

export type Recipe =
  | HostRecipe
  | TableRecipe
  | PixelRecipe
  | RoutineRecipe
  | StencilRecipe
  | { readonly kind: 'kept'; readonly holder: Holder }
  /** Another result of the routine that is the node's input. */
  | { readonly kind: 'result'; readonly index: number };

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

  /** Everything that a plan depends on, which leaves out pixels and numbers. */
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
    case 'table':
      return recipe.kind;
    case 'result':
      return `result ${recipe.index}`;
    case 'pixels':
      return `${identityOf(recipe.pixelFunction)} ${keyOf(recipe.variant)} ${namesOf(recipe.numbers)}${recipe.repeats > 1 ? recipe.repeats : ''}`;
    case 'stencil':
      return `${identityOf(recipe.stencil)} ${keyOf(recipe.settings)} ${namesOf(recipe.numbers)}`;
    case 'routine': {
      const { routine, settings, numbers, laterShapes } = recipe;
      return `${identityOf(routine)} ${keyOf(settings)} ${namesOf(numbers)} ${laterShapes.map(describeShape)}`;
    }
  }
}

function namesOf(numbers: Numbers): string {
  let key = '';
  for (const name in numbers) {
    const value = numbers[name];
    key += typeof value === 'number' ? `${name},` : `${name}[${value.length}],`;
  }
  return key;
}
