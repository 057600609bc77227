// One evaluation: choosing its device, holding its kept inputs, and running its plan in the device's queue.

import { platform } from '#platform';
import { abortable } from '../devices/abort.js';
import { type Device, OpenDevice } from '../devices/device.js';
import { DEVICE_CHOICES, type DeviceChoice, sharedDevice } from '../devices/open.js';
import type { Checks } from '../image/checks.js';
import { FovealError } from '../image/errors.js';
import type { Image } from '../image/image.js';
import { cacheOf } from './cache.js';
import { execute } from './execute.js';
import { type ImageNode, topologicalOrder } from './graph.js';
import { storedImage } from './layout.js';
import { requireBufferFit } from './plan.js';
import { Storage } from './storage.js';

/** Options of every function that computes. */
export interface EvaluationOptions {
  /** By default the device of the first kept input, else the one that `FOVEAL_DEVICE` names, else the best present. */
  readonly device?: Device | DeviceChoice;
  /** Aborting rejects with the signal's reason, between launches. */
  readonly signal?: AbortSignal;
}

export const EVALUATION_OPTIONS = ['device', 'signal'] as const;

/** Uses the results while it is still the evaluation's turn. They are released afterwards. */
type Deliver<T> = (results: readonly Storage[], device: OpenDevice) => Promise<T>;

/** Nothing is awaited before the kept inputs are held, so disposing them right after the call is safe. */
export async function evaluate<T>(
  check: Checks,
  images: readonly Image[],
  { device: choice, signal }: EvaluationOptions,
  packed: boolean,
  deliver: Deliver<T>,
): Promise<T> {
  checkEvaluation(check, { device: choice, signal });
  const roots = images as readonly ImageNode[];
  const order = topologicalOrder(roots);
  const nodes = [...order.keys()];
  const kept = holdKept(check, nodes);
  const chosen = choice ?? kept.values().next().value?.device ?? defaultChoice(check);
  try {
    const device = typeof chosen === 'string' ? await abortable(sharedDevice(chosen), signal) : (chosen as OpenDevice);
    for (const [node, storage] of kept) {
      if (storage.device === device) continue;
      kept.set(node, await copyAcross(node, storage, device, signal));
      storage.release();
    }
    return await device.takeTurn(async () => {
      const plan = await cacheOf(device).planFor(order, roots, packed);
      const results = await execute(device, plan, nodes, kept, signal);
      try {
        return await deliver(results, device);
      } finally {
        for (const result of results) result.release();
      }
    }, signal);
  } catch (error) {
    const isOurs = error instanceof FovealError && error !== signal?.reason;
    throw isOurs ? new FovealError(error.code, `${check.caller}: ${error.message}`, { cause: error }) : error;
  } finally {
    for (const storage of kept.values()) storage.release();
  }
}

function checkEvaluation(check: Checks, { device, signal }: EvaluationOptions): void {
  if (device !== undefined && !(device instanceof OpenDevice) && !DEVICE_CHOICES.includes(device as DeviceChoice)) {
    throw check.invalid('device', `a Device or one of ${DEVICE_CHOICES.join(', ')}`, device);
  }
  if (signal !== undefined && typeof signal?.throwIfAborted !== 'function')
    throw check.invalid('signal', 'an AbortSignal', signal);
  signal?.throwIfAborted();
}

function defaultChoice(check: Checks): DeviceChoice {
  return check.choice('FOVEAL_DEVICE', platform.setting('FOVEAL_DEVICE') ?? 'auto', DEVICE_CHOICES);
}

function holdKept(check: Checks, nodes: readonly ImageNode[]): Map<ImageNode, Storage> {
  const kept = new Map<ImageNode, Storage>();
  for (const node of nodes) {
    if (node.recipe.kind !== 'kept') continue;
    const { storage } = node.recipe.holder;
    if (!storage) throw check.error('DISPOSED', 'an input is a kept image that has been disposed');
    kept.set(node, storage);
  }
  for (const storage of kept.values()) storage.retain();
  return kept;
}

/** Every device lays an image out alike, so its bytes travel as they are. */
async function copyAcross(
  node: ImageNode,
  source: Storage,
  device: OpenDevice,
  signal: AbortSignal | undefined,
): Promise<Storage> {
  const { buffer } = storedImage(node);
  requireBufferFit(buffer, device.backend.traits);
  const bytes = new Uint8Array(buffer.bytes);
  await source.device.takeTurn(() => source.device.backend.download(source.allocation.buffer, bytes), signal);
  return device.takeTurn(async () => {
    const copy = new Storage(device, await device.pool.acquire(bytes.length));
    await device.backend.upload(copy.allocation.buffer, bytes);
    return copy;
  }, signal);
}
