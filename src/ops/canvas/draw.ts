import { EVALUATION_OPTIONS, type EvaluationOptions, showPicture } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { DType } from '../../image/dtype.js';
import type { ImageAmong } from '../../image/image.js';
import { checkDisplayable } from '../color/image-data.js';
import { toRgba } from '../color/rgb.js';

/** An `HTMLCanvasElement` or an `OffscreenCanvas`, in terms that need no DOM types. */
export interface Canvas {
  width: number;
  height: number;
  getContext(kind: '2d'): unknown;
}

/**
 * In browsers: gives the canvas the image's size and pixels. The image is u8 with one to four channels; `colorize` or
 * `convert` makes one of other data. On WebGPU the pixels never visit the host. The canvas keeps its 2D context, to draw over.
 */
export async function draw<T extends DType>(
  image: ImageAmong<T, 'u8'>,
  canvas: Canvas,
  options?: EvaluationOptions,
): Promise<void> {
  const check = new Checks('draw');
  checkDisplayable(check, image);
  const evaluation = check.options(options, EVALUATION_OPTIONS);
  const context = typeof canvas?.getContext === 'function' && canvas.getContext('2d');
  if (!context) throw check.invalid('canvas', "a canvas with no context, or a '2d' one", canvas);
  return showPicture(check, toRgba(image), context, evaluation);
}
