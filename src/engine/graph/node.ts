// Images as nodes of a graph: each holds its recipe and its inputs.

import type { DType } from '../../image/dtype.js';
import { describeShape, Image, type Shape } from '../../image/image.js';
import type { Routine } from '../plan/routine.js';
import type { Holder } from '../run/storage.js';
import type { AnyStencil, NarrowFilter } from '../stencil/stencil.js';
import { identityOf } from './keys.js';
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
  readonly ifNarrow: NarrowFilter | undefined;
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
  #walk = 0;
  #index = 0;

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

  /** Its place in a walk of the graph, or −1 until that walk has given it one. */
  indexIn(walk: number): number {
    return this.#walk === walk ? this.#index : -1;
  }

  placeIn(walk: number, index: number): void {
    this.#walk = walk;
    this.#index = index;
  }

  /** Adds everything that a plan depends on, which leaves out pixels and numbers. */
  describe(structure: unknown[]): void {
    const recipe = this.#recipe;
    structure.push(recipe.kind, this.dtype, this.width, this.height, this.channels, this.batch);
    switch (recipe.kind) {
      case 'kept':
      case 'table':
        return;
      case 'host':
        structure.push(recipe.pitchBytes);
        return;
      case 'result':
        structure.push(recipe.index);
        return;
      case 'pixels':
        structure.push(recipe.variant, recipe.repeats, identityOf(recipe.pixelFunction));
        break;
      case 'stencil':
        structure.push(recipe.settings, identityOf(recipe.stencil), recipe.ifNarrow !== undefined);
        break;
      case 'routine':
        structure.push(recipe.settings, recipe.laterShapes.map(describeShape).join(), identityOf(recipe.routine));
    }
    const { numbers } = recipe;
    for (const name in numbers) {
      const value = numbers[name];
      structure.push(name, typeof value === 'number' ? undefined : value.length);
    }
  }
}
