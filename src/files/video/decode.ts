// Frames from ffmpeg: their headers from its log, and their bytes from its output.

import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { frameLayout } from '../../ops/frames/layout.js';
import { type Ffmpeg, fileArgument } from './ffmpeg.js';
import type { VideoInput } from './input.js';
import { DecoderLog, type FrameHeader } from './log.js';

export interface RawFrame extends FrameHeader {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly index: number;
}

/** A step this many times the last one has skipped a frame. */
const GAP = 1.5;

/** Ends with the input, or throws why it could not go on. A file gives no frame from its first damaged one onward. */
export async function* decodeFrames({ child, ended }: Ffmpeg, { name, camera }: VideoInput): AsyncGenerator<RawFrame> {
  const log = new DecoderLog(camera ? name : fileArgument(name));
  const take = byteReader(child.stdout);
  const damage = (words: string): Error => new Error(`it is truncated or damaged (${words})`);
  let first: FrameHeader | undefined;
  let [index, seconds, step] = [0, 0, Infinity];
  for await (const line of createInterface({ input: child.stderr, crlfDelay: Infinity })) {
    const header = log.read(line);
    if (!header) continue;
    // A recording may begin between key frames, which is no damage.
    if (!first) log.badPicture = undefined;
    first ??= header;
    if (sizeOf(header) !== sizeOf(first))
      throw new Error(`its size changes from ${sizeOf(first)} to ${sizeOf(header)}`);
    const now = header.seconds - first.seconds;
    if (!camera && log.badPicture) throw damage(log.badPicture);
    // The loss is logged while whole frames are still in the decoder, and those are wanted.
    if (!camera && log.lostData && now - seconds > GAP * step) throw damage(log.lostData);
    [seconds, step] = [now, now - seconds || step];

    const { format, width, height } = header.description;
    const bytes = await take(frameLayout(format, { width, height }).byteLength);
    if (!bytes) break;
    yield { ...header, bytes, index: index++, seconds };
  }
  const failure = await ended;
  if (camera && index > 0 && (failure || camera.driver !== 'lavfi')) {
    throw new Error(`the camera stopped; is it unplugged? (${log.error ?? failure ?? 'no more frames'})`);
  }
  const lost = log.lostData ?? log.badPicture;
  if (lost && !camera) throw damage(lost);
  if (failure || index === 0) throw new Error(log.error ?? failure ?? 'it holds no frames');
}

function sizeOf({ description: { width, height } }: FrameHeader): string {
  return `${width}×${height}`;
}

/** Gives a function that takes the stream's next bytes, or nothing if it ends first. */
function byteReader(stream: Readable): (length: number) => Promise<Uint8Array<ArrayBuffer> | undefined> {
  // Node discards the output of a child that exits while nobody listens.
  stream.on('readable', () => {});
  const chunks = stream[Symbol.asyncIterator]();
  let spare: Uint8Array = new Uint8Array();
  return async (length) => {
    const bytes = new Uint8Array(length);
    for (let filled = 0; filled < length; ) {
      if (spare.length === 0) spare = (await chunks.next()).value;
      if (!spare) return undefined;
      const part = spare.subarray(0, length - filled);
      bytes.set(part, filled);
      filled += part.length;
      spare = spare.subarray(part.length);
    }
    return bytes;
  };
}
