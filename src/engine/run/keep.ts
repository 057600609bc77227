import type { OpenDevice } from '../../devices/device.js';
import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { EVALUATION_OPTIONS, type EvaluationOptions, evaluate } from './evaluate.js';
import { DISPOSE, type KeptImage, KeptNode } from './kept.js';
import type { Storage } from './storage.js';

/** Kept images that can be disposed together. */
export type KeptImages<Images extends readonly Image[] = Image[]> = {
  -readonly [K in keyof Images]: KeptImage<Images[K]['dtype']>;
} & Disposable & { dispose(): void };

/**
 * Computes an image, or several in one plan, and leaves the result on the device until it is disposed.
 * It resolves once the work is queued; `device.finish()` waits for the work.
 */
export function keep<T extends DType>(image: Image<T>, options?: EvaluationOptions): Promise<KeptImage<T>>;
export function keep<const Images extends readonly Image[]>(
  images: Images,
  options?: EvaluationOptions,
): Promise<KeptImages<Images>>;
export async function keep(
  subject: Image | readonly Image[],
  options?: EvaluationOptions,
): Promise<KeptImage | KeptImages> {
  const check = new Checks('keep');
  const evaluation = check.options(options, EVALUATION_OPTIONS);
  // One image is the common call, and is spared the lists of `keepImages`.
  if (!Array.isArray(subject)) {
    const image = check.image('image', subject);
    return await evaluate(check, [image], evaluation, false, (results, { backend }) => {
      backend.flush();
      return new KeptNode(image, results[0].retain());
    });
  }
  const images = Array.from(subject, (image, at) => check.image(`images[${at}]`, image));
  const kept = await keepImages(check, images, evaluation);
  const dispose = (): void => {
    for (const image of kept) image.dispose();
  };
  return Object.defineProperties([...kept], {
    dispose: { value: dispose },
    [DISPOSE]: { value: dispose },
  }) as KeptImages;
}

/**
 * For a function that evaluates several times: keeps images, which it has checked, while `use` runs. Closing their device
 * waits for `use`, whose evaluations must pass the same `check`.
 */
export async function withKept<T>(
  check: Checks,
  images: readonly Image[],
  options: EvaluationOptions,
  use: (kept: KeptImage[]) => Promise<T>,
): Promise<T> {
  const { kept, release } = await evaluate(check, images, options, false, (results, device) => ({
    kept: keptOf(images, results, device),
    release: device.reserve(check, true),
  }));
  try {
    return await use(kept);
  } finally {
    for (const image of kept) image.dispose();
    release();
  }
}

/** `keep` on behalf of another function, which has checked its images and whose name errors carry. */
export function keepImages(check: Checks, images: readonly Image[], options: EvaluationOptions): Promise<KeptImage[]> {
  return evaluate(check, images, options, false, (results, device) => keptOf(images, results, device));
}

function keptOf(images: readonly Image[], results: readonly Storage[], { backend }: OpenDevice): KeptImage[] {
  backend.flush();
  return images.map((image, at) => new KeptNode(image, results[at].retain()));
}
