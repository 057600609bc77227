import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import type { Image } from '../../image/image.js';
import { EVALUATION_OPTIONS, type EvaluationOptions, evaluate } from './evaluate.js';
import { DISPOSE, type KeptImage, KeptNode } from './kept.js';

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

/** `keep` on behalf of another function, which has checked its images and whose name errors carry. */
export function keepImages(check: Checks, images: readonly Image[], options: EvaluationOptions): Promise<KeptImage[]> {
  return evaluate(check, images, options, false, (results, { backend }) => {
    backend.flush();
    return images.map((image, at) => new KeptNode(image, results[at].retain()));
  });
}
