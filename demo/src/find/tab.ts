// The Find tab: mark a box, and see every copy of what is in it.

import { crop, draw, findTemplate, type Image, type KeptImage, max, min, type Point, read, subtract } from 'foveal';
import { device } from '../page/device.js';
import { element, field } from '../page/dom.js';
import { onChosen, onDropped } from '../page/files.js';
import { type Box, dot, mark, outline } from '../page/marks.js';
import { Picker, type Picks } from '../page/picker.js';
import { firstPicture, keepRgb } from '../page/pictures.js';
import { enqueue } from '../page/tasks.js';
import { showTime, timedWarm } from '../page/timing.js';
import { describeSize } from '../page/words.js';
import { ONE_TILE, paintTiles } from './tiles.js';

const DISPLAY_SCALES = [1, 1.25, 1.5, 2];
const SMALLEST_SIDE = 8;
/** In levels of 255. A box with less is blank, or nearly, and matches everywhere on its ground. */
const LEAST_CONTRAST = 16;
const MOST_MATCHES = 1000;

const tab = element('#find');
const form = element<HTMLFormElement>('#find form');
const layer = element<SVGSVGElement>('#find svg');
const preview = element<HTMLCanvasElement>('#template');
const picker = new Picker([layer], showPicks);

let picture = paintTiles();
let scene: KeptImage<'u8'> | undefined;
let selection: Box | undefined = ONE_TILE;
let lastCorner: Point | undefined;

function boxBetween(a: Point, b: Point): Box {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  return { x, y, width: Math.abs(a.x - b.x) + 1, height: Math.abs(a.y - b.y) + 1 };
}

function showPicks({ cursor, first, second }: Picks): void {
  const end = second ?? cursor;
  const box = first && end && boxBetween(first, end);
  mark(layer, { span: box ? outline(box) : '', ends: second ? '' : dot(first), cursor: dot(cursor) });
  if (!second || second === lastCorner) return;
  [selection, lastCorner] = [box, second];
  enqueue('Searching', search);
}

async function objectionTo(template: Image<'u8'>): Promise<string | undefined> {
  if (Math.min(template.width, template.height) < SMALLEST_SIDE)
    return `That box is too small. Make it at least ${SMALLEST_SIDE} pixels each way.`;
  const { data } = await read(subtract(max(template), min(template)));
  if (Math.max(...data) < LEAST_CONTRAST) return 'That box is blank. Put it around something with detail.';
}

async function search(): Promise<void> {
  const image = scene;
  mark(layer, { matches: '' });
  preview.hidden = !selection;
  if (!image || !selection) return showTime(tab, undefined, 'Mark a box on the picture.');
  const template = crop(image, selection);
  await draw(template, preview);
  const objection = await objectionTo(template);
  if (objection) return showTime(tab, undefined, objection);
  const options = {
    minScore: field(form, 'minScore').valueAsNumber,
    scales: field(form, 'scaled').checked ? DISPLAY_SCALES : [1],
    limit: MOST_MATCHES,
  };
  const [matches, timing] = await timedWarm(() => findTemplate(image, template, options));
  mark(layer, { matches: matches.map(outline).join('') });
  const count = matches.length === MOST_MATCHES ? `${MOST_MATCHES} or more` : matches.length;
  showTime(tab, timing, `${count} found in ${describeSize(image)} on ${device.kind}`);
}

async function show(next: ImageBitmap): Promise<void> {
  const kept = await keepRgb(next);
  if (next !== picture) {
    picture.close();
    picker.clear();
    [picture, selection] = [next, undefined];
  }
  scene?.dispose();
  scene = kept;
  picker.fit(kept);
  await draw(kept, element<HTMLCanvasElement>('#scene'));
  await search();
}

const open = async (files: File[]): Promise<void> => show(await firstPicture(files));
onChosen('#find [type=file]', open);
onDropped(tab, open);
form.addEventListener('input', () => enqueue('Searching', search));

export function startFind(): Promise<void> {
  return show(picture);
}
