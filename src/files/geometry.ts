// Point clouds and meshes in files.

import { checkMesh, checkPoints, type Geometry } from '../formats/geometry.js';
import { encodeGlb } from '../formats/glb.js';
import { plyBytes } from '../formats/ply.js';
import { Checks } from '../image/checks.js';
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
  const surface = checkMesh(check, 'mesh', mesh);
  const target = requireExtension(check, 'path', checkPath(check, 'path', path), MESH_FORMATS);
  await writeAtomically(check, [await geometryFile(surface, target)]);
}

/** In the format that the path's extension names. */
export async function geometryFile(geometry: Geometry, path: string): Promise<FileContents> {
  return { path, bytes: /\.glb$/i.test(path) ? await encodeGlb(geometry) : plyBytes(geometry) };
}

export function requireExtension(check: Checks, name: string, path: string, extensions: readonly string[]): string {
  if (extensions.some((extension) => path.toLowerCase().endsWith(`.${extension}`))) return path;
  throw check.invalid(name, `a name that ends in .${extensions.join(' or .')}`, path);
}
