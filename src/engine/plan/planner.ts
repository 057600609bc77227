// Turns a graph into uploads and launches over buffers that do not yet have memory.

import type { Traits } from '../../devices/backend.js';
import { byteCount, shapeOf } from '../../image/image.js';
import type { HostRecipe, ImageNode, RoutineRecipe, TableRecipe } from '../graph/node.js';
import type { Graph } from '../graph/walk.js';
import { fill, repack, rowBytesOf, rowsOf } from '../schedules/copy.js';
import { storeExpression } from '../schedules/store.js';
import { type Deferred, numbersOfNode } from './deferred.js';
import type { Expression, FusedInput } from './expression.js';
import { fuse } from './fuse.js';
import { chooseStored } from './fusion.js';
import { isPadded, PlanBuffer, paddedImage, type StoredImage, storedImage } from './layout.js';
import type { Draft } from './link.js';
import type { RoutinePlan } from './routine.js';
import { joinsSiblings } from './siblings.js';
import { recordInto, type Step } from './steps.js';

/** With `packed`, the results have no padding, as the host wants them. */
export function draftPlan(graph: Graph, traits: Traits, packed: boolean): Draft {
  const planner = new Planner(graph, traits);
  const results = graph.roots.map((root) => (packed ? planner.packed(root) : planner.imageOf(root).buffer));
  return { steps: planner.steps, kept: planner.kept, results };
}

class Planner {
  readonly steps: Step[] = [];
  readonly kept = new Map<PlanBuffer, number>();
  private readonly launcher: ReturnType<typeof recordInto>;
  private readonly indices: ReadonlyMap<ImageNode, number>;
  private readonly images = new Map<ImageNode, StoredImage>();
  private readonly routineResults = new Map<ImageNode, readonly StoredImage[]>();
  /** Work that waits for an image's first use, so that a long chain does not hold all its uploads at once. */
  private readonly postponed = new Map<ImageNode, () => void>();

  constructor({ nodes, roots }: Graph, traits: Traits) {
    this.launcher = recordInto(this.steps, traits);
    this.indices = new Map(nodes.map((node, index) => [node, index]));
    const stored = chooseStored(nodes, roots, traits);
    let siblings: ImageNode[] = [];
    for (const node of nodes.filter((candidate) => stored.has(candidate))) {
      const isPixels = node.recipe.kind === 'pixels';
      if (!isPixels || !joinsSiblings(siblings, node, (results) => this.expressionOf(results), traits)) {
        this.planPixels(siblings);
        siblings = [];
      }
      if (isPixels) siblings.push(node);
      else this.images.set(node, this.planImage(node));
    }
    this.planPixels(siblings);
  }

  imageOf(node: ImageNode): StoredImage {
    const work = this.postponed.get(node);
    this.postponed.delete(node);
    work?.();
    return this.images.get(node) as StoredImage;
  }

  packed(node: ImageNode): PlanBuffer {
    const image = this.imageOf(node);
    if (image.rowPixels === image.width || image.height * image.batch === 1) return image.buffer;
    const buffer = new PlanBuffer(byteCount(image));
    repack(this.launcher, image, rowsOf(image), { buffer, pitchBytes: rowBytesOf(image) });
    return buffer;
  }

  private indexOf(node: ImageNode): number {
    return this.indices.get(node) as number;
  }

  private numbersOf<T>(node: ImageNode): Deferred<T> {
    return numbersOfNode(this.indexOf(node));
  }

  private planImage(node: ImageNode): StoredImage {
    const { recipe } = node;
    if (recipe.kind === 'result') return (this.routineResults.get(node.inputs[0]) as StoredImage[])[recipe.index];
    const image = storedImage(node);
    if (recipe.kind === 'host') this.postponed.set(node, () => this.planUpload(node, recipe, image));
    else if (recipe.kind === 'kept') this.kept.set(image.buffer, this.indexOf(node));
    else if (recipe.kind === 'routine') this.planRoutine(node, recipe, image);
    else {
      const contents = this.numbersOf<TableRecipe['numbers']>(node).get('bytes');
      this.steps.push({ kind: 'table', buffer: image.buffer, contents });
    }
    return image;
  }

  private planUpload(node: ImageNode, { pitchBytes }: HostRecipe, image: StoredImage): void {
    const rows = image.height * image.batch;
    const isLaidOut = pitchBytes === rowsOf(image).pitchBytes || rows === 1;
    const buffer = isLaidOut ? image.buffer : new PlanBuffer((rows - 1) * pitchBytes + rowBytesOf(image));
    this.steps.push({ kind: 'upload', buffer, node: this.indexOf(node) });
    if (!isLaidOut) repack(this.launcher, image, { buffer, pitchBytes }, rowsOf(image));
  }

  /** What `fused` would give, without planning anything. */
  private expressionOf(results: readonly ImageNode[]): Expression {
    const bufferOf = (node: ImageNode): PlanBuffer | undefined => this.images.get(node)?.buffer;
    return fuse(results, { bufferOf, numbersOf: (node) => this.numbersOf(node) }).expression;
  }

  private fused(results: readonly ImageNode[], prefix = ''): FusedInput {
    const bufferOf = (node: ImageNode): PlanBuffer | undefined => this.imageOf(node)?.buffer;
    return fuse(results, { bufferOf, numbersOf: (node) => this.numbersOf(node) }, prefix);
  }

  private planPixels(results: readonly ImageNode[]): void {
    if (results.length === 0) return;
    const targets = results.map((node) => storedImage(node));
    storeExpression(this.launcher, this.fused(results), targets);
    for (const [at, node] of results.entries()) this.images.set(node, targets[at]);
  }

  private padded(image: StoredImage): StoredImage {
    if (isPadded(image)) return image;
    const copy = paddedImage(image);
    repack(this.launcher, image, rowsOf(image), rowsOf(copy));
    return copy;
  }

  private planRoutine(node: ImageNode, { routine, settings, laterShapes }: RoutineRecipe, first: StoredImage): void {
    const results = [first, ...laterShapes.map((shape) => storedImage(shape))];
    const written = [...results];
    const plan: RoutinePlan = {
      ...this.launcher,
      shape: shapeOf(node),
      inputShapes: node.inputs.map(shapeOf),
      numbers: this.numbersOf(node),
      inputAsStored: (index) => this.imageOf(node.inputs[index]),
      outputAsStored: (index = 0) => results[index],
      input: (index) => this.padded(plan.inputAsStored(index)),
      output: (index = 0) => {
        if (!isPadded(written[index])) written[index] = paddedImage(results[index]);
        return written[index];
      },
      fused: (index) => this.fused([node.inputs[index]], `input${index}`),
      temporaryImage: paddedImage,
      fill: (buffer, word) => fill(this.launcher, buffer, word),
    };
    routine.plan(plan, settings);
    for (const [at, result] of results.entries()) {
      if (written[at] !== result) repack(this.launcher, result, rowsOf(written[at]), rowsOf(result));
    }
    this.routineResults.set(node, results);
  }
}
