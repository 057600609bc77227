// A fused chain of pixel functions over stored images. It holds structure only, and is a kernel's variant.

import type { DType } from '../../image/dtype.js';
import { divisorArgument } from '../../kernel/divisor.js';
import { identityOf, Keyed, keyOf } from '../graph/keys.js';
import type { ImageNode } from '../graph/node.js';
import type { LaunchArguments, PixelFunction } from '../graph/pixel-function.js';
import { costOf, readsOf } from './fusion.js';
import { PIXEL_ALIGNMENT, type PlanBuffer, rowPixelsOf, storedPixels } from './layout.js';

export interface Edge {
  readonly term: number;
  /** Set for an input read at the same pixels: the axes along which it is broadcast. */
  readonly broadcast?: readonly ('x' | 'y' | 'batch')[];
}

export interface Term {
  readonly dtype: DType;
  readonly channels: number;
  readonly padded: boolean;
  /** Absent for a stored image. */
  readonly computed?: {
    readonly pixelFunction: PixelFunction<unknown>;
    readonly variant: unknown;
    readonly listLengths: Readonly<Record<string, number>>;
    readonly inputs: readonly Edge[];
  };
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
  /** Starts the name of every argument, so that one kernel can hold several expressions. */
  readonly prefix: string;
  /** Each after its inputs; the last is the result. */
  readonly terms: readonly Term[];
  /** The result's index, after those of any siblings of the same shape. */
  readonly results: readonly number[];
  readonly cost: number;

  constructor(prefix: string, terms: readonly Term[], results: readonly number[]) {
    super();
    this.prefix = prefix;
    this.terms = terms;
    this.results = results;
    this.cost = terms.reduce((cost, { computed }) => cost + (computed ? costOf(computed) : 1), 0);
    const plain = terms.map(({ computed, ...term }) => [
      term,
      computed && { ...computed, pixelFunction: identityOf(computed.pixelFunction) },
    ]);
    this.key = prefix + keyOf([plain, results]);
  }

  get result(): Term {
    return this.terms[this.terms.length - 1];
  }

  argumentName(term: number, field: string): string {
    return `${this.prefix}${term}.${field}`;
  }
}

/** An input that a routine computes as it reads: the expression goes in a variant, and the arguments in its launch. */
export interface FusedInput {
  readonly expression: Expression;
  readonly arguments: LaunchArguments;
  /** The layout that `openExpression` numbers pixels by: a row's length, and the whole image's, a multiple of 16. */
  readonly rowPixels: number;
  readonly storedPixels: number;
}

/** Follows inputs from roots of one shape until `bufferOf` has one. Fusion's cap on cost bounds the recursion. */
export function fuse(
  roots: readonly ImageNode[],
  prefix: string,
  bufferOf: (node: ImageNode) => PlanBuffer | undefined,
): FusedInput {
  const terms: Term[] = [];
  const indices = new Map<ImageNode, number>();
  const args: Record<string, LaunchArguments[string]> = {};

  const visit = (node: ImageNode): number => {
    const known = indices.get(node);
    if (known !== undefined) return known;
    const { recipe, dtype, channels, width, height, batch } = node;
    const buffer = bufferOf(node);
    const rowPixels = rowPixelsOf(node);
    const fields: Record<string, LaunchArguments[string]> = { width, height, batch, rowPixels };
    let computed: Term['computed'];
    if (buffer) fields.buffer = buffer;
    else if (recipe.kind === 'pixels') {
      const inputs = node.inputs.map((input, index) => ({
        term: visit(input),
        broadcast: readsOf(recipe, index) === 'same' ? broadcastAxes(input, node) : undefined,
      }));
      const listLengths: Record<string, number> = {};
      for (const [name, value] of Object.entries(recipe.numbers)) {
        fields[`number.${name}`] = value;
        if (typeof value !== 'number') listLengths[name] = value.length;
      }
      computed = { pixelFunction: recipe.pixelFunction, variant: recipe.variant, listLengths, inputs };
    }
    const index = terms.push({ dtype, channels, padded: rowPixels % PIXEL_ALIGNMENT === 0, computed }) - 1;
    for (const [field, value] of Object.entries(fields)) args[`${prefix}${index}.${field}`] = value;
    indices.set(node, index);
    return index;
  };

  const [results, [root]] = [roots.map(visit), roots];
  const rowPixels = rowPixelsOf(root);
  args[`${prefix}byRow`] = divisorArgument(rowPixels);
  args[`${prefix}byHeight`] = divisorArgument(root.height);
  args[`${prefix}byChannels`] = divisorArgument(root.channels);
  return {
    expression: new Expression(prefix, terms, results),
    arguments: args,
    rowPixels,
    storedPixels: storedPixels(root),
  };
}

function broadcastAxes(input: ImageNode, result: ImageNode): Edge['broadcast'] {
  const shorter = { x: input.width < result.width, y: input.height < result.height, batch: input.batch < result.batch };
  return (['x', 'y', 'batch'] as const).filter((axis) => shorter[axis]);
}
