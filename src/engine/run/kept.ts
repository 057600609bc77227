/// <reference lib="esnext.disposable" preserve="true" />

import { platform } from '#platform';
import type { Device } from '../../devices/device.js';
import type { DType } from '../../image/dtype.js';
import type { Image, Shape } from '../../image/image.js';
import { ImageNode } from '../graph/node.js';
import type { Holder, Storage } from './storage.js';

/** An image that stays in a device's memory until it is disposed. */
export interface KeptImage<T extends DType = DType> extends Image<T>, Disposable {
  readonly device: Device;
  /** Frees the memory. Evaluations already started are not disturbed; later ones reject with `DISPOSED`. */
  dispose(): void;
}

/** Where `using` is missing, compilers that add it use this symbol. */
export const DISPOSE: typeof Symbol.dispose = Symbol.dispose ?? (Symbol.for('Symbol.dispose') as never);

function letGo(holder: Holder): void {
  holder.storage?.release();
  holder.storage = undefined;
}

const forgotten = new FinalizationRegistry(letGo);

/** Watching an image for collection costs as much as the rest of keeping it, and most are disposed before the event loop turns. */
const unwatched: KeptNode[] = [];
let isWatchDue = false;

export class KeptNode<T extends DType = DType> extends ImageNode<T> implements KeptImage<T> {
  readonly device: Device;
  readonly #holder: Holder;

  /** Takes over one hold on the storage. */
  constructor(shape: Shape<T>, storage: Storage) {
    const holder = { storage };
    super(shape, { kind: 'kept', holder });
    this.device = storage.device;
    this.#holder = holder;
    Object.freeze(this);
    unwatched.push(this);
    if (!isWatchDue) void platform.breathe().then(KeptNode.#watchSurvivors);
    isWatchDue = true;
  }

  static #watchSurvivors(): void {
    isWatchDue = false;
    for (const image of unwatched.splice(0)) if (image.#holder.storage) forgotten.register(image, image.#holder);
  }

  dispose(): void {
    letGo(this.#holder);
  }

  [DISPOSE](): void {
    this.dispose();
  }
}
