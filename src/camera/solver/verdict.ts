// Whether a fit can be trusted, and what to photograph if not. A small error alone proves nothing.

import type { Checks } from '../../image/checks.js';
import type { Pose } from '../layout.js';
import { foldOf, project, unproject } from '../lens.js';
import { median, rootMeanSquare } from '../statistics.js';
import { deviationsOf, type Sightings } from './adjust.js';
import { distanceBetween, type Pattern } from './board.js';
import { type Camera, offsetOf, type View } from './model.js';
import { type Fit, problemOf } from './settle.js';

/** A measure of trouble draws a warning above the first figure, and is refused above the second. */
type Limits = readonly [warning: number, error: number];

interface Finding {
  readonly measure: number;
  readonly limits: Limits;
  readonly message: string;
}

/** What is judged. `alone` has each camera's own fit, where the rig has two. */
export interface Case {
  readonly pattern: Pattern;
  readonly sightings: Sightings;
  readonly fit: Fit;
  readonly alone?: readonly Fit[];
}

export const FEWEST_VIEWS = 3;
const ENOUGH_VIEWS = 8;
export const MORE_VIEWS =
  'take 15 or more, with the board near and far, at every edge of the picture, and tilted each way';
const TILT_MORE = 'hold the board closer, and tilt it by about 30° to the left, to the right, up and down';

/** Boards that differ by less than this share of the picture's diagonal are one view. */
const SAME_VIEW = 0.01;
/** Errors in pixels are judged as if the picture's diagonal were no longer than this. */
const USUAL_DIAGONAL = 1500;
/** No real corner is placed better, in pixels, however well it fits. */
const LEAST_NOISE = 0.05;
/** Some corner should come this near to each edge, as a share of the picture. */
const EDGE_SHARE = 0.25;
/** The cosine of the angle from the axis beyond which a fisheye's edge is not asked for: it may be black. */
const RIM = 0.35;

function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

function diagonalOf({ width, height }: Camera): number {
  return Math.hypot(width, height);
}

function usedOf<T>({ used }: Fit, items: readonly T[]): T[] {
  return items.filter((_, at) => used[at]);
}

function countDistinct({ pattern, sightings, fit }: Case): number {
  const distinct: View[] = [];
  const least = SAME_VIEW * diagonalOf(fit.rig.cameras[0]);
  for (const view of usedOf(fit, sightings.views)) {
    if (distinct.every((other) => distanceBetween(pattern, view[0], other[0]) > least)) distinct.push(view);
  }
  return distinct.length;
}

/** The widest angle between two of the boards, in degrees. Parallel boards leave the focal length open. */
function tiltSpread(poses: readonly Pose[]): number {
  let least = 1;
  for (const { rotation: a } of poses) {
    for (const { rotation: b } of poses) least = Math.min(least, Math.abs(a[2] * b[2] + a[5] * b[5] + a[8] * b[8]));
  }
  return (Math.acos(least) * 180) / Math.PI;
}

function misfits({ pattern, sightings, fit, alone }: Case): Finding[] {
  const pixel = Math.max(...fit.rig.cameras.map((camera) => diagonalOf(camera) / USUAL_DIAGONAL), 1);
  const square = median(sightings.views.map(([[a, b]]) => Math.hypot(a.x - b.x, a.y - b.y)));
  const own = alone ? rootMeanSquare(alone.map(({ rms }) => rms)) : fit.rms;
  const dropped = fit.used.filter((isUsed) => !isUsed).length;
  const bow = Math.hypot(...(fit.rig.bow ?? [])) / (Math.max(pattern.columns, pattern.rows) - 1);
  const together =
    'both pictures of a pair must be taken at one moment, by cameras that are fixed to each other; hold the board still';
  return [
    {
      measure: own / Math.min(pixel, square / 15),
      limits: [1, 2.5],
      message: `the corners are ${own.toFixed(2)} px from where the lens model puts them; check the board's columns and rows, that it is flat and sharp, and that the lens is not the other kind`,
    },
    {
      measure: fit.rms / (own + 0.1 * pixel),
      limits: [1.5, 4],
      message: `the cameras fit to ${own.toFixed(2)} px alone, but to ${fit.rms.toFixed(2)} px as a rig; ${together}`,
    },
    {
      measure: bow,
      limits: [0.007, 0.1],
      message: `the board is bent by ${percent(bow)} of its length, which can only partly be allowed for; glue it to something flat and stiff`,
    },
    {
      measure: dropped / fit.used.length,
      limits: [0.25, 0.45],
      message: `${dropped} of the ${fit.used.length} views disagree with the rest; ${alone ? together : 'keep the board flat and still, and the focus fixed'}`,
    },
  ];
}

function doubts(subject: Case): Finding[] {
  const { sightings, fit } = subject;
  const { rig, errors, used, poses } = fit;
  const [distinct, spread] = [countDistinct(subject), tiltSpread(usedOf(fit, poses))];
  // The same view again adds no knowledge.
  const weights = used.map((isUsed) => (isUsed ? distinct / usedOf(fit, used).length : 0));
  const noise = Math.max(fit.rms / Math.SQRT2, LEAST_NOISE);
  const deviations = deviationsOf({ ...problemOf(sightings, errors, weights), noise }, fit);
  const focal = Math.max(...rig.cameras.map(({ fx }, side) => deviations[offsetOf(rig, side)] / fx));
  const length = rig.link && Math.hypot(...rig.link.translation);
  const baseline = rig.link?.translation.map((part, axis) => part * deviations[deviations.length - 3 + axis]) ?? [];
  return [
    {
      measure: -distinct,
      limits: [-ENOUGH_VIEWS, -FEWEST_VIEWS],
      message: `only ${distinct} of the views ${distinct === 1 ? 'is' : 'are'} usable and unlike the others; ${MORE_VIEWS}`,
    },
    {
      measure: -spread,
      limits: [-20, -10],
      message: `the board faces the same way in every view, to within ${Math.ceil(spread)}°; ${TILT_MORE}`,
    },
    {
      measure: focal,
      limits: [0.005, 0.015],
      message: `the views leave the focal length uncertain${focal < 1 ? ` by ${percent(focal)}` : ''}; ${TILT_MORE}`,
    },
    {
      measure: length === undefined ? 0 : Math.hypot(...baseline) / length ** 2,
      limits: [0.005, 0.02],
      message:
        "the views leave the baseline uncertain; hold the board closer, and check that the pictures are not one camera's",
    },
  ];
}

/** The edges of a camera's picture that no board came near. */
function bareEdges(camera: Camera, corners: View[number]): string[] {
  const edges = { left: [0, 0.5], right: [1, 0.5], top: [0.5, 0], bottom: [0.5, 1] };
  return Object.entries(edges).flatMap(([name, edge]) => {
    const [u, v] = edge.map((end) => end + (0.5 - end) * 2 * EDGE_SHARE);
    const isReached = corners.some(
      ({ x, y }) => (x / camera.width - u) * (u - 0.5) + (y / camera.height - v) * (v - 0.5) > 0,
    );
    const ray = unproject(camera, [u * camera.width, v * camera.height]);
    return isReached || (ray && ray[2] < RIM) ? [] : [name];
  });
}

/** Whether a pinhole model turns back before it reaches the picture's corners, which `rectify` then leaves black. */
function foldsEarly(camera: Camera): boolean {
  const [x] = project(camera, [foldOf(camera), 0, 1]);
  return camera.lens === 'pinhole' && x - camera.cx < 0.9 * (diagonalOf(camera) / 2);
}

function gaps({ sightings, fit }: Case): string[] {
  const { cameras } = fit.rig;
  const bare = cameras.map((camera, side) =>
    bareEdges(
      camera,
      usedOf(fit, sightings.views).flatMap((view) => view[side]),
    ),
  );
  // Each camera of a rig has a side that the other does not see, so no pair can show a board there.
  const edges = bare[0].filter((edge) => bare.every((list) => list.includes(edge)));
  if (edges.length === 0 && !cameras.some(foldsEarly)) return [];
  const places = edges.length === 0 ? 'corners' : new Intl.ListFormat('en-GB').format(edges);
  return [`the board never came near the ${places} of the picture, so the lens is a guess there; add views that do`];
}

/** Throws for the first fault that makes the fit worthless, and gives a sentence for each lesser one. */
export function warningsFor(check: Checks, subject: Case): string[] {
  const findings = [...misfits(subject), ...doubts(subject)];
  const fatal = findings.find(({ measure, limits }) => !(measure <= limits[1]));
  if (fatal) throw check.error('INVALID_ARGUMENT', fatal.message);
  const warnings = findings.filter(({ measure, limits }) => measure > limits[0]);
  return [...warnings.map(({ message }) => message), ...gaps(subject)];
}
