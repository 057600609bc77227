// The files that the Depth tab can give.

import {
  type Calibration,
  disparityToDepth,
  encodePfm,
  encodePly,
  isNan,
  read,
  stringifyCalibration,
  toMesh,
  toPointCloud,
  where,
} from 'foveal';
import { device } from '../../page/device.js';
import { element, make } from '../../page/dom.js';
import { download, pngOf } from '../../page/files.js';
import { enqueue } from '../../page/tasks.js';
import { imageOf } from '../stages/match.js';
import { cameraOrGuess, pointOptions, type Scene } from '../stages/scene.js';

interface Savable extends Scene {
  /** For the pictures at their full size, or else one that waits for other pictures. */
  readonly calibration?: Calibration;
}

interface Output {
  readonly label: string;
  readonly name: string;
  readonly needs?: 'camera' | 'calibration';
  contents(scene: Savable): Promise<Blob | Uint8Array> | string;
}

const OUTPUTS: readonly Output[] = [
  { label: 'Coloured map', name: 'map.png', contents: () => pngOf(element<HTMLCanvasElement>('#disparity')) },
  {
    label: 'Disparities',
    name: 'disparity.pfm',
    async contents({ disparity }) {
      // Other programs expect Middlebury's mark for unknown.
      const image = imageOf(disparity);
      return encodePfm(await read(where(isNan(image), Infinity, image), { device }));
    },
  },
  {
    label: 'Depths',
    name: 'depth.pfm',
    needs: 'camera',
    async contents(scene) {
      const depth = disparityToDepth(imageOf(scene.disparity), cameraOrGuess(scene), { maxDepth: scene.maxDepth });
      return encodePfm(await read(depth, { device }));
    },
  },
  { label: 'Confidence', name: 'confidence.pfm', contents: async ({ confidence }) => encodePfm(confidence) },
  {
    label: 'Point cloud',
    name: 'cloud.ply',
    contents: (scene) =>
      toPointCloud(imageOf(scene.disparity), cameraOrGuess(scene), pointOptions(scene)).then(encodePly),
  },
  {
    label: 'Mesh',
    name: 'mesh.ply',
    contents: (scene) => toMesh(imageOf(scene.disparity), cameraOrGuess(scene), pointOptions(scene)).then(encodePly),
  },
  {
    label: 'Calibration',
    name: 'calibration.json',
    needs: 'calibration',
    contents: ({ calibration }) => stringifyCalibration(calibration as Calibration),
  },
  {
    label: 'For OpenCV',
    name: 'calibration.yml',
    needs: 'calibration',
    contents: ({ calibration }) => stringifyCalibration(calibration as Calibration, { format: 'opencv' }),
  },
];

let current: Savable | undefined;

const isAvailable = ({ needs }: Output): boolean => !!(needs ? current?.[needs] : current);

const buttons = OUTPUTS.map((output) => {
  const { label, name, contents } = output;
  const save = async (): Promise<void> => {
    if (current && isAvailable(output)) download(name, await contents(current));
  };
  const onclick = (): void => enqueue('Saving', save);
  return make('button', { type: 'button', disabled: true, onclick }, label, ' ', make('small', {}, name));
});
element('#outputs').append(...buttons);

export function offerToSave(scene: Savable | undefined): void {
  current = scene;
  for (const [at, output] of OUTPUTS.entries()) buttons[at].disabled = !isAvailable(output);
  element('#unscaled').hidden = !scene || !!scene.camera;
}
