// A pair's last step: each kind of file that can be made from a match.

import type { StereoCamera } from '../../../camera/calibration.js';
import { read } from '../../../engine/run/read.js';
import { DEPTH_FORMATS, FARTHEST_IN_PNG, storedDepth } from '../../../files/depth.js';
import { disparityFile } from '../../../files/disparity.js';
import { geometryFile, MESH_FORMATS, requireExtension } from '../../../files/geometry.js';
import { encodePixels, formatOfPath, formatsThatHold } from '../../../files/save.js';
import type { FileContents } from '../../../files/write.js';
import { DISPARITY_FORMATS } from '../../../formats/disparity.js';
import type { Checks } from '../../../image/checks.js';
import type { Image, Pixels } from '../../../image/image.js';
import { compare } from '../../../ops/arithmetic/masks.js';
import { convert } from '../../../ops/arithmetic/products.js';
import { countNonZero } from '../../../ops/reduce/reductions.js';
import { disparityToDepth } from '../../../ops/stereo/depth.js';
import { toMesh } from '../../../ops/stereo/scene/mesh.js';
import { toNormals } from '../../../ops/stereo/scene/normals.js';
import { toPointCloud } from '../../../ops/stereo/scene/points.js';
import { asRgbBytes, sideBySide } from '../../pictures.js';
import type { Job } from '../job.js';
import type { Match } from '../match.js';
import type { StereoOptions } from '../options.js';
import { drawPreview } from './preview.js';

/** Encodes an output that has been computed. It no longer needs the device. */
export type Encoder = () => Promise<FileContents>;

export interface OutputKind {
  readonly flag: string;
  /** The option that holds its paths. */
  readonly option: keyof StereoOptions;
  readonly needsCalibration?: boolean;
  /** Of the files in a folder of them. */
  extension(options: StereoOptions): string;
  /** Refuses a file's name if its format cannot hold this output. */
  checkName(check: Checks, flag: string, path: string, options: StereoOptions): void;
  compute(job: Job, match: Match, path: string): Promise<Encoder>;
}

/** In the order of a report's `outputs`. */
export const OUTPUT_KINDS: readonly OutputKind[] = [
  {
    flag: '-o',
    option: 'output',
    extension: ({ format = 'pfm' }) => format,
    checkName: (check, flag, path, { format }) =>
      formatOfPath(check, flag, path, format ? [format] : DISPARITY_FORMATS),
    async compute({ check }, { pixels }, path) {
      return () => disparityFile(check, pixels, path);
    },
  },
  {
    flag: '--preview',
    option: 'preview',
    extension: () => 'png',
    checkName: (check, flag, path) => formatOfPath(check, flag, path, formatsThatHold({ dtype: 'u8', channels: 3 })),
    compute: async (job, match, path) => imageEncoder(job, await drawPreview(job, match), path),
  },
  {
    flag: '--depth',
    option: 'depth',
    needsCalibration: true,
    extension: ({ depthFormat = 'pfm' }) => depthFormat,
    checkName: (check, flag, path, { depthFormat }) =>
      formatOfPath(check, flag, path, depthFormat ? [formatOfPath(check, flag, `.${depthFormat}`)] : DEPTH_FORMATS),
    compute: computeDepth,
  },
  {
    flag: '--cloud',
    option: 'cloud',
    needsCalibration: true,
    extension: () => 'ply',
    checkName: (check, flag, path) => requireExtension(check, flag, path, ['ply']),
    compute: geometryOutput(toPointCloud),
  },
  {
    flag: '--mesh',
    option: 'mesh',
    needsCalibration: true,
    extension: ({ meshFormat = 'ply' }) => meshFormat,
    checkName: (check, flag, path, { meshFormat }) =>
      requireExtension(check, flag, path, meshFormat ? [meshFormat] : MESH_FORMATS),
    compute: geometryOutput(toMesh),
  },
  {
    flag: '--normals',
    option: 'normals',
    needsCalibration: true,
    extension: () => 'pfm',
    checkName: (check, flag, path) => formatOfPath(check, flag, path, formatsThatHold({ dtype: 'f32', channels: 3 })),
    compute: async (job, match, path) =>
      imageEncoder(job, await read(toNormals(match.disparity, cameraOf(match))), path),
  },
  {
    flag: '--rectified',
    option: 'rectified',
    extension: () => 'png',
    checkName: (check, flag, path) => formatOfPath(check, flag, path, ['png', 'tiff', 'jpeg', 'webp']),
    compute: computeRectified,
  },
  {
    flag: '--confidence',
    option: 'confidence',
    extension: () => 'png',
    checkName: (check, flag, path) => formatOfPath(check, flag, path, ['png', 'pfm', 'tiff']),
    compute: computeConfidence,
  },
];

/** The command has refused the outputs that need a calibration, if there is none. */
function cameraOf({ camera }: Match): StereoCamera {
  return camera as StereoCamera;
}

function imageEncoder({ check }: Job, pixels: Pixels, path: string): Encoder {
  return async () => ({ path, bytes: await encodePixels(pixels, formatOfPath(check, 'the output', path)) });
}

function geometryOutput(make: typeof toPointCloud): OutputKind['compute'] {
  return async ({ options: { minDepth, maxDepth } }, match, path) => {
    const geometry = await make(match.disparity, cameraOf(match), { color: match.left, minDepth, maxDepth });
    return () => geometryFile(geometry, path);
  };
}

async function computeDepth(job: Job, match: Match, path: string): Promise<Encoder> {
  const { minDepth, maxDepth } = job.options;
  const depth = disparityToDepth(match.disparity, cameraOf(match), { minDepth, maxDepth });
  const format = formatOfPath(job.check, '--depth', path, DEPTH_FORMATS);
  if (format !== 'png') return imageEncoder(job, await read(depth), path);
  const millimetres = storedDepth(depth, format);
  const counts = [millimetres, compare(depth, '>', FARTHEST_IN_PNG)].map((image) => countNonZero(image));
  const [pixels, held, lost] = await read([millimetres, ...counts]);
  if (lost.data[0] > held.data[0]) {
    const remedy = "check that the calibration's baseline is in metres, or write .pfm";
    job.warnOnce('far', `most depths are beyond ${FARTHEST_IN_PNG} m, so they are 0 in '${path}'; ${remedy}`);
  }
  return imageEncoder(job, pixels, path);
}

async function computeConfidence(job: Job, match: Match, path: string): Promise<Encoder> {
  const shares = match.confidence as Image;
  const isPng = formatOfPath(job.check, '--confidence', path) === 'png';
  return imageEncoder(job, await read(isPng ? convert(shares, 'u8', { scale: 255 }) : shares), path);
}

/** Side by side, so that rows are easy to compare and the command can read it again. */
async function computeRectified(job: Job, { left, right }: Match, path: string): Promise<Encoder> {
  const isAlike = left.dtype === right.dtype && left.channels === right.channels;
  const fits = isAlike && formatsThatHold(left).includes(formatOfPath(job.check, '--rectified', path));
  const views = fits ? sideBySide(left, right) : sideBySide(asRgbBytes(left), asRgbBytes(right));
  return imageEncoder(job, await read(views), path);
}
