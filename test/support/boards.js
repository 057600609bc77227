// Chessboards as known cameras see them: their corners, and pictures of them. The lenses are written here afresh.

import { randomSource } from './pixels.js';

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const columnOf = (matrix, at) => matrix.map((row) => row[at]);
const product = (a, b) => a.map((row) => times(3, (at) => dot(row, columnOf(b, at))));
const moved = ({ turn, shift }, point) => turn.map((row, axis) => dot(row, point) + shift[axis]);

/** Gives numbers between two ends, the same ones for each seed. */
export function chance(seed) {
  const next = randomSource(seed);
  return (low = 0, high = 1) => low + (high - low) * next();
}

const gaussian = (random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(random(0, 2 * Math.PI));

/** As rows: about z, then y, then x. */
export function turnBy(x, y, z) {
  const [[cx, sx], [cy, sy], [cz, sz]] = [x, y, z].map((angle) => [Math.cos(angle), Math.sin(angle)]);
  return [
    [cy * cz, -cy * sz, sy],
    [cx * sz + sx * sy * cz, cx * cz - sx * sy * sz, -sx * cy],
    [sx * sz - cx * sy * cz, sx * cz + cx * sy * sz, cx * cy],
  ];
}

export function pixelOf({ lens, fx, fy, cx, cy, distortion = [] }, [x, y, z]) {
  const [k1 = 0, k2 = 0, third = 0, fourth = 0, k3 = 0] = distortion;
  if (lens === 'fisheye') {
    const radius = Math.hypot(x, y) || 1e-300;
    const t = Math.atan2(radius, z);
    const bent = t + k1 * t ** 3 + k2 * t ** 5 + third * t ** 7 + fourth * t ** 9;
    return { x: (fx * bent * x) / radius + cx, y: (fy * bent * y) / radius + cy };
  }
  const [u, v] = [x / z, y / z];
  const s = u * u + v * v;
  const gain = 1 + s * (k1 + s * (k2 + s * k3));
  return {
    x: fx * (u * gain + 2 * third * u * v + fourth * (s + 2 * u * u)) + cx,
    y: fy * (v * gain + 2 * fourth * u * v + third * (s + 2 * v * v)) + cy,
  };
}

/** By iterating, which suits the mild terms of the cameras here. */
export function rayOf(camera, x, y) {
  const rayAt = (u, v) => {
    const angle = Math.hypot(u, v) || 1e-300;
    const scale = Math.sin(angle) / angle;
    return camera.lens === 'fisheye' ? [u * scale, v * scale, Math.cos(angle)] : [u, v, 1];
  };
  let [u, v] = [0, 0];
  for (let step = 0; step < 50; step++) {
    const pixel = pixelOf(camera, rayAt(u, v));
    const [missU, missV] = [(x - pixel.x) / camera.fx, (y - pixel.y) / camera.fy];
    [u, v] = [u + missU, v + missV];
    if (Math.abs(missU) + Math.abs(missV) < 1e-6) break;
  }
  return rayAt(u, v);
}

/** A board's points are in metres from its middle. A `curl` lifts each by that times the square of its x. */
function boardPoints({ columns, rows, square, curl = 0 }, beyond = 0) {
  const places = (count) => times(count + 2 * beyond, (at) => (at - beyond - (count - 1) / 2) * square);
  return places(rows).flatMap((y) => places(columns).map((x) => [x, y, curl * x * x]));
}

export const cornersOf = (camera, board, pose) =>
  boardPoints(board).map((point) => pixelOf(camera, moved(pose, point)));

/** The second camera's view of a pose. A rig's `link` is a pose too. */
export const poseAfter = (link, { turn, shift }) => ({ turn: product(link.turn, turn), shift: moved(link, shift) });

/** A board whose middle is at a pixel, with squares of about so many pixels, leaning from the line of sight. */
export function poseAt(camera, board, { x, y, pixels, lean = [0, 0], roll = 0 }) {
  const ray = rayOf(camera, x, y);
  const distance = (camera.fx * board.square) / pixels / Math.hypot(...ray);
  const facing = turnBy(Math.atan2(-ray[1], ray[2]), Math.atan2(ray[0], Math.hypot(ray[1], ray[2])), 0);
  return { turn: product(facing, turnBy(...lean, roll)), shift: ray.map((part) => part * distance) };
}

function isInView(camera, board, pose) {
  return boardPoints(board, 1).every((point) => {
    const place = moved(pose, point);
    const { x, y } = pixelOf(camera, place);
    const ray = rayOf(camera, x, y);
    const isInside = x > 0 && y > 0 && x < camera.width && y < camera.height;
    return isInside && dot(ray, place) > 0.999 * Math.hypot(...ray) * Math.hypot(...place);
  });
}

/** Poses in which both cameras of a rig, or its only one, see the whole board. `size` is its share of the width. */
export function posesFor(
  { left, right, link },
  board,
  count,
  random,
  { lean = 0.6, roll = 0.4, size = [0.3, 0.6] } = {},
) {
  const poses = [];
  for (let tries = 0; poses.length < count; tries++) {
    if (tries > 2000 * count) throw new Error('the board does not fit');
    const pose = poseAt(left, board, {
      x: random(0.1, 0.9) * left.width,
      y: random(0.1, 0.9) * left.height,
      pixels: (random(...size) * left.width) / (board.columns + 1),
      lean: [random(-lean, lean), random(-lean, lean)],
      roll: random(-roll, roll),
    });
    if (isInView(left, board, pose) && (!right || isInView(right, board, poseAfter(link, pose)))) poses.push(pose);
  }
  return poses;
}

export function withNoise(corners, sigma, random) {
  return corners.map(({ x, y }) => ({ x: x + sigma * gaussian(random), y: y + sigma * gaussian(random) }));
}

export function viewsOf({ left, right, link }, board, poses, sigma, random) {
  return poses.map((pose) => ({
    left: withNoise(cornersOf(left, board, pose), sigma, random),
    right: right && withNoise(cornersOf(right, board, poseAfter(link, pose)), sigma, random),
  }));
}

const raysByCamera = new WeakMap();

/** Through the corners of the pixels. */
function raysOf(camera) {
  const { width, height } = camera;
  const rayAt = (at) => rayOf(camera, (at % (width + 1)) - 0.5, Math.floor(at / (width + 1)) - 0.5);
  if (!raysByCamera.has(camera)) raysByCamera.set(camera, times((width + 1) * (height + 1), rayAt));
  return raysByCamera.get(camera);
}

/** A grey picture of a plane. `shade` gets the place on it, and how much of it a pixel spans along each axis. */
export function renderPlane(camera, { turn, shift }, shade) {
  const { width, height } = camera;
  const [across, down, normal] = times(3, (at) => columnOf(turn, at));
  const [xs, ys] = times(2, () => new Float64Array((width + 1) * (height + 1)));
  for (const [at, ray] of raysOf(camera).entries()) {
    const reach = dot(shift, normal) / dot(ray, normal);
    xs[at] = reach > 0 ? reach * dot(ray, across) - dot(shift, across) : Number.NaN;
    ys[at] = reach * dot(ray, down) - dot(shift, down);
  }
  const middle = (list, at) => (list[at] + list[at + 1] + list[at + width + 1] + list[at + width + 2]) / 4;
  const span = (list, at) => Math.sqrt((list[at + 1] - list[at]) ** 2 + (list[at + width + 1] - list[at]) ** 2);
  const data = new Uint8Array(width * height);
  for (let pixel = 0; pixel < data.length; pixel++) {
    const at = pixel + Math.floor(pixel / width);
    data[pixel] = Math.round(shade(middle(xs, at), middle(ys, at), span(xs, at), span(ys, at)));
  }
  return { data, width, height };
}

/** The first square is black. `blur` is the width of an edge, in pixels. */
export function renderBoard(camera, { columns, rows, square }, pose, { blur = 1.5, ground = 110 } = {}) {
  const stripe = (place, span) => {
    const inside = 0.5 - Math.abs(place - Math.floor(place) - 0.5);
    return (
      (Math.floor(place) % 2 ? -1 : 1) * Math.sin((Math.PI / 2) * Math.min((2 * inside * square) / span / blur, 1))
    );
  };
  return renderPlane(camera, pose, (x, y, spanX, spanY) => {
    const [u, v] = [x / square + (columns + 1) / 2, y / square + (rows + 1) / 2];
    const outside = Math.max(-u, -v, u - columns - 1, v - rows - 1);
    if (outside < 0) return 125 - 95 * stripe(u, spanX) * stripe(v, spanY);
    return outside < 0.5 ? 220 : ground;
  });
}

/** Any other camera of that size, from its focal length. */
export function cameraOf(width, height, fx, more = {}) {
  return { width, height, fx, fy: fx * 1.002, cx: width / 2 + 3.2, cy: height / 2 - 2.7, ...more };
}
