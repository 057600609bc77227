// The scene as a point cloud that turns about its middle.

import { toPointCloud } from 'foveal';
import { element, onClick } from '../../page/dom.js';
import { imageOf } from '../stages/match.js';
import { cameraOrGuess, pointOptions, positionOf, type Scene } from '../stages/scene.js';
import { Orbit } from './orbit.js';
import { PointRenderer } from './renderer.js';

/** Points overlap a little, so that surfaces stay closed when they are turned. */
const POINT_SPREAD = 1.5;

const canvas = element<HTMLCanvasElement>('#cloud');
const gl = canvas.getContext('webgl2', { antialias: false });
const renderer = gl && new PointRenderer(gl);
const orbit = new Orbit(canvas, repaint);
let shown: Scene | undefined;
let request = 0;

function paint(scene: Scene): void {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((length) =>
    Math.round(length * devicePixelRatio),
  );
  if (width !== canvas.width || height !== canvas.height) Object.assign(canvas, { width, height });
  const { left, span } = scene;
  const camera = cameraOrGuess(scene);
  const middle = Math.max((span[0] + span[1]) / 2, 1 - camera.disparityOffset);
  const centre = positionOf(camera, { x: left.width / 2, y: left.height / 2 }, middle);
  const magnification = orbit.zoom * Math.min(width / left.width, height / left.height);
  renderer?.paint({
    centre,
    turn: orbit.turn,
    focal: magnification * camera.focal,
    pointSize: magnification * POINT_SPREAD,
  });
}

function repaint(): void {
  cancelAnimationFrame(request);
  request = requestAnimationFrame(() => shown && paint(shown));
}

export async function showCloud(scene: Scene): Promise<void> {
  renderer?.load(await toPointCloud(imageOf(scene.disparity), cameraOrGuess(scene), pointOptions(scene)));
  shown = scene;
  repaint();
}

/** Before a new source. */
export function resetCloud(): void {
  shown = undefined;
  orbit.reset();
}

new ResizeObserver(repaint).observe(canvas);
onClick('#reset-cloud', () => orbit.reset());
element('#reset-cloud').hidden = !gl;
if (!gl) element('#cloud-help').textContent = 'This browser cannot draw the cloud, but you can still save it.';
