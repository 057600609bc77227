// Decides which images are stored. The others are computed inside the one kernel that reads them.

import type { Traits } from '../../devices/backend.js';
import { isSameSize } from '../../image/image.js';
import type { ImageNode, PixelRecipe } from '../graph/node.js';
import { type Profile, transposes } from '../graph/pixel-function.js';
import { profileOf } from '../graph/probe.js';
import type { Graph } from '../graph/walk.js';
import { MAX_UNROLLED_EMULATION } from '../schedules/elements.js';
import { SOURCE_BINDINGS } from '../stencil/filter.js';
import { isNarrowBatch } from '../stencil/strips.js';
import { PIXEL_ALIGNMENT } from './layout.js';

/** Caps a kernel's code, in the units of `PixelFunction.cost`, and with that its compile time and its arguments. */
const MAX_COST = 320;

/** A kernel that transposes holds its code once for each row of a block, so it fuses far less. */
const MAX_BLOCK_COST = 24;

/** What a stencil loads is computed again wherever tiles overlap. */
const MAX_SOURCE_COST = 32;

/** A GPU routine repeats its input's code for many elements. Beside a step of this cost, storing its result is cheap. */
const MAX_ROUTINE_STEP_COST = 64;

/** What a routine's kernels may bind besides their fused inputs. */
const ROUTINE_BINDINGS = 4;

const EMULATION_FACTOR = 4;

/** The nodes of one expression, which grows from its result toward its inputs. */
interface Group {
  readonly leaves: Set<ImageNode>;
  maxLeaves: number;
  cost: number;
  maxCost: number;
  emulatedCost: number;
  /** The image that it stores, if it is a kernel of its own. */
  readonly result?: ImageNode;
  /** It has a node that needs blocks or tiles, and only one node can choose the schedule. */
  shape?: 'blocks' | 'tiles';
  /** A stencil loads it: by pixels, or by elements wherever pixels end. */
  readonly loadedBy?: 'pixels' | 'elements';
}

/** A set of pixels at which a group asks for nodes. A node with only one request is computed once. */
interface Request {
  readonly group: Group;
  /** How many times the code for it appears. */
  readonly copies: number;
  /** Each element is read many times, so only what needs no loads is worth recomputing. */
  readonly repeated?: boolean;
  /** The pixels that the kernel stores, which it is free to take in blocks or tiles. */
  readonly isResult?: boolean;
}

function newRequest(limits: Pick<Group, 'maxLeaves' | 'result' | 'loadedBy'>): Request {
  const maxCost = limits.loadedBy ? MAX_SOURCE_COST : MAX_COST;
  return {
    group: { ...limits, leaves: new Set(), cost: 0, maxCost, emulatedCost: 0 },
    copies: 1,
    isResult: Boolean(limits.result),
  };
}

type Profiled = PixelRecipe & Profile;

export class Fusion {
  readonly stored: Set<ImageNode>;
  /** For a stored pixel function, the filter that nothing else reads. One kernel may compute both. */
  readonly filterOf = new Map<ImageNode, ImageNode>();
  private readonly traits: Traits;
  private readonly requests = new Map<ImageNode, Set<Request>>();

  constructor({ nodes, roots }: Graph, traits: Traits) {
    this.traits = traits;
    this.stored = new Set(roots);
    for (const node of nodes.toReversed()) {
      const { recipe } = node;
      const requests = [...(this.requests.get(node) ?? [])];
      if (recipe.kind === 'pixels') this.placePixels(node, { ...recipe, ...profileOf(node) }, requests);
      else if (recipe.kind === 'stencil') this.placeFilter(node, requests);
      else this.placeOther(node, (recipe.kind === 'routine' && recipe.routine.fusedInputs) || []);
    }
  }

  private request(node: ImageNode, request: Request): void {
    this.requests.set(node, (this.requests.get(node) ?? new Set<Request>()).add(request));
    request.group.leaves.add(node);
  }

  /** Narrow images are stored, because tiles need padded rows, and strips are laid from memory. */
  private requestForTile(node: ImageNode, maxLeaves: number, loadedBy: Group['loadedBy']): void {
    if (node.width < PIXEL_ALIGNMENT || isNarrowBatch(node)) this.stored.add(node);
    else this.request(node, newRequest({ maxLeaves, loadedBy }));
  }

  private placePixels(node: ImageNode, recipe: Profiled, requests: readonly Request[]): void {
    const isFused =
      !this.stored.has(node) && requests.every((request) => this.canFuse(node, recipe, request, requests));
    if (!isFused) this.stored.add(node);
    for (const request of isFused ? requests : [newRequest({ maxLeaves: this.traits.maxBindings - 1, result: node })]) {
      this.join(node, recipe, request);
    }
  }

  private placeFilter(node: ImageNode, requests: readonly Request[]): void {
    const only = !this.stored.has(node) && requests.length === 1 ? requests[0] : undefined;
    if (only?.isResult && only.group.result && !only.group.shape) {
      only.group.shape = 'tiles';
      this.filterOf.set(only.group.result, node);
    }
    this.stored.add(node);
    this.requestForTile(node.inputs[0], SOURCE_BINDINGS, node.channels > 1 ? 'elements' : 'pixels');
  }

  private placeOther(node: ImageNode, fusedInputs: readonly number[]): void {
    this.stored.add(node);
    const fused = fusedInputs.filter((index) => node.inputs[index]);
    const maxLeaves = Math.floor((this.traits.maxBindings - ROUTINE_BINDINGS) / fused.length);
    for (const [index, input] of node.inputs.entries()) {
      if (fused.includes(index)) this.request(input, newRequest({ maxLeaves }));
      else this.stored.add(input);
    }
  }

  private isEmulated(recipe: Profiled): boolean {
    return this.traits.emulatesF64 && recipe.usesF64;
  }

  private weigh(recipe: Profiled): number {
    const numbers = Object.values(recipe.numbers).flat().length;
    return recipe.cost * (this.isEmulated(recipe) ? EMULATION_FACTOR : 1) + numbers;
  }

  private canFuse(node: ImageNode, recipe: Profiled, request: Request, all: readonly Request[]): boolean {
    const { group, copies, repeated, isResult } = request;
    if (node.inputs.length > 0 && (all.length > 1 || repeated)) return false;
    const direct = node.inputs.filter((_, index) => typeof recipe.reads[index] === 'string');
    const tiled = node.inputs.length - direct.length;
    if (transposes(recipe) && (!isResult || group.shape === 'tiles')) return false;
    if (tiled > 0 && (!isResult || group.shape)) return false;
    if (group.loadedBy && !this.suitsLoading(node, recipe, group.loadedBy)) return false;
    if (!group.result && !group.loadedBy && !this.suitsRoutine(recipe, request)) return false;
    const leaves = new Set([...group.leaves, ...direct]).size - 1 + tiled;
    const maxCost = transposes(recipe) ? MAX_BLOCK_COST : group.maxCost;
    return leaves <= group.maxLeaves && group.cost + copies * this.weigh(recipe) <= maxCost;
  }

  private suitsRoutine(recipe: Profiled, { group, copies }: Request): boolean {
    if (this.traits.schedule === 'cpu') return true;
    if (recipe.cost * recipe.repeats > MAX_ROUTINE_STEP_COST) return false;
    return !this.isEmulated(recipe) || group.emulatedCost + copies * recipe.cost <= MAX_UNROLLED_EMULATION;
  }

  private suitsLoading(node: ImageNode, recipe: Profiled, loadedBy: Group['loadedBy']): boolean {
    const { slanted, elementwise } = recipe.pixelFunction;
    if (slanted || this.isEmulated(recipe)) return false;
    const isAligned = (input: ImageNode): boolean => isSameSize(input, node) && input.channels === node.channels;
    return loadedBy === 'pixels' || (Boolean(elementwise) && node.inputs.every(isAligned));
  }

  private join(node: ImageNode, recipe: Profiled, request: Request): void {
    const { group, copies } = request;
    group.leaves.delete(node);
    group.cost += copies * this.weigh(recipe);
    if (this.isEmulated(recipe)) group.emulatedCost += copies * recipe.cost;
    if (transposes(recipe)) Object.assign(group, { shape: 'blocks', maxCost: MAX_BLOCK_COST });
    const tiled: ImageNode[] = [];
    for (const [index, input] of node.inputs.entries()) {
      const reads = recipe.reads[index];
      if (typeof reads === 'object') tiled.push(input);
      else if (reads === 'same')
        this.request(input, isSameSize(node, input) ? request : { group, copies, repeated: true });
      else if (reads === 'moved' || reads === 'transposed') this.request(input, { group, copies });
      else this.request(input, { group, copies: 2 * copies, repeated: reads === 'many' });
    }
    // Each tiled input is an expression of its own, which takes its share of the kernel's bindings.
    const share = Math.min(SOURCE_BINDINGS, Math.floor((group.maxLeaves - group.leaves.size) / tiled.length));
    for (const input of tiled) {
      group.shape = 'tiles';
      group.maxLeaves -= share;
      this.requestForTile(input, share, 'pixels');
    }
  }
}
