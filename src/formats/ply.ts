// Binary PLY: a text header, then each vertex's properties and each face's corners, packed.

import type { Geometry } from './geometry.js';

/** The count of corners, then the corners. */
const FACE_BYTES = 1 + 3 * 4;

export function plyBytes({ positions, colors, indices }: Geometry): Uint8Array {
  const count = positions.length / 3;
  const faceCount = (indices?.length ?? 0) / 3;
  const lines = [
    'ply',
    'format binary_little_endian 1.0',
    `element vertex ${count}`,
    ...['x', 'y', 'z'].map((axis) => `property float ${axis}`),
    ...(colors ? ['red', 'green', 'blue'] : []).map((channel) => `property uchar ${channel}`),
    ...(indices ? [`element face ${faceCount}`, 'property list uchar int vertex_indices'] : []),
    'end_header',
  ];
  const header = new TextEncoder().encode(`${lines.join('\n')}\n`);
  const vertexBytes = colors ? 15 : 12;
  const bytes = new Uint8Array(header.length + count * vertexBytes + faceCount * FACE_BYTES);
  bytes.set(header);
  const vertices = new DataView(bytes.buffer, header.length);
  for (let point = 0; point < count; point++) {
    for (let part = 0; part < 3; part++) {
      vertices.setFloat32(point * vertexBytes + 4 * part, positions[3 * point + part], true);
      if (colors) vertices.setUint8(point * vertexBytes + 12 + part, colors[3 * point + part]);
    }
  }
  const faces = new DataView(bytes.buffer, header.length + count * vertexBytes);
  for (let face = 0; indices && face < faceCount; face++) {
    faces.setUint8(face * FACE_BYTES, 3);
    for (let part = 0; part < 3; part++)
      faces.setInt32(face * FACE_BYTES + 1 + 4 * part, indices[3 * face + part], true);
  }
  return bytes;
}
