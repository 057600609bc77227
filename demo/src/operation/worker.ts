// Runs the visitor's code off the page, so that a half-typed loop cannot freeze it.

import {
  colorize,
  constant,
  convert,
  type Device,
  defineOperation,
  draw,
  FovealError,
  fromSource,
  type Image,
  type KeptImage,
  keep,
  loop,
  openDevice,
  toRgb,
} from 'foveal';
import { timedWarm } from '../page/timing.js';
import { asSentence } from '../page/words.js';
import type { Job, Outcome, Reply } from './messages.js';

type Apply = (image: Image, amount: number) => Image;

/** `eval` gives the last statement's value, so the code needs no `return`. */
const evaluate = new Function('defineOperation', 'loop', 'constant', '"use strict"; return eval(arguments[3])');

const reply = (message: Reply): void => postMessage(message);

let device: Device | undefined;
let source: KeptImage<'u8'>;

function operationOf(code: string): Apply {
  const operation: unknown = evaluate(defineOperation, loop, constant, code);
  if (typeof operation === 'function') return operation as Apply;
  throw new Error('the code must end with a call of defineOperation');
}

function displayable(image: Image): Image {
  if (image.channels > 4) throw new Error(`a picture has at most 4 channels, but the result has ${image.channels}`);
  if (image.dtype === 'u8') return image;
  return image.channels === 1 ? colorize(image) : convert(image, 'u8');
}

function trace(code: string, amount: number): Image {
  reply('tracing');
  try {
    return displayable(operationOf(code)(source, amount));
  } finally {
    reply('traced');
  }
}

async function run({ code, amount, deviceKind, picture }: Job): Promise<Outcome> {
  device ??= await openDevice(deviceKind);
  if (picture) {
    using rgba = await fromSource(picture, { device });
    picture.close();
    source?.dispose();
    source = await keep(toRgb(rgba));
  }
  const image = trace(code, amount);
  const canvas = new OffscreenCanvas(1, 1);
  const [, timing] = await timedWarm(() => draw(image, canvas, { device }).then(() => device?.finish()));
  return { picture: canvas.transferToImageBitmap(), timing };
}

function mistakeOf(error: unknown): Outcome {
  const isPlain = error instanceof FovealError || (error instanceof Error && error.name === 'Error');
  return { mistake: isPlain ? asSentence(error.message) : String(error) };
}

addEventListener('message', async ({ data }: MessageEvent<Job>) => reply(await run(data).catch(mistakeOf)));
