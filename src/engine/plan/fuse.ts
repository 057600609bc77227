// Gathers the nodes that one kernel computes into an expression, with the buffers and numbers that its launch needs.

import { type Shape, shapeOf } from '../../image/image.js';
import { divisorFactors } from '../../kernel/divisor.js';
import type { ImageNode, PixelRecipe } from '../graph/node.js';
import type { Numbers, Profile } from '../graph/pixel-function.js';
import { profileOf } from '../graph/probe.js';
import type { Deferred } from './deferred.js';
import { type Computation, type Edge, Expression, type FusedInput, type Term } from './expression.js';
import { FUSED_COSTS } from './launches.js';
import { isPadded, type PlanBuffer, rowPixelsOf, type StoredImage, storedPixels } from './layout.js';
import type { Bindings } from './parameter.js';

export interface FusionScope {
  /** Nothing for a node that is to be computed on the spot. */
  bufferOf(node: ImageNode): PlanBuffer | undefined;
  numbersOf(node: ImageNode): Deferred<Numbers>;
  /** Set in a stencil: which of the tile's images a node's input is, if any. */
  tileOf?(reader: ImageNode, input: number): number | undefined;
}

class Gathering {
  private readonly terms: Term[] = [];
  private readonly bindings: Bindings = new Map();

  add(shape: Shape, rowPixels: number, kind: Pick<Term, 'computed' | 'tiled'>, buffer?: PlanBuffer): number {
    const { dtype, channels, width, height, batch } = shape;
    const term = this.terms.push({ dtype, channels, padded: isPadded({ rowPixels }), ...kind }) - 1;
    for (const [field, length] of Object.entries({ width, height, batch, rowPixels })) {
      this.bindings.set(`${term}.${field}`, length);
    }
    if (buffer) this.bindings.set(`${term}.buffer`, buffer);
    return term;
  }

  addNumbers(term: number, { numbers }: PixelRecipe, deferred: Deferred<Numbers>): void {
    for (const [name, value] of Object.entries(numbers)) {
      const bind = (field: string, pick: (numbers: Numbers) => unknown): unknown =>
        this.bindings.set(`${term}.number.${field}`, deferred.map(pick) as Deferred<number>);
      if (typeof value === 'number') bind(name, (all) => all[name]);
      else for (let at = 0; at < value.length; at++) bind(`${name}.${at}`, (all) => (all[name] as number[])[at]);
    }
  }

  addCost({ cost, usesF64 }: Profile, { repeats }: PixelRecipe, elements: number): void {
    const name = usesF64 ? FUSED_COSTS.f64 : FUSED_COSTS.plain;
    this.bindings.set(name, ((this.bindings.get(name) as number | undefined) ?? 0) + cost * repeats * elements);
  }

  finish(results: readonly number[], shape: Shape, rowPixels: number): FusedInput {
    const { terms, bindings } = this;
    for (const [name, length] of Object.entries({
      byRow: rowPixels,
      byHeight: shape.height,
      byChannels: shape.channels,
    })) {
      for (const [at, factor] of divisorFactors(length).entries()) bindings.set(`${name}.${at}`, factor);
    }
    const expression = new Expression(terms, results);
    return {
      expression,
      bindings,
      shape: shapeOf(shape),
      rowPixels,
      storedPixels: storedPixels(shape, rowPixels),
    };
  }
}

/** Follows inputs from roots of one shape until the scope has them. Fusion's cap on cost bounds the recursion. */
export function fuse(roots: readonly ImageNode[], scope: FusionScope): FusedInput {
  const gathering = new Gathering();
  const terms = new Map<ImageNode, number>();

  const computationOf = (node: ImageNode, recipe: PixelRecipe): Computation => {
    const profile = profileOf(node);
    gathering.addCost(profile, recipe, roots[0].width * roots[0].height * roots[0].batch * node.channels);
    const inputs = node.inputs.map((input, index): Edge => {
      const tiled = scope.tileOf?.(node, index);
      return {
        term: tiled === undefined ? visit(input) : gathering.add(input, rowPixelsOf(input), { tiled }),
        broadcast: profile.reads[index] === 'same' ? broadcastAxes(input, node) : undefined,
      };
    });
    const listLengths: Record<string, number> = {};
    for (const [name, value] of Object.entries(recipe.numbers)) {
      if (typeof value !== 'number') listLengths[name] = value.length;
    }
    return { pixelFunction: recipe.pixelFunction, variant: recipe.variant, ...profile, listLengths, inputs };
  };

  const visit = (node: ImageNode): number => {
    const known = terms.get(node);
    if (known !== undefined) return known;
    const buffer = scope.bufferOf(node);
    const recipe = buffer ? undefined : (node.recipe as PixelRecipe);
    const term = gathering.add(node, rowPixelsOf(node), { computed: recipe && computationOf(node, recipe) }, buffer);
    if (recipe) gathering.addNumbers(term, recipe, scope.numbersOf(node));
    terms.set(node, term);
    return term;
  };

  return gathering.finish(roots.map(visit), roots[0], rowPixelsOf(roots[0]));
}

/** A stored image, for a kernel that takes a `param.fused`. */
export function asFused(image: StoredImage): FusedInput {
  const gathering = new Gathering();
  const term = gathering.add(image, image.rowPixels, { computed: undefined }, image.buffer);
  return gathering.finish([term], image, image.rowPixels);
}

function broadcastAxes(input: ImageNode, result: ImageNode): Edge['broadcast'] {
  const shorter = { x: input.width < result.width, y: input.height < result.height, batch: input.batch < result.batch };
  return (['x', 'y', 'batch'] as const).filter((axis) => shorter[axis]);
}
