// A preview's colour key: a bar, with disparities above it and, given a camera in metres, distances below.

import type { StereoCamera } from '../../../camera/calibration.js';
import type { Device } from '../../../devices/device.js';
import { read } from '../../../engine/run/read.js';
import type { Pixels } from '../../../image/image.js';
import { colorize } from '../../../ops/color/colorize.js';
import { ramp } from '../../../ops/layout/generate.js';

/** The disparities that get the first and the last colour. */
export interface Span {
  readonly min: number;
  readonly max: number;
}

/** A machine that matches pairs may have no fonts. Each character's dots lie between spaces. */
const CHARACTERS = '0123456789.->pxm';
const FONT = [
  '### .#. ### ### #.# ### ### ### ### ### . .. #.. ... ... .....',
  '#.# ##. ..# ..# #.# #.. #.. ..# #.# #.# . .. .#. ### ... ####.',
  '#.# .#. ### .## ### ### ### ..# ### ### . ## ..# #.# #.# #.#.#',
  '#.# .#. #.. ..# ..# ..# #.# .#. #.# ..# . .. .#. ### .#. #.#.#',
  '### ### ### ### ..# ### ### .#. ### ### # .. #.. #.. #.# #.#.#',
].map((row) => row.split(' '));

// Lengths in dots.
const MARGIN = 2;
const BAR = { width: 100, height: 5 };
const LINE = FONT.length + MARGIN;

/** A picture must be this many dots across, so that the key hides little of it. */
const LEAST_SIZE = { width: 300, height: 160 };

const [BLACK, WHITE] = [0, 255].map((level) => [level, level, level]);

type Fill = (x: number, y: number, width: number, height: number, color: ArrayLike<number>) => void;

/** Paints over the bottom left corner, where the right camera sees least. A small picture gets no key. */
export async function drawKey(picture: Pixels, span: Span, device: Device, camera?: StereoCamera): Promise<void> {
  const room = Math.min(picture.width / LEAST_SIZE.width, picture.height / LEAST_SIZE.height);
  if (room < 1) return;
  const dot = Math.floor(room);
  const marks = [span.min, (span.min + span.max) / 2, span.max];
  const distances = camera && marks.map((mark) => (camera.focal * camera.baseline) / (mark + camera.disparityOffset));
  const height = MARGIN + LINE * (distances ? 3 : 2);
  const fill: Fill = (x, y, across, down, color) => {
    const top = picture.height - (height - y) * dot;
    for (let row = top; row < top + down * dot; row++) {
      for (let column = x * dot; column < (x + across) * dot; column++) {
        picture.data.set(color, 3 * (row * picture.width + column));
      }
    }
  };
  fill(0, 0, BAR.width + 2 * MARGIN, height, BLACK);
  const bar = colorize(ramp('x', { width: BAR.width, height: 1 }), { min: 0, max: BAR.width - 1 });
  const { data: colors } = await read(bar, { device });
  for (let x = 0; x < BAR.width; x++) fill(MARGIN + x, MARGIN + LINE, 1, BAR.height, colors.subarray(3 * x, 3 * x + 3));
  writeMarks(
    fill,
    MARGIN,
    marks.map((mark) => `${Number(mark.toFixed(1))}px`),
  );
  if (distances) writeMarks(fill, MARGIN + 2 * LINE, distances.map(describeDistance));
}

function describeDistance(metres: number): string {
  return metres > 0 && metres < 1000 ? `${Number(metres.toPrecision(3))}m` : '>999m';
}

/** At the bar's left end, its middle and its right end. */
function writeMarks(fill: Fill, y: number, labels: readonly string[]): void {
  for (const [place, label] of labels.entries()) {
    for (const [row, glyphs] of FONT.entries()) {
      const dots = [...label].map((character) => glyphs[CHARACTERS.indexOf(character)]).join('.');
      const left = MARGIN + Math.round(((BAR.width - dots.length) * place) / (labels.length - 1));
      for (const { index } of dots.matchAll(/#/g)) fill(left + index, y + row, 1, 1, WHITE);
    }
  }
}
