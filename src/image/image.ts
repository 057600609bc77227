import { type ArrayOf, bytesOf, type DType } from './dtype.js';

/** An image's axes in memory order: `channel` varies fastest. */
export type Axis = 'batch' | 'y' | 'x' | 'channel';

export const AXES: readonly Axis[] = ['batch', 'y', 'x', 'channel'];

export const LENGTH_ALONG = { batch: 'batch', y: 'height', x: 'width', channel: 'channels' } as const;

export const MAX_IMAGE_BYTES = 0x7fffffff;

/** An element type, and a length of 1 or more on each axis. */
export interface Shape<T extends DType = DType> {
  readonly dtype: T;
  readonly width: number;
  readonly height: number;
  readonly channels: number;
  readonly batch: number;
}

/** An image's elements on the host, packed without padding. */
export interface Pixels<T extends DType = DType> extends Shape<T> {
  readonly data: ArrayOf<T>;
}

/** An immutable description of an image. Nothing is computed until `read`, `keep` or an awaited function needs it. */
export abstract class Image<T extends DType = DType> implements Shape<T> {
  readonly dtype: T;
  readonly width: number;
  readonly height: number;
  readonly channels: number;
  readonly batch: number;
  /** Keeps `Pixels` and other look-alikes from passing for an image. */
  declare protected readonly isImage: true;

  protected constructor(shape: Shape<T>) {
    this.dtype = shape.dtype;
    this.width = shape.width;
    this.height = shape.height;
    this.channels = shape.channels;
    this.batch = shape.batch;
  }
}

/** No image has this field. Its name is what the compiler shows, where it would otherwise ask for `never`. */
type Advice<Allowed extends DType> = { readonly [Text in `needs dtype ${Allowed}, which convert gives`]: never };

/** An image of one of some dtypes, or one whose dtype is known only at run time, as a loaded one's is. */
export type ImageAmong<T extends DType, Allowed extends DType> = Image<T> &
  (DType extends T ? unknown : Image<Allowed> | Advice<Allowed>);

/** A plain copy of a shape, to spread with changes: `{ ...shapeOf(image), channels: 1 }`. */
export function shapeOf<T extends DType>({ dtype, width, height, channels, batch }: Shape<T>): Shape<T> {
  return { dtype, width, height, channels, batch };
}

export function elementCount(shape: Shape): number {
  return shape.width * shape.height * shape.channels * shape.batch;
}

export function byteCount(shape: Shape): number {
  return elementCount(shape) * bytesOf(shape.dtype);
}

/** For messages: `640×480 u8`, `640×480×3 f32 (batch of 4)`. */
export function describeShape({ dtype, width, height, channels, batch }: Shape): string {
  return `${width}×${height}${channels > 1 ? `×${channels}` : ''} ${dtype}${batch > 1 ? ` (batch of ${batch})` : ''}`;
}

/** Whatever their channels and dtypes. */
export function isSameSize(a: Shape, b: Shape): boolean {
  return a.width === b.width && a.height === b.height && a.batch === b.batch;
}
