import { type PixelFunction, pixelImage, routineImage } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import { type DType, isFloat } from '../../image/dtype.js';
import { describeShape, type Image, shapeOf } from '../../image/image.js';
import { constant, select } from '../../kernel/index.js';
import { ALIASES, type Method, STATISTICS_OF } from './methods.js';
import { type MatchSettings, matching } from './routine.js';

/**
 * How `matchTemplate` scores a window. Higher is better for the `ccorr` and `ccoeff` methods, and lower for the rest.
 * `ssd`, `ncc` and `zncc` are other names for `sqdiff`, `ccorrNormed` and `ccoeffNormed`.
 */
export type MatchMethod = Method | keyof typeof ALIASES;

/** Options of `matchTemplate`. */
export interface MatchTemplateOptions {
  /** `ccoeffNormed` by default. */
  readonly method?: MatchMethod;
  /** Only the template's elements where this is not 0 count. It has the template's size, and its channels or one. */
  readonly mask?: Image;
}

const selection: PixelFunction = {
  name: 'matchMask',
  compute: ({ at, inputs: [mask] }) => select(mask.at(at).eq(0), constant(0, 'u8'), 255),
};

function checkTemplate(check: Checks, image: Image, template: Image): void {
  const mismatch = (expected: string): Error =>
    check.invalid('template', `${expected}, ${describeShape(image)}`, template, 'SHAPE_MISMATCH');
  if (template.dtype !== image.dtype) throw check.invalid('template', `of the image's dtype, ${image.dtype}`, template);
  if (template.channels !== image.channels) throw mismatch('an image with as many channels as the image');
  if (template.width > image.width || template.height > image.height) throw mismatch('no larger than the image');
  if (template.batch > 1 && image.batch > 1 && template.batch !== image.batch) {
    throw mismatch('one image, or a batch as long as that of the image');
  }
}

/**
 * Scores the template at every position where it fits inside the image, summed over the channels. The result is
 * (W − w + 1) × (H − h + 1), and (x, y) in it is the window whose top-left pixel is (x, y). Finite input always gives
 * finite scores. The image, the template or both may be a batch. To get a list of occurrences, use `findTemplate`.
 */
export function matchTemplate<T extends DType>(
  image: Image<T>,
  template: Image<NoInfer<T>>,
  options?: MatchTemplateOptions,
): Image<T extends 'f64' ? 'f64' : 'f32'>;
export function matchTemplate(image: Image, template: Image, options?: MatchTemplateOptions): Image {
  const check = new Checks('matchTemplate');
  checkTemplate(check, check.image('image', image), check.image('template', template));
  const { method: name = 'ccoeffNormed', mask } = check.options(options, ['method', 'mask']);
  check.choice('method', name, Object.keys({ ...STATISTICS_OF, ...ALIASES }));
  const method = name in ALIASES ? ALIASES[name as keyof typeof ALIASES] : (name as Method);
  if (method === 'shd' && isFloat(image.dtype)) throw check.invalid('image', "of an integer dtype for 'shd'", image);
  check.companion('mask', mask, 'template', template, ['channel', 'batch']);
  return scoreMap(image, template, mask, { method });
}

/** `matchTemplate` of arguments that have been checked. */
export function scoreMap(image: Image, template: Image, mask: Image | undefined, settings: MatchSettings): Image {
  const shape = {
    dtype: image.dtype === 'f64' ? 'f64' : 'f32',
    width: image.width - template.width + 1,
    height: image.height - template.height + 1,
    channels: 1,
    batch: Math.max(image.batch, template.batch),
  } as const;
  const masks = mask ? [pixelImage(selection, { shape: { ...shapeOf(template), dtype: 'u8' }, inputs: [mask] })] : [];
  return routineImage(matching, { shape, inputs: [image, template, ...masks], settings });
}
