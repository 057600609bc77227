// ffmpeg's log, which describes each frame before its bytes arrive, and is the only word of damage to a file.

import type { AnyFrameFormat } from '../../ops/frames/formats.js';
import type { FrameOptions } from '../../ops/frames/from-frame.js';
import { INSTALL_ADVICE, wordsOf } from './ffmpeg.js';
import { PIXEL_FORMATS } from './pixel-formats.js';

export interface FrameHeader {
  readonly description: FrameOptions<AnyFrameFormat>;
  /** On the stream's own clock. */
  readonly seconds: number;
  readonly rate: number | undefined;
}

// The showinfo filter's lines. Another thread's message may land in the middle of one, so none is anchored.
const CLOCK = /config in time_base: (\d+)\/(\d+), frame_rate: (\d+)\/(\d+)/;
const FRAME = /\bn: *\d+ pts: *(\S+) .* fmt:(\w+) .* s:(\d+)x(\d+) /;
const COLOR = /color_range:(\w+) color_space:([\w-]+)/;

const MATRICES: Record<string, FrameOptions['matrix']> = { bt709: 'bt709', bt2020nc: 'bt2020' };

// ffmpeg logs harmless things as errors too, as it does for most webcams' JPEG, so these are picked by their words.
const LOST_DATA =
  /partial file|ended prematurely|Packet corrupt|Truncating packet|as first byte of an EBML|during demuxing|no index at the end/;
const BAD_PICTURE = /corrupt decoded frame|Error while decoding|Decoding error|Error submitting packet to decoder/;
const ERROR = /\[(error|fatal|panic)\] /;

const PLAINER_WORDS: readonly [RegExp, string][] = [
  [/Unrecognized option 'fps_mode'/, `this ffmpeg is too old; ${INSTALL_ADVICE}`],
  [/moov atom not found/, 'it is truncated, or its recording was never finished (moov atom not found)'],
  [/matches no streams/, 'it holds no video'],
  [/Invalid data found|Failed to read frame size/, 'it is damaged, or not a film that ffmpeg can read'],
];

export class DecoderLog {
  /** ffmpeg's words for a part of the file that is missing, and for a picture that it could not decode whole. */
  lostData: string | undefined;
  badPicture: string | undefined;
  /** The first error since the last frame. */
  error: string | undefined;

  readonly #name: string;
  #clock = { tick: 0, perSecond: 1, rate: undefined as number | undefined };
  #frame: string[] | undefined;
  #isInName = false;

  /** `name` is the input's, as ffmpeg was given it. */
  constructor(name: string) {
    this.#name = name;
  }

  /** Gives a frame's header, if this line completes one. */
  read(text: string): FrameHeader | undefined {
    // The file's name and its tags, which could say anything. A name may run over several lines.
    if (text.startsWith('[info] ')) this.#isInName = text.startsWith('[info] Input #');
    if (text.startsWith('[info] ') || this.#isInName) return undefined;
    const line = text.replace(`${this.#name}: `, '');
    if (LOST_DATA.test(line)) this.lostData ??= wordsOf(line);
    if (BAD_PICTURE.test(line)) this.badPicture ??= wordsOf(line);
    // Some cameras' whole JPEGs show one of these two signs, and one that is cut short shows both.
    if (/EOI missing/.test(line) && this.error?.startsWith('overread')) this.badPicture ??= wordsOf(line);
    if (ERROR.test(line)) this.error ??= PLAINER_WORDS.find(([pattern]) => pattern.test(line))?.[1] ?? wordsOf(line);

    const clock = CLOCK.exec(line)?.slice(1).map(Number);
    if (clock) this.#clock = { tick: clock[0], perSecond: clock[1], rate: clock[2] / clock[3] || undefined };
    this.#frame = FRAME.exec(line)?.slice(1) ?? this.#frame;
    const color = COLOR.exec(line);
    if (!color || !this.#frame) return undefined;
    const [ticks, pixelFormat, width, height] = this.#frame;
    this.#frame = this.error = undefined;
    const description: FrameOptions<AnyFrameFormat> = {
      format: PIXEL_FORMATS[pixelFormat],
      width: Number(width),
      height: Number(height),
      range: color[1] === 'pc' || pixelFormat.startsWith('yuvj') ? 'full' : 'limited',
      matrix: MATRICES[color[2]] ?? 'bt601',
    };
    const { tick, perSecond, rate } = this.#clock;
    return { description, seconds: (Number(ticks) * tick) / perSecond, rate };
  }
}
