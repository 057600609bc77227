// A fused chain of pixel functions over stored images. It holds structure only, and is part of a kernel's key.

import type { DType } from '../../image/dtype.js';
import type { Shape } from '../../image/image.js';
import { identityOf, Keyed, keyOf } from '../graph/keys.js';
import type { PixelCall, Profile } from '../graph/pixel-function.js';
import type { Bindings } from './parameter.js';

export interface Edge {
  readonly term: number;
  /** Set for an input read at the same pixels: the axes along which it is broadcast. */
  readonly broadcast?: readonly ('x' | 'y' | 'batch')[];
}

export interface Computation extends PixelCall, Profile {
  readonly listLengths: Readonly<Record<string, number>>;
  readonly inputs: readonly Edge[];
}

/** One image of an expression. It is stored, unless it is `computed` or `tiled`. */
export interface Term {
  readonly dtype: DType;
  readonly channels: number;
  readonly padded: boolean;
  readonly computed?: Computation;
  /** Which of the images that a stencil holds in its tile this is. */
  readonly tiled?: number;
}

export function isUnmoved({ broadcast }: Edge): boolean {
  return broadcast?.length === 0;
}

export function usesCoordinates({ computed }: Term): boolean {
  if (!computed) return false;
  return computed.inputs.length === 0 || !computed.inputs.every(isUnmoved);
}

export class Expression extends Keyed {
  readonly key: string;
  /** Each after its inputs; the last is the result. */
  readonly terms: readonly Term[];
  /** The result's index, after those of any siblings of the same shape. */
  readonly results: readonly number[];
  readonly computations: readonly Computation[];
  readonly cost: number;

  constructor(terms: readonly Term[], results: readonly number[]) {
    super();
    this.terms = terms;
    this.results = results;
    this.computations = terms.flatMap(({ computed }) => computed ?? []);
    this.cost = terms.reduce((cost, { computed }) => cost + (computed?.cost ?? 1), 0);
    const plain = terms.map(({ computed, ...term }) => [
      term,
      computed && { ...computed, pixelFunction: identityOf(computed.pixelFunction) },
    ]);
    this.key = keyOf([plain, results]);
  }

  get result(): Term {
    return this.terms[this.terms.length - 1];
  }

  get isSlanted(): boolean {
    return this.computations.some(({ pixelFunction }) => pixelFunction.slanted);
  }

  /** How many buffers it reads. */
  get storedCount(): number {
    return this.terms.filter(({ computed, tiled }) => !computed && tiled === undefined).length;
  }

  /** The part of its cost that is in f64. */
  get costInF64(): number {
    return this.computations.reduce((total, { cost, usesF64 }) => total + (usesF64 ? cost : 0), 0);
  }
}

/** An image that a kernel computes as it reads. A launch gives it for a `param.fused`. */
export interface FusedInput {
  readonly expression: Expression;
  readonly bindings: Bindings;
  readonly shape: Shape;
  /** The layout that a `Reader` numbers pixels by: a row's length, and the whole image's, a multiple of 16. */
  readonly rowPixels: number;
  readonly storedPixels: number;
}
