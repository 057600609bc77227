import { encodePly } from '../formats/ply.js';
import { Checks } from '../image/checks.js';
import { dtypeOfArray } from '../image/dtype.js';
import type { PointCloud } from '../ops/stereo/depth.js';
import { checkPath, type FilePath } from './paths.js';
import { writeAtomically } from './write.js';

/** Writes the points, and their colours if any, as binary PLY. A failure leaves an older file whole. */
export async function savePointCloud(cloud: PointCloud, path: FilePath): Promise<void> {
  const check = new Checks('savePointCloud');
  if (typeof cloud !== 'object' || cloud === null || !('positions' in cloud)) {
    throw check.invalid('cloud', 'an object with positions, as toPointCloud gives', cloud);
  }
  const { positions, colors } = cloud;
  if (dtypeOfArray(positions) !== 'f32' || positions.length % 3 !== 0) {
    throw check.invalid('cloud.positions', 'a Float32Array with 3 numbers for each point', positions);
  }
  if (colors !== undefined && (dtypeOfArray(colors) !== 'u8' || colors.length !== positions.length)) {
    throw check.invalid('cloud.colors', `a Uint8Array of ${positions.length}`, colors);
  }
  const target = checkPath(check, 'path', path);
  if (!/\.ply$/i.test(target)) throw check.invalid('path', 'a name that ends in .ply', target);
  await writeAtomically(check, [{ path: target, bytes: encodePly(cloud.positions, cloud.colors) }]);
}
