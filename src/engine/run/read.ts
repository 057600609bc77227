import { abortable } from '../../devices/abort.js';
import { Checks } from '../../image/checks.js';
import { type ArrayOf, bytesOfArray, type DType, dtypeOfArray, newArray } from '../../image/dtype.js';
import { elementCount, type Image, type Pixels, shapeOf } from '../../image/image.js';
import { EVALUATION_OPTIONS, type EvaluationOptions, evaluate } from './evaluate.js';
import { movedError, requireInPlace } from './host-arrays.js';

/** Options of `read` for one image. */
export interface ReadOptions<T extends DType = DType> extends EvaluationOptions {
  /** An array of exactly the image's length, to fill instead of a new one. */
  readonly into?: ArrayOf<T> | (T extends 'u8' ? Uint8ClampedArray : never);
}

type PixelsOfEach<Images extends readonly Image[]> = { -readonly [K in keyof Images]: Pixels<Images[K]['dtype']> };

/** Computes an image, or several in one plan whose shared work runs once, and copies the result to the host. */
export function read<T extends DType>(image: Image<T>, options?: ReadOptions<T>): Promise<Pixels<T>>;
export function read<const Images extends readonly Image[]>(
  images: Images,
  options?: EvaluationOptions,
): Promise<PixelsOfEach<Images>>;
export async function read(subject: Image | readonly Image[], options?: ReadOptions): Promise<Pixels | Pixels[]> {
  const check = new Checks('read');
  if (Array.isArray(subject)) {
    const images = Array.from(subject, (image, at) => check.image(`images[${at}]`, image));
    return readImages(check, images, check.options<EvaluationOptions>(options, EVALUATION_OPTIONS));
  }
  const image = check.image('image', subject);
  const { into, ...evaluation } = check.options(options, [...EVALUATION_OPTIONS, 'into']);
  if (into !== undefined) {
    const expected = `a typed array of ${elementCount(image)} ${image.dtype} elements`;
    if (dtypeOfArray(into) !== image.dtype) throw check.invalid('into', expected, into);
    if (into.length !== elementCount(image)) throw check.invalid('into', expected, into, 'SHAPE_MISMATCH');
  }
  return (await readImages(check, [image], evaluation, [into as ArrayOf | undefined]))[0];
}

/** `read` on behalf of another function, which has checked its images and whose name errors carry. */
export function readImages<const Images extends readonly Image[]>(
  check: Checks,
  images: Images,
  options: EvaluationOptions,
  into: readonly (ArrayOf | undefined)[] = [],
): Promise<PixelsOfEach<Images>> {
  return evaluate(check, images, options, true, async (results, { backend }) => {
    // A download cannot be abandoned, so an abortable read first waits for the launches.
    if (options.signal) await abortable(backend.fence()(), options.signal);
    const pixels = images.map((image, at) => ({
      data: into[at] ?? newArray(image.dtype, elementCount(image)),
      ...shapeOf(image),
    }));
    if (into.some((array, at) => array && array.length !== elementCount(images[at]))) throw movedError('into');
    const downloads = pixels.map(({ data }, at) => ({
      buffer: results[at].allocation.buffer,
      into: bytesOfArray(data),
    }));
    try {
      if (downloads.length > 0) await backend.download(downloads);
    } finally {
      for (let at = 0; at < into.length; at++) requireInPlace(downloads[at].into, 'into');
    }
    return pixels as PixelsOfEach<Images>;
  });
}
