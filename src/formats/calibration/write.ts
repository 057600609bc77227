// Calibrations as text: our own JSON, OpenCV's YAML, and ROS's camera_info.

import {
  type Calibration,
  isSameSize,
  type RawCamera,
  type RawRig,
  type Size,
  statedSize,
} from '../../camera/calibration.js';
import { type Pose, shiftOf, storedPose } from '../../camera/layout.js';
import { IDENTITY } from '../../camera/matrix3.js';
import { type AlignedViews, alignViews, mapPair, type Pair } from '../../camera/views.js';
import type { Checks } from '../../image/checks.js';
import { times } from '../../image/integers.js';
import { LONGEST_LIKELY_METRES } from './reading.js';

const SIDES: Pair<string> = ['left', 'right'];

/** The lengths of a pinhole camera's list that OpenCV takes. Four terms are left to fisheyes. */
const PINHOLE_TERM_COUNTS = [5, 8, 12, 14];

export function jsonText(calibration: Calibration): string {
  const oneLine = (list: string): string => list.replace(/\s+/g, '').replaceAll(',', ', ');
  return `${JSON.stringify(calibration, null, 2).replace(/\[[^\]]*\]/g, oneLine)}\n`;
}

/** The names are those of OpenCV's stereo samples. `R1` to `Q` describe the views of `rectify`, where a size is known. */
export function openCvText(check: Checks, calibration: Calibration): string {
  const { raw, rectified, unit } = calibration;
  const sizes = sizesOf(calibration);
  const views = sizes || rectified ? viewsOf(check, calibration) : undefined;
  const cameras = views ? mapPair(views.mappings, ({ source }) => source) : camerasOf(raw as RawRig);
  const { rotation, translation } = poseOf(raw, views);
  const rectifiedSize = statedSize(rectified);
  const lines = [
    '%YAML:1.0',
    '---',
    ...(sizes ? sizeLines(sizes) : []),
    ...(rectifiedSize ? sizeLinesOf('rectified', rectifiedSize) : []),
    ...(unit ? [`unit: ${unit}`] : []),
    ...perCamera(mapPair(cameras, modelOf), 'distortion_model'),
    ...cameras.flatMap((camera, side) => [
      openCvMatrix(`M${side + 1}`, 3, matrixOf(camera)),
      openCvMatrix(`D${side + 1}`, 1, writtenTermsOf(camera)),
    ]),
    openCvMatrix('R', 3, rotation),
    openCvMatrix('T', 3, translation),
    ...(views ? viewMatrices(views) : []),
  ];
  return `${lines.join('\n')}\n`;
}

/** A file for each camera, in the calibration's order. */
export function rosTexts(check: Checks, calibration: Calibration): Pair<string> {
  const sizes = sizesOf(calibration);
  if (!sizes) throw check.error('INVALID_ARGUMENT', "ROS's files need the calibration's width and height");
  const views = viewsOf(check, calibration);
  if (calibration.unit !== 'm' && views.baseline > LONGEST_LIKELY_METRES) {
    const problem = `ROS's files are in metres, but the baseline of ${views.baseline} is in an unknown unit`;
    throw check.error('INVALID_ARGUMENT', `${problem}; load the calibration with the option unit`);
  }
  return mapPair(views.mappings, ({ source }, side) => {
    const lines = [
      ...sizeLinesOf('image', sizes[side]),
      `camera_name: ${SIDES[side]}`,
      rosMatrix('camera_matrix', 3, matrixOf(source)),
      `distortion_model: ${modelOf(source)}`,
      rosMatrix('distortion_coefficients', 1, writtenTermsOf(source)),
      rosMatrix('rectification_matrix', 3, source.rectification),
      rosMatrix('projection_matrix', 3, projectionOf(views, side)),
    ];
    return `${lines.join('\n')}\n`;
  });
}

function camerasOf({ left, right }: RawRig): Pair<RawCamera> {
  return [left, right];
}

function sizesOf({ raw, rectified }: Calibration): Pair<Size> | undefined {
  const [first, second] = [raw?.left, raw?.right].map((camera) => statedSize(camera, raw ?? rectified));
  return first && second && [first, second];
}

/** A stored rectification with a principal point needs no size. */
function viewsOf(check: Checks, calibration: Calibration): AlignedViews {
  const { raw, rectified } = calibration;
  const size = statedSize(rectified) ?? { width: Number.NaN, height: Number.NaN };
  const views = alignViews(raw, rectified, sizesOf(calibration) ?? [size, size]);
  const { cx, cy } = views.mappings[0].view;
  if (Number.isFinite(cx + cy)) return views;
  throw check.error('INVALID_ARGUMENT', "OpenCV's files need rectified.cx and rectified.cy, or a width and height");
}

function poseOf(raw: RawRig | undefined, views: AlignedViews | undefined): Pose {
  const { rotation = IDENTITY, translation = [] } = raw ?? {};
  if (!views || (raw && !raw.left.rectification)) return { rotation, translation };
  const [left, right] = views.mappings.map(({ source }) => source);
  return storedPose({ left, right }, shiftOf(views));
}

function matrixOf({ fx, fy, cx, cy, skew = 0 }: RawCamera): number[] {
  return [fx, skew, cx, 0, fy, cy, 0, 0, 1];
}

function writtenTermsOf({ lens, distortion = [] }: RawCamera): number[] {
  const count = lens === 'fisheye' ? 4 : PINHOLE_TERM_COUNTS.filter((terms) => terms >= distortion.length)[0];
  return times(count, (at) => distortion[at] ?? 0);
}

function modelOf({ lens, distortion = [] }: RawCamera): string {
  if (lens === 'fisheye') return 'equidistant';
  return distortion.length > PINHOLE_TERM_COUNTS[0] ? 'rational_polynomial' : 'plumb_bob';
}

function projectionOf(views: AlignedViews, side: number): number[] {
  const { fx, fy, cx, cy } = views.mappings[side].view;
  const [x, y] = side === 0 ? [0, 0] : shiftOf(views);
  return [fx, 0, cx, fx * x, 0, fy, cy, fy * y, 0, 0, 1, 0];
}

function viewMatrices(views: AlignedViews): string[] {
  const [first, second] = mapPair(views.mappings, ({ view }) => view);
  const [x, y] = shiftOf(views);
  const offset = first.cx - second.cx + (first.cy - second.cy);
  const toSpace = [1, 0, 0, -first.cx, 0, 1, 0, -first.cy, 0, 0, 0, first.fx, 0, 0, -1 / (x + y), offset / (x + y)];
  return [
    ...views.mappings.map(({ source }, side) => openCvMatrix(`R${side + 1}`, 3, source.rectification)),
    ...SIDES.map((_, side) => openCvMatrix(`P${side + 1}`, 3, projectionOf(views, side))),
    openCvMatrix('Q', 4, toSpace),
  ];
}

function sizeLinesOf(prefix: string, { width, height }: Size): string[] {
  return [`${prefix}_width: ${width}`, `${prefix}_height: ${height}`];
}

function sizeLines([first, second]: Pair<Size>): string[] {
  if (isSameSize(first, second)) return sizeLinesOf('image', first);
  return [...sizeLinesOf('left', first), ...sizeLinesOf('right', second)];
}

/** One line, or one for each camera where they differ. */
function perCamera(values: Pair<string>, name: string): string[] {
  if (values[0] === values[1]) return [`${name}: ${values[0]}`];
  return SIDES.map((side, at) => `${side}_${name}: ${values[at]}`);
}

/** YAML 1.1 readers take `1e-7` for text, and OpenCV takes digits alone for a 32-bit integer. */
function floatText(value: number): string {
  return String(value).replace(/^(-?\d+)(?=e|$)/, '$1.0');
}

function matrixBody(rows: number, data: readonly number[], ...more: string[]): string {
  const columns = data.length / rows;
  const lines = times(rows, (row) =>
    data
      .slice(row * columns, (row + 1) * columns)
      .map(floatText)
      .join(', '),
  );
  const members = [`rows: ${rows}`, `cols: ${columns}`, ...more, `data: [${lines.join(',\n         ')}]`];
  return members.map((member) => `\n  ${member}`).join('');
}

function openCvMatrix(name: string, rows: number, data: readonly number[]): string {
  return `${name}: !!opencv-matrix${matrixBody(rows, data, 'dt: d')}`;
}

function rosMatrix(name: string, rows: number, data: readonly number[]): string {
  return `${name}:${matrixBody(rows, data)}`;
}
