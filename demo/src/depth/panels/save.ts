// The files that the Depth tab can give.

import { encode as encodePng } from 'fast-png';
import {
  type Calibration,
  convert,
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
  readonly needs?: 'camera' | 'isInMetres' | 'calibration';
  contents(scene: Savable): Promise<Blob | Uint8Array> | string;
}

/** In metres: the most millimetres that 16 bits hold. */
const FARTHEST_IN_PNG = 65.535;

/** A canvas has only 8 bits. Converting makes unknown depths 0. */
async function millimetresOf(scene: Scene): Promise<Uint8Array> {
  const maxDepth = Math.min(scene.maxDepth ?? Infinity, FARTHEST_IN_PNG);
  const metres = disparityToDepth(imageOf(scene.disparity), cameraOrGuess(scene), { maxDepth });
  const { data, width, height } = await read(convert(metres, 'u16', { scale: 1000 }), { device });
  return encodePng({ data, width, height, channels: 1, depth: 16 });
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
  { label: 'In millimetres', name: 'depth.png', needs: 'isInMetres', contents: millimetresOf },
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
