// Each camera alone, from nothing but its corners, and the choice of a lens model.

import { times } from '../../image/integers.js';
import type { Point } from '../../image/point.js';
import type { Lens, Size } from '../calibration.js';
import type { Vector3 } from '../matrix3.js';
import { cheapest, mean, rootMeanSquare } from '../statistics.js';
import type { Estimate, Sightings } from './adjust.js';
import { type Corners, type Pattern, pointsOf } from './board.js';
import type { Camera } from './model.js';
import { errorOf, placed, poseFromRays } from './pose.js';
import { type Fit, limitOf, settle } from './settle.js';

/** What one camera saw. */
export interface Album {
  readonly size: Size;
  readonly views: readonly Corners[];
}

/** Focal lengths to try, as shares of the picture's diagonal: from a circular fisheye to a long lens. */
const FOCAL_SHARES = times(14, (at) => 0.12 * 1.35 ** at);
const TRIAL_VIEWS = 10;

/** A fisheye's terms for a lens that keeps lines straight: the series of the tangent. */
const RECTILINEAR = [1 / 3, 2 / 15, 17 / 315, 62 / 2835];

/** In radians from the axis: a pinhole model is not tried beyond the first, and is a poor one beyond the second. */
const WIDEST_PINHOLE = 1.4;
const WIDE = 1.05;

/** The fisheye model is taken if its error is below this share of the pinhole one's: for a wide lens, and any other. */
const FISHEYE_ERROR = { wide: 1.05, other: 0.85 };

/** In pixels. No corner is placed better than this, so smaller errors are no reason to prefer a model. */
const FINEST = 0.01;

function idealCamera(lens: Lens, focal: number, { width, height }: Size): Camera {
  const distortion = times(lens === 'fisheye' ? 4 : 5, () => 0);
  return { lens, width, height, fx: focal, fy: focal, cx: (width - 1) / 2, cy: (height - 1) / 2, distortion };
}

/** Ignoring the distortion's terms, which spares `unproject`'s search. */
function idealRay({ lens, fx, fy, cx, cy }: Camera, point: Point): Vector3 {
  const [x, y] = [(point.x - cx) / fx, (point.y - cy) / fy];
  const radius = Math.hypot(x, y) || Number.EPSILON;
  const angle = lens === 'fisheye' ? radius : Math.atan(radius);
  return [(x / radius) * Math.sin(angle), (y / radius) * Math.sin(angle), Math.cos(angle)];
}

function idealPose(camera: Camera, points: readonly Vector3[], corners: Corners) {
  return poseFromRays(
    points,
    corners.map((corner) => idealRay(camera, corner)),
  );
}

/** The ideal lens that best explains a few corners of a few views. No formula for a first guess suits every lens. */
function roughCamera(pattern: Pattern, { size, views }: Album): Camera {
  const { columns, rows } = pattern;
  const picks = [0, rows >> 1, rows - 1].flatMap((y) => [0, columns >> 1, columns - 1].map((x) => y * columns + x));
  const pick = <T>(items: readonly T[]): T[] => picks.map((at) => items[at]);
  const points = pick(pointsOf(pattern));
  const count = Math.min(views.length, TRIAL_VIEWS);
  const trials = times(count, (at) => pick(views[Math.floor((at * views.length) / count)]));
  const diagonal = Math.hypot(size.width, size.height);
  const cameras = (['pinhole', 'fisheye'] as const).flatMap((lens) =>
    FOCAL_SHARES.map((share) => idealCamera(lens, share * diagonal, size)),
  );
  return cheapest(cameras, (camera) => {
    const errors = trials.map((corners) => errorOf(camera, idealPose(camera, points, corners), points, corners));
    // Roots let the tilted views, which tell the most, count without letting a bad one decide.
    return mean(errors.map(Math.sqrt));
  });
}

function sightingsOf(pattern: Pattern, { views }: Album): Sightings {
  return { points: pointsOf(pattern), views: views.map((corners) => [corners]) };
}

/** The fisheye model can describe any lens fairly well, so it is always fitted, and first. */
function fitFisheye(pattern: Pattern, album: Album): Fit {
  const sightings = sightingsOf(pattern, album);
  const rough = roughCamera(pattern, album);
  const camera: Camera = rough.lens === 'fisheye' ? rough : { ...rough, lens: 'fisheye', distortion: RECTILINEAR };
  const poses = album.views.map((corners) => idealPose(rough, sightings.points, corners));
  return settle(sightings, { rig: { cameras: [camera] }, poses });
}

function fitPinhole(pattern: Pattern, album: Album, { rig, poses }: Estimate): Fit {
  const camera: Camera = { ...rig.cameras[0], lens: 'pinhole', distortion: times(5, () => 0) };
  return settle(sightingsOf(pattern, album), { rig: { cameras: [camera] }, poses });
}

/** The angle from the axis of the outermost corner seen, and its pixel's distance from the centre in focal lengths. */
function outermostRay(
  pattern: Pattern,
  { views }: Album,
  { rig, poses, used }: Fit,
): { angle: number; radius: number } {
  const [{ fx, fy, cx, cy }] = rig.cameras;
  const rays = poses.flatMap((pose, view) =>
    (used[view] ? pointsOf(pattern) : []).map((point, at) => {
      const [[x, y, z], corner] = [placed(pose, point), views[view][at]];
      const radius = Math.hypot((corner.x - cx) / fx, (corner.y - cy) / fy);
      return { angle: Math.atan2(Math.hypot(x, y), z), radius };
    }),
  );
  return cheapest(rays, ({ angle }) => -angle);
}

/** A fit for each camera, all with one model, as other programs' files need. */
export function fitCameras(pattern: Pattern, albums: readonly Album[], lens: 'auto' | Lens): Fit[] {
  const fisheyes = albums.map((album) => fitFisheye(pattern, album));
  const rays = albums.map((album, side) => outermostRay(pattern, album, fisheyes[side]));
  if (lens === 'fisheye' || (lens === 'auto' && rays.some(({ angle }) => angle > WIDEST_PINHOLE))) return fisheyes;
  const pinholes = albums.map((album, side) => fitPinhole(pattern, album, fisheyes[side]));
  if (lens === 'pinhole') return pinholes;
  const errors = [fisheyes, pinholes].map((fits) => fits.flatMap((fit) => fit.errors));
  // Capped, so that neither gains by the views that it dropped.
  const cap = Math.min(...errors.map(limitOf));
  const [fisheye, pinhole] = errors.map((list) =>
    Math.hypot(rootMeanSquare(list.map((e) => Math.min(e, cap))), FINEST),
  );
  // Boards in the middle of a fisheye suit either model, but only the right one goes on to its edges.
  const isWide = rays.some(({ angle, radius }, side) => {
    const [{ width, height, fx }] = fisheyes[side].rig.cameras;
    return Math.hypot(width, height) / 2 / fx > WIDE && angle > (radius + Math.atan(radius)) / 2;
  });
  return fisheye < pinhole * FISHEYE_ERROR[isWide ? 'wide' : 'other'] ? fisheyes : pinholes;
}
