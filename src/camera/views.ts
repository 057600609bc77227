// Chooses a raw rig's rectified views as OpenCV does: upright, and in the calibration's order of cameras.

import {
  cameraOf,
  isSameSize,
  midwayTranslation,
  type RawCamera,
  type RawRig,
  type RectifiedRig,
  type Size,
} from './calibration.js';
import { BASELINES, type Layout, layoutOf } from './layout.js';
import { roughSlopes, termsOf, tiltOf, unproject, type Vector2 } from './lens.js';
import {
  applied,
  cross,
  halfRotation,
  IDENTITY,
  isNear,
  type Matrix3,
  matrixProduct,
  rotationAbout,
  transposed,
} from './matrix3.js';
import { mean } from './statistics.js';

/** A raw camera with its images' size, and the rotation to its rectified view. */
export interface TurnedCamera extends RawCamera {
  readonly width: number;
  readonly height: number;
  readonly rectification: Matrix3;
}

export type Pair<T> = readonly [T, T];

/** An ideal camera's matrix and size. */
export interface View extends Size {
  readonly fx: number;
  readonly fy: number;
  readonly cx: number;
  readonly cy: number;
}

/** What a camera's images are resampled to. */
export interface Mapping {
  readonly source: TurnedCamera;
  readonly view: View;
}

export interface AlignedViews {
  readonly mappings: Pair<Mapping>;
  readonly baseline: number;
  readonly layout: Layout;
}

interface Frame {
  readonly focal: number;
  readonly cx: number;
  readonly cy: number;
}

/** In pixels: a map that moves nothing further than this is not worth resampling for. */
const NEGLIGIBLE = 0.01;

/** In degrees. A wider flat view spends most of its pixels on the rim, and shrinks the middle. */
const WIDEST_VIEW = 120;

export function mapPair<T, U>([first, second]: Pair<T>, change: (item: T, side: number) => U): Pair<U> {
  return [change(first, 0), change(second, 1)];
}

export function focalFor(degrees: number, length: number): number {
  return length / 2 / Math.tan((degrees * Math.PI) / 360);
}

export function changesNothing({ source, view }: Mapping): boolean {
  const matrixOf = ({ fx, fy, cx, cy }: View): number[] => [fx, fy, cx, cy];
  const isIdeal = source.lens !== 'fisheye' && termsOf(source).every((term) => term === 0) && !tiltOf(source);
  const isUnturned = isNear(source.rectification, IDENTITY, NEGLIGIBLE / view.fx);
  return isIdeal && isUnturned && isSameSize(source, view) && isNear(matrixOf(source), matrixOf(view), NEGLIGIBLE);
}

/** The views of images of these sizes. Without `raw`, the images are the views. */
export function alignViews(
  raw: RawRig | undefined,
  rectified: RectifiedRig | undefined,
  sizes: Pair<Size>,
): AlignedViews {
  if (!rectified) return chosenViews(raw as RawRig, sizes);
  const layout = layoutOf(raw);
  const leftSide = layout === 'left' ? 1 : 0;
  const { width = sizes[leftSide].width, height = sizes[leftSide].height } = rectified;
  const { focal, cx, cy, baseline, disparityOffset } = cameraOf(rectified, { width, height });
  const mappings = mapPair(sizes, (size, side) => {
    const offset = side === leftSide ? 0 : disparityOffset;
    const [alongX, alongY] = layout === 'left' ? BASELINES.right : BASELINES[layout];
    const view = { width, height, fx: focal, fy: focal, cx: cx - alongX * offset, cy: cy - alongY * offset };
    const camera = raw ? [raw.left, raw.right][side] : view;
    return { source: { rectification: IDENTITY, ...camera, ...size }, view };
  });
  return { mappings, baseline, layout };
}

/** Bouguet's method: each camera turns halfway to the other, then both turn until the baseline lies along an axis. */
function chosenViews(raw: RawRig, sizes: Pair<Size>): AlignedViews {
  const { left, right, rotation = IDENTITY, translation = [] } = raw;
  const layout = layoutOf(raw);
  const [direction, goal] = [midwayTranslation(translation, rotation), BASELINES[layout]];
  const axis = cross(direction, goal);
  const level = rotationAbout(axis, Math.atan2(Math.hypot(...axis), direction[0] * goal[0] + direction[1] * goal[1]));
  const half = halfRotation(rotation);
  const sources: Pair<TurnedCamera> = [
    { ...left, ...sizes[0], rectification: matrixProduct(level, half) },
    { ...right, ...sizes[1], rectification: matrixProduct(level, transposed(half)) },
  ];
  const rig = { baseline: Math.hypot(...translation), layout };
  const isVertical = goal[0] === 0;

  const asTheyAre = mapPair(sources, (source) => ({
    source,
    view: { ...sizes[0], fx: left.fx, fy: left.fx, cx: source.cx, cy: left.cy },
  }));
  if (!isVertical && asTheyAre.every(changesNothing)) return { ...rig, mappings: asTheyAre };

  // Of two unlike cameras, the one whose view gets the disparities sets the frame.
  const framing = isSameSize(...sizes) ? sources : [sources[layout === 'left' ? 1 : 0]];
  const isFisheye = framing.some(({ lens }) => lens === 'fisheye');
  const { focal, cx, cy } = isFisheye ? fisheyeFrame(framing) : pinholeFrame(framing, isVertical);
  const view = { width: framing[0].width, height: framing[0].height, fx: focal, fy: focal, cx, cy };
  return { ...rig, mappings: mapPair(sources, (source) => ({ source, view })) };
}

function slopesOf([x, y, z]: readonly number[]): Vector2 {
  return [x / z, y / z];
}

/** The frame whose centre lies amid these slopes. */
function frameAround(slopes: readonly Vector2[], focal: number, { width, height }: Size): Frame {
  const [cx, cy] = [width, height].map(
    (length, axis) => (length - 1) / 2 - focal * mean(slopes.map((ray) => ray[axis])),
  );
  return { focal, cx, cy };
}

/** The cameras' own focal length, centred on their images' corners. */
function pinholeFrame(sources: readonly TurnedCamera[], isVertical: boolean): Frame {
  const corners = sources.flatMap((source) =>
    [0, source.width - 1].flatMap((x) =>
      [0, source.height - 1].map((y) => slopesOf(applied(source.rectification, [...roughSlopes(source, [x, y]), 1]))),
    ),
  );
  return frameAround(corners, mean(sources.map(({ fx, fy }) => (isVertical ? fx : fy))), sources[0]);
}

/** OpenCV's frame where that is of use, and otherwise the cameras' own focal length, around their axes. */
function fisheyeFrame(sources: readonly TurnedCamera[]): Frame {
  const shortest = focalFor(WIDEST_VIEW, Math.max(sources[0].width, sources[0].height));
  const frames = sources.map(frameWithinEdges);
  const focal = Math.min(...frames.map((frame) => frame.focal));
  if (focal >= shortest) return { focal, cx: mean(frames.map(({ cx }) => cx)), cy: mean(frames.map(({ cy }) => cy)) };
  const axes = sources.map(({ rectification }) => slopesOf(applied(rectification, [0, 0, 1])));
  return frameAround(axes, Math.max(shortest, mean(sources.map(({ fy }) => fy))), sources[0]);
}

/** The widest frame that stays within the middles of an image's edges. It is NaN if one of them does not look forward. */
function frameWithinEdges(source: TurnedCamera): Frame {
  const { width, height, rectification } = source;
  const middles: Vector2[] = [
    [0, height / 2],
    [width, height / 2],
    [width / 2, 0],
    [width / 2, height],
  ];
  const edges = middles.map((pixel): Vector2 => {
    const ray = applied(rectification, unproject(source, pixel) ?? [0, 0, Number.NaN]);
    return ray[2] > 0 ? slopesOf(ray) : [Number.NaN, Number.NaN];
  });
  const axes = [width, height].map((length, axis) => {
    const slopes = edges.map((edge) => edge[axis]);
    const centre = mean(slopes);
    return { centre, focal: length / 2 / Math.min(centre - Math.min(...slopes), Math.max(...slopes) - centre) };
  });
  const focal = Math.max(axes[0].focal, axes[1].focal);
  return {
    focal: (focal * source.fy) / source.fx,
    cx: width / 2 - focal * axes[0].centre,
    cy: height / 2 - focal * axes[1].centre,
  };
}
