// Turns a graph into uploads and launches over buffers that do not yet have memory.

import type { Traits } from '../../devices/backend.js';
import { bytesOf, bytesOfArray } from '../../image/dtype.js';
import { byteCount, type Shape, shapeOf } from '../../image/image.js';
import { roundUp } from '../../image/integers.js';
import type { HostRecipe, ImageNode } from '../graph/node.js';
import type { Routine, RoutinePlan } from '../graph/pixel-function.js';
import { storeInBlocks, suitsBlocks } from '../schedules/blocks.js';
import { storedRunOf, storeExpression, storeSingleElements, suitsSingleElements } from '../schedules/flat.js';
import { patchGrid, storePatches, suitsPatches } from '../schedules/patches.js';
import { storeInRows, suitsRows } from '../schedules/rows.js';
import { type Expression, type FusedInput, fuse } from './expression.js';
import { chooseStored } from './fusion.js';
import { PIXEL_ALIGNMENT, PlanBuffer, type StoredImage, storedImage } from './layout.js';
import { joinsSiblings } from './siblings.js';
import { rowsOf, StepRecorder } from './steps.js';

export interface Draft {
  readonly steps: StepRecorder['steps'];
  /** The buffers that are kept images, with their nodes' indices. */
  readonly given: ReadonlyMap<PlanBuffer, number>;
  /** One for each root. */
  readonly results: readonly PlanBuffer[];
}

/** With `packed`, the results have no padding, as the host wants them. */
export function draftPlan(
  nodes: readonly ImageNode[],
  roots: readonly ImageNode[],
  traits: Traits,
  packed: boolean,
): Draft {
  const planner = new Planner(nodes, roots, traits);
  const results = roots.map((root) => (packed ? planner.packed(root) : planner.imageOf(root).buffer));
  return { steps: planner.steps, given: planner.given, results };
}

function rowBytes({ width, channels, dtype }: Shape): number {
  return width * channels * bytesOf(dtype);
}

function paddedImage(shape: Shape): StoredImage {
  return storedImage(shape, roundUp(shape.width, PIXEL_ALIGNMENT));
}

class Planner extends StepRecorder {
  readonly given = new Map<PlanBuffer, number>();
  private readonly images = new Map<ImageNode, StoredImage>();
  /** Host images are uploaded just before their first use, so that a long chain does not hold them all. */
  private readonly awaitingUpload = new Map<ImageNode, number>();

  constructor(nodes: readonly ImageNode[], roots: readonly ImageNode[], traits: Traits) {
    super(traits);
    const stored = chooseStored(nodes, roots, traits);
    let siblings: ImageNode[] = [];
    const expressionOf = (results: readonly ImageNode[]): Expression =>
      fuse(results, 'image', (input) => this.images.get(input)?.buffer).expression;
    for (const [index, node] of nodes.entries()) {
      if (!stored.has(node)) continue;
      const { recipe } = node;
      const joins =
        recipe.kind === 'pixels' && siblings.length > 0 && joinsSiblings(siblings, node, expressionOf, traits);
      if (!joins) {
        this.planPixels(siblings);
        siblings = [];
      }
      if (recipe.kind === 'pixels') {
        siblings.push(node);
        continue;
      }
      const image = storedImage(node);
      if (recipe.kind === 'host') this.awaitingUpload.set(node, index);
      else if (recipe.kind === 'kept') this.given.set(image.buffer, index);
      else this.planRoutine(node, image, recipe.routine, recipe.settings);
      this.images.set(node, image);
    }
    this.planPixels(siblings);
  }

  imageOf(node: ImageNode): StoredImage {
    const image = this.images.get(node) as StoredImage;
    const index = this.awaitingUpload.get(node);
    if (index !== undefined) this.planUpload(index, node.recipe as HostRecipe, image);
    this.awaitingUpload.delete(node);
    return image;
  }

  packed(node: ImageNode): PlanBuffer {
    const image = this.imageOf(node);
    if (image.rowPixels === image.width || image.height * image.batch === 1) return image.buffer;
    const buffer = new PlanBuffer(byteCount(image));
    this.repack(image, rowsOf(image), { buffer, pitchBytes: rowBytes(image) });
    return buffer;
  }

  private planUpload(index: number, { pitchBytes }: HostRecipe, image: StoredImage): void {
    const rows = image.height * image.batch;
    const isLaidOut = pitchBytes === rowsOf(image).pitchBytes || rows === 1;
    const buffer = isLaidOut ? image.buffer : new PlanBuffer((rows - 1) * pitchBytes + rowBytes(image));
    this.upload(buffer, index);
    if (!isLaidOut) this.repack(image, { buffer, pitchBytes }, rowsOf(image));
  }

  private fused(results: readonly ImageNode[], prefix: string): FusedInput {
    return fuse(results, prefix, (input) => (this.images.has(input) ? this.imageOf(input).buffer : undefined));
  }

  private planPixels(results: readonly ImageNode[]): void {
    if (results.length === 0) return;
    const targets = results.map((node) => storedImage(node));
    this.storePixels(this.fused(results, 'image'), targets);
    for (const [at, node] of results.entries()) this.images.set(node, targets[at]);
  }

  /** Only the flat schedule takes siblings. */
  private storePixels(
    { expression, arguments: args, storedPixels }: FusedInput,
    targets: readonly StoredImage[],
  ): void {
    const [target] = targets;
    if (suitsBlocks(expression, this.traits)) {
      storeInBlocks(this, expression, args, target);
      return;
    }
    if (suitsRows(expression, this.traits)) {
      storeInRows(this, expression, args, target);
      return;
    }
    if (suitsPatches(expression, this.traits)) {
      const { groups, numbers } = patchGrid(expression, target);
      this.launch(storePatches, expression, groups, { ...args, ...numbers, target: target.buffer });
      return;
    }
    if (suitsSingleElements(expression, this.traits)) {
      const count = target.buffer.bytes / Math.max(4, bytesOf(target.dtype));
      this.forEach(storeSingleElements, expression, count, { ...args, target: target.buffer });
      return;
    }
    const run = storedRunOf(expression, this.traits);
    const count = (storedPixels * (run.ofElements ? target.channels : 1)) / run.length;
    const buffers = Object.fromEntries(targets.map(({ buffer }, at) => [`target${at}`, buffer]));
    this.forEach(storeExpression, { expression, ...run }, count, { ...args, ...buffers }, 4 * expression.cost);
  }

  private planRoutine(node: ImageNode, result: StoredImage, routine: Routine<unknown>, settings: unknown): void {
    const isPadded = (image: StoredImage): boolean => image.rowPixels % PIXEL_ALIGNMENT === 0;
    let written = result;
    const plan: RoutinePlan = {
      traits: this.traits,
      shape: shapeOf(node),
      inputShapes: node.inputs.map(shapeOf),
      inputAsStored: (index) => this.imageOf(node.inputs[index]),
      outputAsStored: () => result,
      input: (index) => {
        const image = plan.inputAsStored(index);
        if (isPadded(image)) return image;
        const padded = paddedImage(image);
        this.repack(image, rowsOf(image), rowsOf(padded));
        return padded;
      },
      output: () => {
        if (!isPadded(written)) written = paddedImage(result);
        return written;
      },
      fused: (index) => this.fused([node.inputs[index]], `input${index}.`),
      temporary: (bytes) => new PlanBuffer(bytes),
      temporaryImage: paddedImage,
      constant: (data) => {
        const buffer = new PlanBuffer(data.byteLength);
        this.upload(buffer, bytesOfArray(data));
        return buffer;
      },
      fill: this.fill.bind(this),
      launch: this.launch.bind(this),
      forEach: this.forEach.bind(this),
    };
    routine.plan(plan, settings);
    if (written !== result) this.repack(result, rowsOf(written), rowsOf(result));
  }
}
