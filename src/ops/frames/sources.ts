// Finds a frame's planes in what the caller gave, and checks that they are all there.

import type { Checks } from '../../image/checks.js';
import { bytesOfArray, dtypeOfArray } from '../../image/dtype.js';
import { describeShape, Image, MAX_IMAGE_BYTES } from '../../image/image.js';
import type { SampleType } from './formats.js';
import { bytesNeeded, checkStride, type Frame, packedLayout, planeShapes } from './layout.js';
import { planeImage } from './planes.js';

/** Bytes of a frame, or of one of its planes. */
export type FrameBytes = Uint8Array | Uint8ClampedArray | DataView | ArrayBufferLike;

/** Where a plane lies in its buffer, in bytes. */
export interface PlaneLayout {
  readonly offset: number;
  readonly stride: number;
}

/** Makes a plane's image. The bytes are copied only then, so a plane that is not wanted costs nothing. */
type PlaneSource = () => Image<SampleType>;

function checkBytes(check: Checks, name: string, data: unknown, dtype: SampleType): Uint8Array {
  // By tag, because `instanceof` fails across realms.
  const tag = Object.prototype.toString.call(data);
  if (tag.endsWith('ArrayBuffer]')) {
    return (data as ArrayBuffer).byteLength > 0 ? new Uint8Array(data as ArrayBuffer) : new Uint8Array();
  }
  const elements = tag === '[object DataView]' ? 'u8' : dtypeOfArray(data);
  if (elements === 'u8' || elements === dtype) return bytesOfArray(data as ArrayBufferView);
  throw check.invalid(name, 'bytes, such as a Uint8Array or an ArrayBuffer', data);
}

function checkLayout(check: Checks, frame: Frame, layout: unknown, inOneBuffer: boolean): PlaneLayout[] {
  if (layout === undefined) {
    return packedLayout(frame).planes.map(({ offset, stride }) => ({ offset: inOneBuffer ? offset : 0, stride }));
  }
  const shapes = planeShapes(frame);
  if (!Array.isArray(layout) || layout.length !== shapes.length) {
    throw check.invalid('layout', `an array of ${shapes.length} for ${frame.format}, each { offset, stride }`, layout);
  }
  return shapes.map((shape, index) => ({
    offset: check.integer(`layout[${index}].offset`, layout[index]?.offset, { min: 0 }),
    stride: checkStride(check, `layout[${index}].stride`, layout[index]?.stride, frame.format, shape),
  }));
}

function fromImages(check: Checks, frame: Frame, images: readonly unknown[], layout: unknown): PlaneSource[] {
  if (layout !== undefined || frame.format === 'nv12mt') {
    throw check.error('INVALID_ARGUMENT', 'planes that are images have no layout and no tiles; pass bytes for those');
  }
  return planeShapes(frame).map((shape, index) => {
    const name = `data[${index}]`;
    const image = check.image(name, images[index], { dtypes: [shape.dtype], channels: [shape.channels] });
    check.sameSize(name, image, `plane ${index} of ${frame.format}`, shape);
    return () => image as Image<SampleType>;
  });
}

export function findPlanes(
  check: Checks,
  frame: Frame,
  data: unknown,
  layout: unknown,
  borrow: boolean,
): PlaneSource[] {
  const { format, width, height } = frame;
  const shapes = planeShapes(frame);
  const inOneBuffer = !Array.isArray(data);
  if (!inOneBuffer && data.length !== shapes.length) {
    throw check.invalid('data', `one buffer, or an array of the ${shapes.length} planes of ${format}`, data);
  }
  if (!inOneBuffer && data[0] instanceof Image) return fromImages(check, frame, data, layout);

  const places = checkLayout(check, frame, layout, inOneBuffer);
  const ends = places.map(({ offset, stride }, index) => offset + bytesNeeded(format, shapes[index], stride));
  return places.map(({ offset, stride }, index) => {
    const name = inOneBuffer ? 'data' : `data[${index}]`;
    const buffer = checkBytes(check, name, inOneBuffer ? data : data[index], shapes[index].dtype);
    const needed = inOneBuffer ? Math.max(...ends) : ends[index];
    if (buffer.length < needed) {
      const expected = `at least ${needed} bytes long for this layout of a ${width}×${height} ${format} frame`;
      throw check.error('SHAPE_MISMATCH', `${name} must be ${expected}, but got ${buffer.length} bytes`);
    }
    const bytes = buffer.subarray(offset, ends[index]);
    if (bytes.length > MAX_IMAGE_BYTES) {
      const size = `a ${describeShape(shapes[index])} plane spans ${bytes.length} bytes`;
      throw check.error('LIMIT_EXCEEDED', `${size}, and the limit is ${MAX_IMAGE_BYTES}`);
    }
    return () => planeImage(shapes[index], { bytes, stride, tiled: format === 'nv12mt', borrow });
  });
}
