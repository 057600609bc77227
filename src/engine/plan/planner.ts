// Turns a graph into uploads and launches over buffers that do not yet have memory.

import type { Traits } from '../../devices/backend.js';
import { byteCount, shapeOf } from '../../image/image.js';
import type { HostRecipe, ImageNode, RoutineRecipe, StencilRecipe, TableRecipe } from '../graph/node.js';
import type { Neighbourhood } from '../graph/pixel-function.js';
import { profileOf } from '../graph/probe.js';
import type { Graph } from '../graph/walk.js';
import { fill, repack, rowBytesOf, rowsOf } from '../schedules/copy.js';
import { storeExpression } from '../schedules/store.js';
import { type FilterJob, FilterPlan } from '../stencil/filter.js';
import { planNeighbourhoods } from '../stencil/neighbourhoods.js';
import { isNarrowBatch } from '../stencil/strips.js';
import { type Deferred, numbersOfNode } from './deferred.js';
import type { FusedInput } from './expression.js';
import { asFused, type FusionScope, fuse } from './fuse.js';
import { Fusion } from './fusion.js';
import { isPadded, PlanBuffer, paddedImage, type StoredImage, storedImage } from './layout.js';
import type { Draft } from './link.js';
import type { RoutinePlan } from './routine.js';
import { joinsSiblings } from './siblings.js';
import { type Launcher, recordInto, type Step } from './steps.js';

/** With `packed`, the results have no padding, as the host wants them. */
export function draftPlan(graph: Graph, traits: Traits, packed: boolean): Draft {
  const planner = new Planner(graph, traits);
  const results = graph.roots.map((root) => (packed ? planner.packed(root) : planner.imageOf(root).buffer));
  return { steps: planner.steps, kept: planner.kept, results };
}

class Planner {
  readonly steps: Step[] = [];
  readonly kept = new Map<PlanBuffer, number>();
  private readonly launcher: Launcher;
  private readonly indices: ReadonlyMap<ImageNode, number>;
  private readonly images = new Map<ImageNode, StoredImage>();
  private readonly filterOf: Fusion['filterOf'];
  private readonly mayJoinReader: ReadonlySet<ImageNode>;
  private readonly routineResults = new Map<ImageNode, readonly StoredImage[]>();
  /** Work that waits for an image's first use, so that a long chain does not hold all its uploads at once. */
  private readonly postponed = new Map<ImageNode, () => void>();

  constructor(graph: Graph, traits: Traits) {
    const { nodes } = graph;
    this.launcher = recordInto(this.steps, traits);
    this.indices = new Map(nodes.map((node, index) => [node, index]));
    const { stored, filterOf } = new Fusion(graph, traits);
    this.filterOf = filterOf;
    this.mayJoinReader = new Set(filterOf.values());
    let siblings: ImageNode[] = [];
    for (const node of nodes.filter((candidate) => stored.has(candidate))) {
      const isPixels = node.recipe.kind === 'pixels';
      if (!isPixels || !joinsSiblings(siblings, node, (results) => this.previewOf(results).expression, traits)) {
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
    else if (recipe.kind === 'stencil') {
      const planAlone = (): void => this.planFilter(node, image);
      if (this.mayJoinReader.has(node)) this.postponed.set(node, planAlone);
      else planAlone();
    } else {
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

  /** What `fused` would give, without planning the work that is postponed. */
  private previewOf(results: readonly ImageNode[], tileOf?: FusionScope['tileOf']): FusedInput {
    const bufferOf = (node: ImageNode): PlanBuffer | undefined => this.images.get(node)?.buffer;
    return fuse(results, { bufferOf, numbersOf: (node) => this.numbersOf(node), tileOf });
  }

  private fused(results: readonly ImageNode[], tileOf?: FusionScope['tileOf']): FusedInput {
    const bufferOf = (node: ImageNode): PlanBuffer | undefined => this.imageOf(node)?.buffer;
    return fuse(results, { bufferOf, numbersOf: (node) => this.numbersOf(node), tileOf });
  }

  private planPixels(results: readonly ImageNode[]): void {
    if (results.length === 0) return;
    const targets = results.map((node) => storedImage(node));
    const [[node], [target]] = [results, targets];
    if (results.length > 1) storeExpression(this.launcher, this.fused(results), targets);
    else if (!this.storeAfterFilter(node, target)) this.storeAlone(node, target);
    for (const [at, result] of results.entries()) this.images.set(result, targets[at]);
  }

  private filterJobOf(node: ImageNode): Omit<FilterJob, 'source'> {
    const [{ stencil, settings }, shape] = [node.recipe as StencilRecipe, shapeOf(node)];
    return { ...stencil.plan({ ...this.launcher, shape, numbers: this.numbersOf(node) }, settings), stencil, shape };
  }

  private filterPlanOf(node: ImageNode, job = this.filterJobOf(node)): FilterPlan {
    const [input] = node.inputs;
    const source = this.images.has(input) ? asFused(this.padded(this.imageOf(input))) : this.fused([input]);
    return new FilterPlan(this.launcher, { ...job, source });
  }

  private planFilter(node: ImageNode, image: StoredImage): void {
    const [job, [input]] = [this.filterJobOf(node), node.inputs];
    const { ifNarrow } = node.recipe as StencilRecipe;
    if (isNarrowBatch(input) && ifNarrow?.(this.launcher, job, this.imageOf(input), image)) return;
    this.writePadded(image, (target) => this.filterPlanOf(node, job).writeTo(target));
  }

  /** Says whether the node's kernel could be that of the filter which only it reads. */
  private storeAfterFilter(node: ImageNode, target: StoredImage): boolean {
    const filter = this.filterOf.get(node);
    if (!filter || !isPadded(target) || isNarrowBatch(filter)) return false;
    this.postponed.delete(filter);
    const plan = this.filterPlanOf(filter);
    const tileOf: FusionScope['tileOf'] = (reader, index) => (reader.inputs[index] === filter ? 0 : undefined);
    const joins = plan.canEndWith(this.previewOf([node], tileOf).expression);
    if (joins) plan.writeTo(target, this.fused([node], tileOf));
    else plan.writeTo(this.imageOf(filter));
    return joins;
  }

  /** Neighbourhoods are read from tiles where those fit, and otherwise from stored images. */
  private storeAlone(node: ImageNode, target: StoredImage): void {
    const tiled: { input: ImageNode; reader: ImageNode; reads: Neighbourhood }[] = [];
    const last = this.fused([node], (reader, index) => {
      const reads = profileOf(reader).reads[index];
      return typeof reads === 'object' ? tiled.push({ input: reader.inputs[index], reader, reads }) - 1 : undefined;
    });
    if (tiled.length === 0) {
      storeExpression(this.launcher, last, [target]);
      return;
    }
    const sources = tiled.map(({ input, reader, reads: { area, rule, fill } }) => ({
      image: this.fused([input]),
      area,
      rule,
      fill: fill ? this.numbersOf<Record<string, number>>(reader).get(fill) : 0,
    }));
    const fillsTiles = this.launcher.traits.schedule === 'cpu' || !isNarrowBatch(node);
    const store = fillsTiles && planNeighbourhoods(this.launcher, sources, last);
    if (store) {
      store(target);
      return;
    }
    for (const { input } of tiled) if (!this.images.has(input)) this.planPixels([input]);
    storeExpression(this.launcher, this.fused([node]), [target]);
  }

  /** Lets `write` fill an image by way of padded rows. */
  private writePadded(image: StoredImage, write: (target: StoredImage) => void): void {
    const target = isPadded(image) ? image : paddedImage(image);
    write(target);
    if (target !== image) repack(this.launcher, image, rowsOf(target), rowsOf(image));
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
      fused: (index) => this.fused([node.inputs[index]]),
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
