// One evaluation: choosing its device, holding its kept inputs, and running its plan in the device's queue.

import { platform } from '#platform';
import { abortable } from '../../devices/abort.js';
import { type Device, OpenDevice } from '../../devices/device.js';
import { overdueTurn } from '../../devices/event-loop.js';
import { type AnyDeviceChoice, DEVICE_CHOICES, sharedDevice } from '../../devices/open.js';
import type { Checks } from '../../image/checks.js';
import { FovealError } from '../../image/errors.js';
import type { Image } from '../../image/image.js';
import type { ImageNode } from '../graph/node.js';
import { graphOf } from '../graph/walk.js';
import { storedImage } from '../plan/layout.js';
import { requireBufferFit } from '../plan/link.js';
import { cacheOf } from './cache.js';
import { execute, type HeldInputs, releaseAll } from './execute.js';
import { Storage } from './storage.js';

/** Options of every function that computes. */
export interface EvaluationOptions {
  /** By default the device of the first kept input, else the one that `FOVEAL_DEVICE` names, else the best present. */
  readonly device?: Device | AnyDeviceChoice;
  /** Aborting rejects with the signal's reason, between launches. */
  readonly signal?: AbortSignal;
}

export const EVALUATION_OPTIONS = ['device', 'signal'] as const;

/** Uses the results while it is still the evaluation's turn. They are released afterwards. */
type Deliver<T> = (results: readonly Storage[], device: OpenDevice) => T | Promise<T>;

/** Nothing is awaited before the kept inputs are held, so disposing them right after the call is safe. */
export async function evaluate<T>(
  check: Checks,
  images: readonly Image[],
  options: EvaluationOptions,
  packed: boolean,
  deliver: Deliver<T>,
): Promise<T> {
  const { device: choice, signal } = options;
  checkEvaluation(check, choice, signal);
  const graph = graphOf(images as readonly ImageNode[]);
  const held = holdKept(check, graph.nodes);
  const chosen = choice ?? held.find(Boolean)?.device ?? defaultChoice(check);
  let results: readonly Storage[] = [];
  let inTurn: OpenDevice | undefined;
  const reservations = reserveForCopies(check, held, chosen);
  try {
    const device = typeof chosen === 'string' ? await abortable(sharedDevice(chosen), signal) : (chosen as OpenDevice);
    reservations?.push(device.reserve(check));
    for (let at = 0; at < held.length; at++) {
      const storage = held[at];
      if (!storage || storage.device === device) continue;
      held[at] = await copyAcross(check, graph.nodes[at], storage, device, signal);
      storage.release();
    }
    const turn = device.beginTurn(signal, check);
    // An abort right after the call must find nothing started.
    if (turn || signal) await turn;
    inTurn = device;
    signal?.throwIfAborted();
    const plan = cacheOf(device).planFor(graph, packed);
    results = await execute(device, plan instanceof Promise ? await plan : plan, graph.nodes, held, signal);
    const delivered = deliver(results, device);
    return delivered instanceof Promise ? await delivered : delivered;
  } catch (error) {
    const isOurs = error instanceof FovealError && error !== signal?.reason;
    throw isOurs ? new FovealError(error.code, `${check.caller}: ${error.message}`, { cause: error }) : error;
  } finally {
    releaseAll(results);
    releaseAll(held);
    // Evaluations that wait for their turn would start at once, so the pause comes before its end.
    const pause = overdueTurn();
    if (pause) await pause;
    inTurn?.endTurn();
    if (reservations) for (const release of reservations) release();
  }
}

/** Inputs that may lie on another device take turns there first, and closing either device must wait for that. */
function reserveForCopies(
  check: Checks,
  held: HeldInputs,
  chosen: Device | AnyDeviceChoice,
): (() => void)[] | undefined {
  let reservations: (() => void)[] | undefined;
  for (let at = 0; at < held.length; at++) {
    const device = held[at]?.device;
    if (!device || device === chosen) continue;
    reservations ??= [];
    reservations.push(device.reserve(check));
  }
  if (reservations && chosen instanceof OpenDevice) reservations.push(chosen.reserve(check));
  return reservations;
}

function checkEvaluation(check: Checks, device: unknown, signal: AbortSignal | undefined): void {
  if (device !== undefined && !(device instanceof OpenDevice) && !DEVICE_CHOICES.includes(device as AnyDeviceChoice)) {
    throw check.invalid('device', `a Device or one of ${DEVICE_CHOICES.join(', ')}`, device);
  }
  if (signal !== undefined && typeof signal?.throwIfAborted !== 'function')
    throw check.invalid('signal', 'an AbortSignal', signal);
  signal?.throwIfAborted();
}

function defaultChoice(check: Checks): AnyDeviceChoice {
  return check.choice('FOVEAL_DEVICE', platform.setting('FOVEAL_DEVICE') ?? 'auto', DEVICE_CHOICES);
}

function holdKept(check: Checks, nodes: readonly ImageNode[]): HeldInputs {
  const held: HeldInputs = [];
  for (let at = 0; at < nodes.length; at++) {
    const { recipe } = nodes[at];
    if (recipe.kind === 'kept' && !recipe.holder.storage) {
      releaseAll(held);
      throw check.error('DISPOSED', 'an input is a kept image that has been disposed');
    }
    held.push(recipe.kind === 'kept' ? recipe.holder.storage?.retain() : undefined);
  }
  return held;
}

/** Every device lays an image out alike, so its bytes travel as they are. */
async function copyAcross(
  check: Checks,
  node: ImageNode,
  source: Storage,
  device: OpenDevice,
  signal: AbortSignal | undefined,
): Promise<Storage> {
  const { buffer } = storedImage(node);
  requireBufferFit(buffer, device.backend.traits);
  const bytes = new Uint8Array(buffer.bytes);
  await source.device.takeTurn(
    () => source.device.backend.download([{ buffer: source.allocation.buffer, into: bytes }]),
    signal,
    check,
  );
  return device.takeTurn(
    async () => {
      const copy = new Storage(device, await device.pool.acquire(bytes.length));
      await device.backend.upload(copy.allocation.buffer, bytes);
      return copy;
    },
    signal,
    check,
  );
}
