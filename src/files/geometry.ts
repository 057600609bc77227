// Point clouds and meshes in files.

import { encodeGlb } from '../formats/glb.js';
import { encodePly, type Geometry } from '../formats/ply.js';
import { Checks } from '../image/checks.js';
import { dtypeOfArray } from '../image/dtype.js';
import type { Mesh } from '../ops/stereo/scene/mesh.js';
import type { PointCloud } from '../ops/stereo/scene/points.js';
import { checkPath, type FilePath } from './paths.js';
import { type FileContents, writeAtomically } from './write.js';

export const MESH_FORMATS = ['ply', 'glb'] as const;

/** Writes the points, and their colours if any, as binary PLY. A failure leaves an older file whole. */
export async function savePointCloud(cloud: PointCloud, path: FilePath): Promise<void> {
  const check = new Checks('savePointCloud');
  const points = checkPoints(check, 'cloud', cloud, 'toPointCloud');
  const target = requireExtension(check, 'path', checkPath(check, 'path', path), ['ply']);
  await writeAtomically(check, [await geometryFile(points, target)]);
}

/**
 * Writes a mesh as binary `.ply`, or as `.glb`, whose scene turns it upright and which takes the unit to be the metre.
 * A failure leaves an older file whole.
 */
export async function saveMesh(mesh: Mesh, path: FilePath): Promise<void> {
  const check = new Checks('saveMesh');
  const points = checkPoints(check, 'mesh', mesh, 'toMesh');
  const { positions, indices } = mesh;
  if (dtypeOfArray(indices) !== 'u32' || indices.length % 3 !== 0) {
    throw check.invalid('mesh.indices', 'a Uint32Array with 3 numbers for each triangle', indices);
  }
  const stray = indices.find((index) => 3 * index >= positions.length);
  if (stray !== undefined) throw check.invalid('mesh.indices', `below ${positions.length / 3}`, stray);
  const unknown = positions.find((part) => !Number.isFinite(part));
  if (unknown !== undefined) throw check.invalid('mesh.positions', 'finite', unknown);
  const target = requireExtension(check, 'path', checkPath(check, 'path', path), MESH_FORMATS);
  await writeAtomically(check, [await geometryFile({ ...points, indices }, target)]);
}

/** In the format that the path's extension names. */
export async function geometryFile(geometry: Geometry, path: string): Promise<FileContents> {
  return { path, bytes: /\.glb$/i.test(path) ? await encodeGlb(geometry) : encodePly(geometry) };
}

export function requireExtension(check: Checks, name: string, path: string, extensions: readonly string[]): string {
  if (extensions.some((extension) => path.toLowerCase().endsWith(`.${extension}`))) return path;
  throw check.invalid(name, `a name that ends in .${extensions.join(' or .')}`, path);
}

function checkPoints(check: Checks, name: string, points: PointCloud, maker: string): PointCloud {
  if (typeof points !== 'object' || points === null || !('positions' in points)) {
    throw check.invalid(name, `an object with positions, as ${maker} gives`, points);
  }
  const { positions, colors } = points;
  if (dtypeOfArray(positions) !== 'f32' || positions.length % 3 !== 0) {
    throw check.invalid(`${name}.positions`, 'a Float32Array with 3 numbers for each point', positions);
  }
  if (colors !== undefined && (dtypeOfArray(colors) !== 'u8' || colors.length !== positions.length)) {
    throw check.invalid(`${name}.colors`, `a Uint8Array of ${positions.length}`, colors);
  }
  return { positions, colors };
}
