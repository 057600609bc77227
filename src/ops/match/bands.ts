// How much of a match is done at once, where memory is short.

import { bytesOfSum, type Match, ROW_BLOCK, sumTypeOf } from './job.js';

export interface Banding {
  readonly bandRows: number;
  /** All, or one. */
  readonly channelsAtOnce: number;
}

/** Scratch memory beyond this would not make a match faster, unless the template is tall. */
const COMFORTABLE_BYTES = { cpu: 2 ** 27, gpu: 2 ** 30 };

/** Planes of sums for each channel: of whole windows, along rows, and about what spectra take. */
const PLANES = { windows: 3, rows: 2, spectra: 5 };

/** Each band also holds the template's height of pixels. One below this share of that saves little, and repeats much. */
const LEAST_SHARE = 1 / 4;

/** Rows of positions for each template. One template takes the whole batch as one tall image. */
export function rowsPerTemplate({ image, template }: Match): number {
  return image.height * (template.batch === 1 ? image.batch : 1) - template.height + 1;
}

/** The height of equal bands of no more than `most` rows. */
export function evenBandRows(match: Match, most: number): number {
  const rows = rowsPerTemplate(match);
  return Math.ceil(rows / Math.ceil(rows / Math.max(Math.floor(most), 1)));
}

/** The rows of a band that the device's buffers can hold, and that its scratch memory should. */
function roomFor(match: Match, channelsAtOnce: number): { buffers: number; scratch: number; wanted: number } {
  const { plan, image, template } = match;
  const { schedule, scratchBytes, maxBufferBytes } = plan.traits;
  const planeRow = bytesOfSum(sumTypeOf(match)) * image.rowPixels;
  const [windows, rows, spectra] = [
    PLANES.windows * planeRow * image.channels,
    PLANES.rows * planeRow * channelsAtOnce,
    PLANES.spectra * planeRow * channelsAtOnce,
  ];
  const [buffer, scratch] = [Math.min(maxBufferBytes, 2 ** 31), Math.min(scratchBytes, 2 ** 32)];
  const all = windows + rows + spectra;
  return {
    buffers: Math.min(buffer / windows, buffer / rows - template.height) - 2 * ROW_BLOCK,
    scratch: (scratch - template.height * (rows + spectra)) / all - 2 * ROW_BLOCK,
    wanted: Math.ceil(Math.max(COMFORTABLE_BYTES[schedule] / all, 4 * template.height)),
  };
}

/** All channels at once, if that leaves bands tall enough; then one at a time, which always serves. */
export function bandingsOf(match: Match): Banding[] {
  const least = Math.min(Math.ceil(LEAST_SHARE * match.template.height), rowsPerTemplate(match));
  return [...new Set([match.image.channels, 1])].flatMap((channelsAtOnce) => {
    const { buffers, scratch, wanted } = roomFor(match, channelsAtOnce);
    if (channelsAtOnce > 1 && Math.min(buffers, scratch) < least) return [];
    return [{ channelsAtOnce, bandRows: evenBandRows(match, Math.min(buffers, Math.max(scratch, least), wanted)) }];
  });
}
