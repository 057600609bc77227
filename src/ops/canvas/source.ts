import { EVALUATION_OPTIONS, type EvaluationOptions, type KeptImage, keepPicture } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';

/** Where each kind of source states its size in pixels, which `width` and `height` need not be. */
const SIZE_FIELDS: Record<string, readonly [string, string]> = {
  HTMLImageElement: ['naturalWidth', 'naturalHeight'],
  HTMLVideoElement: ['videoWidth', 'videoHeight'],
  VideoFrame: ['displayWidth', 'displayHeight'],
  HTMLCanvasElement: ['width', 'height'],
  OffscreenCanvas: ['width', 'height'],
  ImageBitmap: ['width', 'height'],
};

/**
 * In browsers: keeps a bitmap, canvas, image element, video or `VideoFrame` as RGBA u8. An image element gives its
 * natural size. Leave the source as it is until the promise settles.
 */
export async function fromSource(source: object, options?: EvaluationOptions): Promise<KeptImage<'u8'>> {
  const check = new Checks('fromSource');
  const evaluation = check.options(options, EVALUATION_OPTIONS);
  const fields = SIZE_FIELDS[Object.prototype.toString.call(source).slice('[object '.length, -1)];
  if (!fields)
    throw check.invalid('source', 'an ImageBitmap, a canvas, an image or video element, or a VideoFrame', source);
  const [width, height] = fields.map((field) => (source as Record<string, number>)[field]);
  if (!(width > 0 && height > 0))
    throw check.error('INVALID_ARGUMENT', 'source has no pixels: it is closed, empty or not loaded yet');
  const shape = { dtype: 'u8', width, height, channels: 4, batch: 1 } as const;
  check.withinLimit(shape);
  return keepPicture(check, source, shape, evaluation);
}
