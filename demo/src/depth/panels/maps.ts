// Paints the left view and the maps, each map with its colour key.

import { type ColorizeOptions, colorize, draw, type Image, ramp } from 'foveal';
import { device } from '../../page/device.js';
import { element } from '../../page/dom.js';
import { imageOf } from '../stages/match.js';
import { depthAt, describeLength, type Scene } from '../stages/scene.js';

const KEY_WIDTH = 256;

function paint(image: Image<'u8'>, selector: string): Promise<void> {
  return draw(image, element<HTMLCanvasElement>(selector), { device });
}

export async function paintKeys(): Promise<void> {
  const levels = ramp('x', { width: KEY_WIDTH, height: 1 });
  const key = (map: ColorizeOptions['map']): Image<'u8'> => colorize(levels, { map, min: 0, max: KEY_WIDTH - 1 });
  await paint(key('turbo'), '#depth-key canvas');
  await paint(key('gray'), '#confidence-key canvas');
}

/** Colours are even in disparity, so the middle one is not halfway in depth. */
function labelKey(scene: Scene): void {
  const [low, high] = scene.span;
  const labels = element('#depth-key').querySelectorAll('span');
  for (const [at, disparity] of [low, (low + high) / 2, high].entries()) {
    const depth = scene.camera && depthAt(scene.camera, disparity);
    const inPixels = [`far, ${low} px`, '', `near, ${high} px`][at];
    labels[at].textContent = depth === undefined ? inPixels : depth < Infinity ? describeLength(scene, depth) : '∞';
  }
}

export async function paintMaps(scene: Scene): Promise<void> {
  const [min, max] = scene.span;
  await Promise.all([
    paint(imageOf(scene.left), '#left'),
    paint(colorize(imageOf(scene.disparity), { min, max }), '#disparity'),
    paint(colorize(imageOf(scene.confidence), { map: 'gray', min: 0, max: 1 }), '#confidence'),
  ]);
  labelKey(scene);
}
