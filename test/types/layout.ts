// The result dtypes of layout, colour and camera frames. This file is compiled, never run.

import {
  applyTable,
  colorize,
  crop,
  flip,
  frameLayout,
  fromFrame,
  fromImageData,
  full,
  type Image,
  identity,
  lookup,
  mergeChannels,
  pad,
  ramp,
  shift,
  splitChannels,
  stack,
  toGray,
  toHsv,
  toImageData,
  toRgb,
  toRgba,
  transpose,
  unstack,
} from 'foveal';

type Same<A, B> = [A, B] extends [B, A] ? true : false;

/** Compiles only where the value's type is exactly `Expected`. */
declare function is<Expected>(): <Actual>(
  value: Actual,
  ...proof: Same<Actual, Expected> extends true ? [] : [never]
) => void;

declare const bytes: Image<'u8'>;
declare const shorts: Image<'i16'>;
declare const floats: Image<'f32'>;
declare const context: CanvasRenderingContext2D;
declare const frame: VideoFrame;

const size = { width: 4, height: 4 };

is<Image<'f32'>>()(full(1, size));
is<Image<'u16'>>()(full([1, 2], { ...size, dtype: 'u16' }));
is<Image<'f32'>>()(identity(size));
is<Image<'i32'>>()(ramp('x', { ...size, dtype: 'i32' }));
// @ts-expect-error: without `dtype` it is f32, whatever is wanted
export const wanted: Image<'u8'> = full(1, size);

is<Image<'i16'>>()(transpose(shift(flip(pad(crop(shorts, size), { left: 1 }), 'x'), { y: 1 })));
is<Image<'f32'>>()(lookup(floats, shorts, { axis: 'y' }));
is<Image<'i16'>[]>()(unstack(stack([shorts, shorts])));
export const planes: Image<'f32'>[] = splitChannels(mergeChannels([floats, floats]));
const [red, green, blue, alpha] = splitChannels(bytes);
is<Image<'u8'>>()(mergeChannels([blue, green, red, alpha]));
is<Image<'u8'>>()(pad(crop(bytes, { x: -0.5, clip: true }), { left: 1, border: [255, 0, 0] }));

is<Image<'i16'>>()(applyTable(shorts, [1, 2]));
is<Image<'f64'>>()(applyTable(bytes, new Float64Array(256)));
is<Image<'f32'>>()(applyTable(bytes, floats));

is<Image<'i16'>>()(toGray(toRgb(toRgba(shorts))));
is<Image<'f32'>>()(toHsv(floats));
is<Image<'u8'>>()(colorize(floats));
// @ts-expect-error: i16 has no HSV ranges
toHsv(shorts);

is<Image<'u8'>>()(fromImageData(context.getImageData(0, 0, 4, 4)));
context.putImageData(await toImageData(bytes), 0, 0);
// @ts-expect-error: floats have no scale that a canvas knows
await toImageData(floats);

const buffer = new ArrayBuffer(24);
is<Image<'u8'>>()(fromFrame(buffer, { format: 'nv12', ...size, layout: await frame.copyTo(buffer) }));
is<Image<'u8'>>()(fromFrame(buffer, { format: 'i420', ...size, layout: frameLayout('i420', size).planes }));
