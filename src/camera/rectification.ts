// Decides, on the host, what `rectify` and `undistort` do with images of a given size.

import type { Checks } from '../image/checks.js';
import {
  type Calibration,
  isSameSize,
  type RawCamera,
  type Size,
  type StereoCamera,
  statedSize,
} from './calibration.js';
import { layoutOf } from './layout.js';
import { IDENTITY, matrixProduct } from './matrix3.js';
import { alignViews, focalFor, type Mapping, mapPair, type Pair, type View } from './views.js';

/** Options of `rectify` and `undistort`. Give at most one. The result's size and centre stay as they are. */
export interface ViewOptions {
  /** Magnifies the result. Below 1 it shows more, as far as the camera saw. */
  readonly zoom?: number;
  /** The angle across the width of the upright result, in degrees, below 180. */
  readonly fieldOfView?: number;
}

export interface Rectification {
  /** For the left view and the right one. */
  readonly mappings: Pair<Mapping>;
  readonly camera: StereoCamera;
  readonly swapped: boolean;
  readonly turns: -1 | 0 | 1;
}

/** Where a calibration has no size, the principal point must be within this share of the size from the centre. */
const OFF_CENTRE = 0.2;

export function planRectification(
  check: Checks,
  calibration: Calibration,
  images: Pair<Size>,
  options?: ViewOptions,
): Rectification {
  const sizes = mapPair(images, ({ width, height }) => ({ width, height }));
  const raw = areRaw(check, calibration, sizes) ? calibration.raw : undefined;
  const { mappings, baseline, layout } = alignViews(raw, calibration.rectified, sizes);
  const zoom = zoomOf(check, mappings[0].view, options);
  const turns = layout === 'above' ? 1 : layout === 'below' ? -1 : 0;
  const [first, second] = mapPair(mappings, (mapping) => turned(zoomed(mapping, zoom), turns));
  const [left, right] = layout === 'left' ? [second, first] : [first, second];
  const { fx: focal, cx, cy } = left.view;
  const stored = calibration.rectified?.disparityOffset;
  // The difference of the two `cx` would round a stored offset.
  const disparityOffset = stored === undefined ? right.view.cx - cx : stored * zoom;
  const swapped = layoutOf(calibration.raw) === 'left';
  return { mappings: [left, right], camera: { focal, cx, cy, baseline, disparityOffset }, swapped, turns };
}

export function planUndistortion(check: Checks, camera: RawCamera, image: Size, options?: ViewOptions): Mapping {
  const size = { width: image.width, height: image.height };
  requireFit(check, camera, size, [statedSize(camera)]);
  const { fx, fy, cx, cy } = camera;
  const view = { ...size, fx, fy, cx, cy };
  return zoomed({ source: { ...camera, ...size, rectification: IDENTITY }, view }, zoomOf(check, view, options));
}

/** Where the raw and the rectified sizes are known and differ, as KITTI's do, the images' size says which they are. */
function areRaw(check: Checks, { raw, rectified }: Calibration, sizes: Pair<Size>): boolean {
  const rectifiedSize = statedSize(rectified);
  if (!raw) {
    for (const size of sizes) requireFit(check, rectified ?? {}, size, [rectifiedSize]);
    return false;
  }
  const [first, second] = [statedSize(raw.left, raw), statedSize(raw.right, raw)];
  if (!isSameSize(first, second)) {
    requireFit(check, raw.left, sizes[0], [first], 'first');
    requireFit(check, raw.right, sizes[1], [second], 'second');
    return true;
  }
  if (first && !isSameSize(first, rectifiedSize) && sizes.every((size) => isSameSize(size, rectifiedSize)))
    return false;
  for (const size of sizes) requireFit(check, raw.left, size, [first, rectifiedSize]);
  return true;
}

function describe({ width, height }: Size): string {
  return `${width}×${height}`;
}

/** The size must be the first of those stated. The others are for the message. */
function requireFit(
  check: Checks,
  { cx, cy }: { cx?: number; cy?: number },
  size: Size,
  stated: readonly (Size | undefined)[],
  which?: string,
): void {
  const subject = which ? `the ${which} camera's calibration` : 'the calibration';
  if (stated[0]) {
    if (isSameSize(stated[0], size)) return;
    const expected = [...new Set(stated.flatMap((known) => (known ? describe(known) : [])))].join(' or ');
    const remedy =
      'take them at the size that was calibrated. In a program, scaleCalibration suits resized images, ' +
      'and the option width chooses among the sizes in a file';
    throw check.error(
      'SHAPE_MISMATCH',
      `${subject} is for images of ${expected}, but these are ${describe(size)}; ${remedy}`,
    );
  }
  const isOff = (centre: number | undefined, length: number): boolean =>
    centre !== undefined && Math.abs(centre - (length - 1) / 2) > OFF_CENTRE * length + 0.5;
  if (!isOff(cx, size.width) && !isOff(cy, size.height)) return;
  const point = [cx, cy].map((value) => value?.toFixed(0) ?? 'centre').join(', ');
  throw check.error(
    'SHAPE_MISMATCH',
    `${subject} seems to be for another size than ${describe(size)}: its principal point (${point}) is far from ` +
      'the centre. If the size is right, add width and height to the calibration',
  );
}

function zoomOf(check: Checks, { fx, width }: View, options?: ViewOptions): number {
  const { zoom, fieldOfView } = check.options(options, ['zoom', 'fieldOfView']);
  if (fieldOfView === undefined) return zoom === undefined ? 1 : check.positive('zoom', zoom);
  if (zoom !== undefined) throw check.error('INVALID_ARGUMENT', 'give either zoom or fieldOfView');
  if (check.positive('fieldOfView', fieldOfView) >= 180)
    throw check.invalid('fieldOfView', 'below 180 degrees', fieldOfView);
  return focalFor(fieldOfView, width) / fx;
}

function zoomed({ source, view }: Mapping, zoom: number): Mapping {
  const { width, height, fx, fy, cx, cy } = view;
  const moved = (place: number, length: number): number => place + (zoom - 1) * (place - (length - 1) / 2);
  return { source, view: { width, height, fx: fx * zoom, fy: fy * zoom, cx: moved(cx, width), cy: moved(cy, height) } };
}

/** The view after a quarter turn, clockwise for 1. */
function turned({ source, view }: Mapping, turns: -1 | 0 | 1): Mapping {
  if (turns === 0) return { source, view };
  const { width, height, fx, fy, cx, cy } = view;
  const rectification = matrixProduct([0, -turns, 0, turns, 0, 0, 0, 0, 1], source.rectification);
  const centre = turns === 1 ? { cx: height - 1 - cy, cy: cx } : { cx: cy, cy: width - 1 - cx };
  return { source: { ...source, rectification }, view: { width: height, height: width, fx: fy, fy: fx, ...centre } };
}
