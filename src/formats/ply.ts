// Binary PLY: a text header, then each vertex's properties, packed.

export function encodePly(positions: Float32Array, colors?: Uint8Array): Uint8Array {
  const count = positions.length / 3;
  const lines = [
    'ply',
    'format binary_little_endian 1.0',
    `element vertex ${count}`,
    ...['x', 'y', 'z'].map((axis) => `property float ${axis}`),
    ...(colors ? ['red', 'green', 'blue'] : []).map((channel) => `property uchar ${channel}`),
    'end_header',
  ];
  const header = new TextEncoder().encode(`${lines.join('\n')}\n`);
  const vertexBytes = colors ? 15 : 12;
  const bytes = new Uint8Array(header.length + count * vertexBytes);
  bytes.set(header);
  const vertices = new DataView(bytes.buffer, header.length);
  for (let point = 0; point < count; point++) {
    for (let part = 0; part < 3; part++) {
      vertices.setFloat32(point * vertexBytes + 4 * part, positions[3 * point + part], true);
      if (colors) vertices.setUint8(point * vertexBytes + 12 + part, colors[3 * point + part]);
    }
  }
  return bytes;
}
