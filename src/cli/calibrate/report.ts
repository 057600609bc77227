// A calibration's verdict, for programs and for people.

import type { Lens, RawRig, Size } from '../../camera/calibration.js';
import { baselineOf, type Layout, layoutOf } from '../../camera/layout.js';
import { planRectification } from '../../camera/rectification.js';
import type { Pattern } from '../../camera/solver/board.js';
import type { StereoFit } from '../../camera/solver/calibrate.js';
import type { Checks } from '../../image/checks.js';
import { describeOrigin, type Origin } from '../pairs/pair.js';
import { describePattern, millimetres } from './board-options.js';
import type { Collection } from './collection.js';
import { describeSizes, kindOf, type Sighting } from './sighting.js';

/** What `--json` prints. */
export interface Report extends Pattern, Size {
  readonly pairs: number;
  readonly found: number;
  readonly used: number;
  readonly lens: Lens;
  readonly rms: number;
  readonly rowError: number;
  readonly baseline: number;
  readonly swapped: boolean;
  readonly second: Layout;
  /** Of the rectified views. */
  readonly focal: number;
  readonly warnings: readonly string[];
  readonly views: readonly (Origin & { readonly rms: number; readonly used: boolean })[];
  readonly outputs: readonly string[];
}

/** In pixels. Beyond the first, the matcher loses fine texture. The second is a good match's error. */
const LOOSE_ROWS = 0.7;
const MATCHING_ERROR = 0.25;

const PLACES: Readonly<Record<Layout, string>> = {
  right: '',
  left: '; the cameras are swapped, which foveal stereo handles if its inputs come in this same order',
  below: '; the second camera is below the first, so maps will be turned a quarter anticlockwise',
  above: '; the second camera is above the first, so maps will be turned a quarter clockwise',
};

export function reportOf(
  check: Checks,
  { pairs, picker }: Collection,
  sightings: readonly Sighting[],
  { calibration, rms, rowError, views, warnings }: StereoFit,
  outputs: readonly string[],
): Report {
  const [{ pattern, sizes }] = sightings;
  const raw = calibration.raw as RawRig;
  const { camera, swapped } = planRectification(check, calibration, [sizes[0], sizes[1]]);
  const looseRows = `rows stay ${rowError.toFixed(2)} px apart, which hurts matching; hold the board stiller, or match with a smaller --scale`;
  return {
    pairs,
    found: picker?.offered ?? 0,
    used: views.filter(({ used }) => used).length,
    lens: raw.left.lens ?? 'pinhole',
    rms,
    rowError,
    baseline: baselineOf(calibration),
    swapped,
    second: layoutOf(raw),
    focal: camera.focal,
    ...pattern,
    ...sizes[0],
    warnings: [...warnings, ...(rowError > LOOSE_ROWS ? [looseRows] : [])],
    views: views.map((view, at) => ({ ...sightings[at].pair.origin, ...view })),
    outputs,
  };
}

/** A line for each still that is of no use beside this one. */
export function describeMisses({ looks }: Collection, example: Sighting): string[] {
  return looks.flatMap((look) => {
    const name = describeOrigin(look.pair.origin);
    if ('reason' in look) return look.reason.includes(name) ? look.reason : `${name}: ${look.reason}`;
    return kindOf(look) === kindOf(example) ? [] : `${name}: it has ${kindOf(look)}, not ${kindOf(example)}`;
  });
}

export function describeReport(report: Report, { sizes }: Sighting): string[] {
  const { pairs, found, used, lens, rms, rowError, baseline, second, focal, warnings, views, outputs } = report;
  const picked = views.length < found ? `, ${views.length} picked` : '';
  // A distance that suits the rig: a metre for the usual one.
  const distance = Number((16 * baseline).toPrecision(1));
  const step = Number(((MATCHING_ERROR * distance ** 2) / (focal * baseline)).toPrecision(2));
  const verdict =
    warnings.length === 0
      ? ['Verdict: good.']
      : ['Verdict: usable, but it could be better:', ...warnings.map((warning) => `- ${warning}`)];
  return [
    `board     ${describePattern(report)} inner corners, found in ${found} of ${pairs} pairs${picked}, ${used} used`,
    ...views.flatMap((view) =>
      view.used ? [] : `dropped   ${describeOrigin(view)}, which is ${view.rms.toFixed(2)} px from what the rest say`,
    ),
    `cameras   ${describeSizes(sizes)}, ${lens} lenses`,
    `baseline  ${millimetres(baseline)} between the lenses' centres, if --square is right${PLACES[second]}`,
    `error     ${rms.toFixed(2)} px RMS; rectified rows are ${rowError.toFixed(2)} px apart`,
    `depth     at ${distance} m, ${MATCHING_ERROR} px of disparity is ${millimetres(step)}; twice as far, four times that`,
    `wrote     ${outputs.join(', ')}`,
    ...verdict,
  ];
}
