// Where a rig's two cameras stand: side by side in either order, or one above the other.

import { type Calibration, midwayTranslation, type RawRig } from './calibration.js';
import { applied, IDENTITY, type Matrix3, matrixProduct, transposed, type Vector3 } from './matrix3.js';

/** The first camera's point p is the second one's `rotation` · p + `translation`. */
export interface Pose {
  readonly rotation: Matrix3;
  readonly translation: Vector3;
}

/** Where the second camera stands, as the first one sees it. Any other place than `right` needs the views rearranged. */
export type Layout = 'right' | 'left' | 'below' | 'above';

/** The direction of the translation between rectified views. */
export const BASELINES: Readonly<Record<Layout, Vector3>> = {
  right: [-1, 0, 0],
  left: [1, 0, 0],
  below: [0, -1, 0],
  above: [0, 1, 0],
};

/** What a file has backwards: the translation's sign, or the whole pose, which goes from the second camera to the first. */
export type Reversal = 'translation' | 'pose';

export const REVERSALS: readonly Reversal[] = ['translation', 'pose'];

export function layoutOf(raw: RawRig | undefined): Layout {
  if (!raw?.translation) return 'right';
  const { right, rotation, translation } = raw;
  const turn = right.rectification;
  return layoutAlong(turn ? applied(turn, translation) : midwayTranslation(translation, rotation));
}

/** From the translation between views that look the same way. */
export function layoutAlong([x, y]: Vector3): Layout {
  if (Math.abs(y) > Math.abs(x)) return y > 0 ? 'above' : 'below';
  return x > 0 ? 'left' : 'right';
}

/** The translation between rectified views. */
export function shiftOf({ layout, baseline }: { readonly layout: Layout; readonly baseline: number }): Vector3 {
  return BASELINES[layout].map((direction) => direction * baseline);
}

export function baselineOf({ raw, rectified }: Calibration): number {
  return rectified?.baseline ?? Math.hypot(...(raw?.translation ?? []));
}

export function inversePose({ rotation, translation }: Pose): Pose {
  const back = transposed(rotation);
  return { rotation: back, translation: negated(applied(back, translation)) };
}

/** One pose after another. */
export function chainedPose(first: Pose, second: Pose): Pose {
  const turned = applied(second.rotation, first.translation);
  const translation = turned.map((value, axis) => value + second.translation[axis]);
  return { rotation: matrixProduct(second.rotation, first.rotation), translation };
}

/** The pose of two cameras whose rectified views are `shift` apart. */
export function storedPose({ left, right }: RawRig, shift: Vector3): Pose {
  const back = transposed(right.rectification ?? IDENTITY);
  return { rotation: matrixProduct(back, left.rectification ?? IDENTITY), translation: applied(back, shift) };
}

/** What a file meant if it gave the baseline backwards. Each image keeps its own lens. */
export function reversed(calibration: Calibration, raw: RawRig, reversal: Reversal): Calibration {
  const { rectified } = calibration;
  if (!rectified) {
    const { rotation = IDENTITY, translation = [] } = raw;
    const pose = reversal === 'pose' ? inversePose({ rotation, translation }) : { translation: negated(translation) };
    return { ...calibration, raw: { ...raw, ...pose } };
  }
  const { baseline, cx, disparityOffset = 0 } = rectified;
  const shift = negated(shiftOf({ layout: layoutOf(raw), baseline }));
  // Of two cameras side by side, the other now gives the left view.
  const views = {
    cx: cx === undefined || shift[0] === 0 ? cx : cx + disparityOffset,
    disparityOffset: 0 - disparityOffset,
  };
  return { ...calibration, raw: { ...raw, ...storedPose(raw, shift) }, rectified: { ...rectified, ...views } };
}

function negated(vector: Vector3): Vector3 {
  return vector.map((value) => 0 - value);
}
