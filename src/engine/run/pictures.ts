// Between a browser's pictures and RGBA images: directly where the device can, else through a 2D canvas.
// The exports name no DOM type, because programs without those types load their declarations.

import { type PictureLayout, picturesOf } from '../../devices/webgpu/pictures.js';
import type { Checks } from '../../image/checks.js';
import { bytesOfArray } from '../../image/dtype.js';
import { FovealError, messageOf } from '../../image/errors.js';
import type { Image, Shape } from '../../image/image.js';
import { storedImage } from '../plan/layout.js';
import { requireBufferFit } from '../plan/link.js';
import { type EvaluationOptions, evaluate } from './evaluate.js';
import { type KeptImage, KeptNode } from './kept.js';
import { Storage } from './storage.js';

type Context2d = CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D;

/** WebGPU copies the pixels of an element's file, which under `srcset` are not those of its natural size. */
function needsDrawing(source: object): boolean {
  return 'naturalWidth' in source;
}

function rowsOf(source: CanvasImageSource, { width, height, rowPixels }: PictureLayout): Uint8Array {
  const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true }) as Context2d;
  context.drawImage(source, 0, 0, width, height);
  return bytesOfArray(context.getImageData(0, 0, rowPixels, height).data);
}

export function keepPicture(
  check: Checks,
  source: object,
  shape: Shape<'u8'>,
  options: EvaluationOptions,
): Promise<KeptImage<'u8'>> {
  return evaluate(check, [], options, false, async (_, device) => {
    const { backend, pool } = device;
    const layout = storedImage(shape);
    requireBufferFit(layout.buffer, backend.traits);
    const pictures = needsDrawing(source) ? undefined : picturesOf(backend, layout);
    await device.pace(options.signal);
    const storage = new Storage(device, await pool.acquire(layout.buffer.bytes));
    try {
      const { buffer } = storage.allocation;
      const picture = source as CanvasImageSource;
      if (!pictures?.take(picture, buffer, layout)) await backend.upload(buffer, rowsOf(picture, layout));
      return new KeptNode(shape, storage);
    } catch (cause) {
      storage.release();
      if (cause instanceof FovealError) throw cause;
      throw new FovealError('INVALID_ARGUMENT', `the browser would not read the source: ${messageOf(cause)}`, {
        cause,
      });
    }
  });
}

/** Gives the canvas the size of an RGBA u8 image, and its pixels. */
export function showPicture(check: Checks, image: Image, context2d: object, options: EvaluationOptions): Promise<void> {
  const context = context2d as Context2d;
  return evaluate(check, [image], options, false, async ([{ allocation }], { backend }) => {
    const layout = storedImage(image);
    const { width, height, rowPixels } = layout;
    const pictures = picturesOf(backend, layout);
    const rows = pictures ? undefined : new ImageData(rowPixels, height);
    if (rows) await backend.download([{ buffer: allocation.buffer, into: bytesOfArray(rows.data) }]);
    else await backend.fence()();

    // Setting the size clears the canvas, so it comes after every wait.
    Object.assign(context.canvas, { width, height });
    if (rows) context.putImageData(rows, 0, 0);
    if (pictures) context.drawImage(pictures.show(allocation.buffer, layout), 0, 0);
  });
}
