// Meshes as binary glTF.

import type { Geometry } from './geometry.js';

/** Half a turn about x. In glTF, y is up and a camera looks along −z. */
const UPRIGHT: [number, number, number, number] = [1, 0, 0, 0];

export async function encodeGlb({ positions, colors, indices }: Geometry): Promise<Uint8Array> {
  const { Document, WebIO } = await import('@gltf-transform/core');
  const document = new Document();
  const node = document.createNode('surface').setRotation(UPRIGHT);
  document.getRoot().setDefaultScene(document.createScene().addChild(node));
  // glTF has no empty mesh.
  if (indices?.length) {
    const buffer = document.createBuffer();
    const accessor = (type: 'SCALAR' | 'VEC3', array: Float32Array | Uint32Array) =>
      document
        .createAccessor('', buffer)
        .setType(type)
        .setArray(array as Float32Array<ArrayBuffer>);
    // The default material is a metal, which looks black without surroundings to reflect.
    const material = document.createMaterial().setMetallicFactor(0).setDoubleSided(true);
    const primitive = document.createPrimitive().setMaterial(material).setIndices(accessor('SCALAR', indices));
    primitive.setAttribute('POSITION', accessor('VEC3', positions));
    if (colors) primitive.setAttribute('COLOR_0', accessor('VEC3', linearLight(colors)));
    node.setMesh(document.createMesh().addPrimitive(primitive));
  }
  return new WebIO().writeBinary(document);
}

/** A photograph's colours are sRGB, and glTF's vertex colours are linear. */
function linearLight(colors: Uint8Array): Float32Array {
  const table = Float32Array.from({ length: 256 }, (_, byte) => {
    const level = byte / 255;
    return level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4;
  });
  const linear = new Float32Array(colors.length);
  for (let at = 0; at < colors.length; at++) linear[at] = table[colors[at]];
  return linear;
}
