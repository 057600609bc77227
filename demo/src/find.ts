// The find tab: drag a box, and see every copy of what is in it.

import { type CropOptions, crop, type Device, draw, findTemplate, type KeptImage } from 'foveal';
import { BOARD_TEMPLATE, paintBoard } from './board.js';
import {
  element,
  enqueue,
  field,
  keepRgb,
  onFiles,
  onSettings,
  type Point,
  pixelAt,
  sizeOf,
  type Tab,
  timed,
} from './page.js';

type Box = Required<CropOptions>;

const DISPLAY_SCALES = [1, 1.25, 1.5, 2];
const SMALLEST_SIDE = 4;

const form = element<HTMLFormElement>('#find form');
const overlay = element('#boxes');
const pen = overlay.getContext('2d') as CanvasRenderingContext2D;

let device: Device;
let source: ImageBitmapSource | undefined;
let scene: KeptImage<'u8'>;
let selection: Box | undefined = BOARD_TEMPLATE;
let dragStart: Point | undefined;

function outline(boxes: readonly Box[], color: string): void {
  pen.clearRect(0, 0, overlay.width, overlay.height);
  Object.assign(pen, { strokeStyle: color, lineWidth: Math.max(2, overlay.width / 400) });
  for (const { x, y, width, height } of boxes) pen.strokeRect(x, y, width, height);
}

async function update(): Promise<void> {
  field(form, 'summary').value = 'Drag a box on the picture';
  if (!selection) return;
  const template = crop(scene, selection);
  const options = {
    minScore: field(form, 'minScore').valueAsNumber,
    scales: field(form, 'scaled').checked ? DISPLAY_SCALES : [1],
  };
  await draw(template, element<HTMLCanvasElement>('#template'));
  const matches = await timed(form, () => findTemplate(scene, template, options));
  outline(matches, '#ff2d95');
  field(form, 'summary').value = `${matches.length} found in ${sizeOf(scene)} on ${device.kind}`;
}

async function open(picture: ImageBitmapSource): Promise<void> {
  const opened = await keepRgb(picture, device);
  if (source && picture !== source) selection = undefined;
  scene?.dispose();
  [scene, source] = [opened, picture];
  Object.assign(overlay, { width: scene.width, height: scene.height });
  await draw(scene, element<HTMLCanvasElement>('#scene'));
  await update();
}

function boxTo(start: Point, event: PointerEvent): Box {
  const { x, y } = pixelAt(overlay, event);
  return {
    x: Math.min(x, start.x),
    y: Math.min(y, start.y),
    width: Math.abs(x - start.x) + 1,
    height: Math.abs(y - start.y) + 1,
  };
}

overlay.addEventListener('pointerdown', (event) => {
  overlay.setPointerCapture(event.pointerId);
  dragStart = pixelAt(overlay, event);
});
overlay.addEventListener('pointermove', (event) => dragStart && outline([boxTo(dragStart, event)], '#46d7b0'));
overlay.addEventListener('pointerup', (event) => {
  const box = dragStart && boxTo(dragStart, event);
  dragStart = undefined;
  if (box && Math.min(box.width, box.height) >= SMALLEST_SIDE) selection = box;
  enqueue(update);
});
onSettings(form, update);
onFiles(form, ([file]) => open(file));

export const findTab: Tab = (chosen) => {
  device = chosen;
  return open(source ?? paintBoard());
};
