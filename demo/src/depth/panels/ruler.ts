// Reads the depth at a point, and the distance between two.

import type { Point } from 'foveal';
import { element } from '../../page/dom.js';
import { dot, line, mark } from '../../page/marks.js';
import { Picker, type Picks } from '../../page/picker.js';
import { depthAt, describeLength, positionOf, type Scene } from '../stages/scene.js';

/** The library gives no more than this to a pixel that it filled in, or where the pictures are flat. */
const GUESSED = 0.3;

const layers = [...document.querySelectorAll<SVGSVGElement>('#depth svg')];
const picker = new Picker(layers, show);
let current: Scene | undefined;

function valuesAt({ disparity, confidence }: Scene, { x, y }: Point): { disparity: number; confidence: number } {
  const at = y * disparity.width + x;
  return { disparity: disparity.data[at], confidence: confidence.data[at] };
}

function describePoint(scene: Scene, point: Point): string {
  const { disparity, confidence } = valuesAt(scene, point);
  if (Number.isNaN(disparity)) return 'Unknown here';
  const details = `${disparity.toFixed(2)} px · ${confidence <= GUESSED ? 'a guess' : `confidence ${confidence.toFixed(2)}`}`;
  if (!scene.camera) return `${details} · distances need a calibration`;
  const depth = depthAt(scene.camera, disparity);
  return `${depth < Infinity ? `${describeLength(scene, depth)} away` : 'Too far to tell'} · ${details}`;
}

function describeSpan(scene: Scene, ends: readonly Point[]): string {
  const { camera } = scene;
  if (!camera) return 'Measuring needs a calibration';
  const values = ends.map((end) => valuesAt(scene, end));
  const [from, to] = ends.map((end, at) => positionOf(camera, end, values[at].disparity));
  const length = Math.hypot(...from.map((part, axis) => part - to[axis]));
  if (!Number.isFinite(length)) return 'The depth at one end is unknown';
  const doubt = values.some(({ confidence }) => confidence <= GUESSED) ? ', but the depth at one end is a guess' : '';
  return `${describeLength(scene, length)} between the points${doubt}`;
}

function show({ cursor, first, second }: Picks): void {
  for (const layer of layers)
    mark(layer, { span: line(first, second ?? cursor), ends: dot(first) + dot(second), cursor: dot(cursor) });
  const hint = first ? 'Pick a second point to measure' : 'Pick two points to measure between them';
  element('#reading').textContent = current && cursor ? describePoint(current, cursor) : 'Point or tap for the depth';
  element('#length').textContent = current && first && second ? describeSpan(current, [first, second]) : hint;
}

/** The points stay, and are read again. */
export function measureIn(scene: Scene): void {
  current = scene;
  picker.fit(scene.disparity);
  show(picker.picks);
}

export function clearRuler(): void {
  current = undefined;
  picker.clear();
}
