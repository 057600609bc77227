// Finds what moves in front of a fixed camera, by comparing each frame with a running average of those before it.

import { absdiff, addWeighted, convert, findBlobs, fromFrame, gaussianBlur, keep, morphOpen, threshold } from 'foveal';

/** A frame's share in the background. */
const LEARNING_RATE = 0.02;

/** The least change of brightness that counts, after blurring. */
const LEVEL = 25;

const MIN_AREA = 100;

export class MotionDetector {
  #frame;
  #device;
  #background;

  constructor({ width, height, device }) {
    this.#frame = { format: 'nv12', width, height, to: 'gray', borrow: true };
    this.#device = device;
  }

  /** The blobs that move in an NV12 frame. Await each call before the next, and before reusing the bytes. */
  async detect(bytes) {
    const luma = fromFrame(bytes, this.#frame);
    const background = this.#background ?? convert(luma, 'f32');
    const change = gaussianBlur(absdiff(luma, background, { dtype: 'u8' }), { sigma: 2 });
    const moving = morphOpen(threshold(change, LEVEL), { size: 5 });
    const updated = addWeighted(luma, LEARNING_RATE, background, 1 - LEARNING_RATE);

    // One plan for both, so that the frame is uploaded once.
    const [mask, next] = await keep([moving, updated], { device: this.#device });
    this.#background?.dispose();
    this.#background = next;
    try {
      return await findBlobs(mask, { minArea: MIN_AREA });
    } finally {
      mask.dispose();
    }
  }

  dispose() {
    this.#background?.dispose();
    this.#background = undefined;
  }
}
