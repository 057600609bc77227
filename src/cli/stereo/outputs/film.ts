// A sequence's previews as one film.

import { type FilmWriter, openFilm } from '../../../files/video/write.js';
import type { Checks } from '../../../image/checks.js';
import type { Pixels } from '../../../image/image.js';
import { uninterrupted } from '../../outputs.js';
import type { Pair } from '../../pairs/pair.js';
import type { Span } from './key.js';

/** Frames a second, for a folder, which has no rate of its own. */
const DEFAULT_RATE = 10;

export class PreviewFilm {
  readonly path: string;
  readonly #check: Checks;
  readonly #rate: number | undefined;
  #span: Span = { min: Infinity, max: -Infinity };
  #open?: { writer: FilmWriter; first: Pixels; close(): Promise<void> };
  #lastFrame?: number;

  /** Without a rate, it takes the input's. */
  constructor(check: Checks, path: string, rate: number | undefined) {
    this.#check = check;
    this.#rate = rate;
    this.path = path;
  }

  /** Where each frame has its own range, the colours' span only ever widens, so that it soon settles. */
  widenSpan({ min, max }: Span): Span {
    this.#span = { min: Math.min(min, this.#span.min), max: Math.max(max, this.#span.max) };
    return this.#span;
  }

  /** In the order of the frames. */
  async add({ origin: { left, frame }, rate }: Pair, picture: Pixels): Promise<void> {
    const check = this.#check;
    if (!this.#open) {
      const writer = await openFilm(check, this.path, {
        ...picture,
        rate: this.#rate ?? rate ?? DEFAULT_RATE,
      });
      this.#open = { writer, first: picture, close: finishingOnInterrupt(writer) };
    }
    const { writer, first } = this.#open;
    check.sameSize(`the preview of '${left}'`, picture, `the film '${this.path}'`, first);
    // A picture also stands in for those that a camera dropped, so that the film keeps time.
    const copies = frame === undefined ? 1 : frame - (this.#lastFrame ?? frame - 1);
    this.#lastFrame = frame;
    for (let copy = 0; copy < copies; copy++) if (!(await writer.add(picture))) return this.close();
  }

  async close(): Promise<void> {
    const open = this.#open;
    this.#open = undefined;
    await open?.close();
  }
}

/** Ctrl-C is how a camera's run ends, so it finishes the film first. Gives the function that does so otherwise. */
function finishingOnInterrupt(writer: FilmWriter): () => Promise<void> {
  let close = (): void => {};
  const finished = uninterrupted(async (signal) => {
    await new Promise<void>((resolve) => {
      close = resolve;
      signal.addEventListener('abort', () => resolve());
    });
    await writer.finish();
  });
  return () => {
    close();
    return finished;
  };
}
