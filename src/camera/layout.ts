// Where a rig's two cameras stand: side by side in either order, or one above the other.

import { midwayTranslation, type RawRig } from './calibration.js';
import { applied, type Matrix3, matrixProduct, transposed, type Vector3 } from './matrix3.js';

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

export function layoutOf(raw: RawRig | undefined): Layout {
  if (!raw?.translation) return 'right';
  const { right, rotation, translation } = raw;
  const turn = right.rectification;
  const [x, y] = turn ? applied(turn, translation) : midwayTranslation(translation, rotation);
  if (Math.abs(y) > Math.abs(x)) return y > 0 ? 'above' : 'below';
  return x > 0 ? 'left' : 'right';
}

export function inversePose({ rotation, translation }: Pose): Pose {
  const back = transposed(rotation);
  return { rotation: back, translation: applied(back, translation).map((value) => 0 - value) };
}

/** One pose after another. */
export function chainedPose(first: Pose, second: Pose): Pose {
  const turned = applied(second.rotation, first.translation);
  const translation = turned.map((value, axis) => value + second.translation[axis]);
  return { rotation: matrixProduct(second.rotation, first.rotation), translation };
}

/** The pose of two cameras, from their turns to rectified views that are `shift` apart. */
export function poseBetween(firstTurn: Matrix3, secondTurn: Matrix3, shift: Vector3): Pose {
  const back = transposed(secondTurn);
  return { rotation: matrixProduct(back, firstTurn), translation: applied(back, shift) };
}
