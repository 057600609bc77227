import * as foveal from 'foveal';
import { AXES, are, BORDERS, evaluation, floats, gray, imagesOf, mask, rgb, size } from './common.js';

const dtype = 'i16';

// Per element.
const { add, subtract, absdiff, minimum, maximum, bitwiseAnd, bitwiseOr, bitwiseXor } = foveal;
for (const combine of [add, subtract, absdiff, minimum, maximum, bitwiseAnd, bitwiseOr, bitwiseXor]) {
  imagesOf('u8', combine(gray, gray), combine(1, gray), combine(rgb, [1, 2, 3]));
  imagesOf(dtype, combine(gray, 1, { dtype }));
}
for (const map of [foveal.exp, foveal.log, foveal.sqrt]) imagesOf('f32', map(gray), map(gray, { dtype: 'f32' }));
for (const map of [foveal.abs, foveal.bitwiseNot, foveal.isNan]) are<foveal.Image>(map(gray));
for (const to of ['u8', 'i8', 'u16', 'i16', 'u32', 'i32', 'f32', 'f64'] as const) {
  imagesOf(to, foveal.convert(rgb, to, { scale: [1, 2, 3], offset: 1 }));
}
for (const relation of ['==', '!=', '<', '<=', '>', '>='] as const) imagesOf('u8', foveal.compare(gray, relation, 1));
for (const mode of ['binary', 'binaryInverse', 'truncate', 'toZero', 'toZeroInverse'] as const) {
  imagesOf(dtype, foveal.threshold(gray, 1, { mode, dtype }));
}
imagesOf('u8', foveal.threshold(floats, 1, { value: 1 }), foveal.where(mask, gray, 0), foveal.inRange(floats, 0, 1));
imagesOf('f32', add(gray, floats), foveal.divide(gray, gray), foveal.magnitude(gray, gray), foveal.phase(gray, gray));
const angles = { dtype: 'f64', degrees: true } as const;
const [polar, cartesian] = [foveal.cartToPolar(gray, gray, angles), foveal.polarToCart(gray, gray, angles)];
imagesOf('f64', polar.magnitude, polar.angle, cartesian.x, cartesian.y, foveal.phase(gray, gray, angles));
imagesOf('f64', foveal.magnitude(gray, gray, { dtype: 'f64', squared: true }));
imagesOf(dtype, foveal.abs(gray, { dtype }), foveal.bitwiseNot(gray, { dtype }), foveal.isNan(floats, { dtype }));
imagesOf(dtype, foveal.clamp(gray, 0, gray, { dtype }), foveal.pow(gray, 2, { dtype }));
imagesOf(dtype, foveal.compare(gray, '<', gray, { dtype }), foveal.inRange(gray, 0, gray, { dtype }));
imagesOf(dtype, foveal.multiply(gray, 2, { dtype, scale: 2 }), foveal.divide(gray, 2, { dtype, scale: 2 }));
imagesOf(dtype, foveal.where(mask, 1, 0, { dtype }), foveal.addWeighted(gray, 1, gray, 2, { dtype, gamma: 3 }));

// Layout and colour.
const shape = { ...size, channels: 2, batch: 2, dtype } as const;
const region = { x: 1, y: 1, width: 20, height: 20 };
const template = foveal.crop(gray, { ...region, width: 8, height: 8 });
imagesOf(dtype, foveal.full([1, 2], shape), foveal.identity(shape), foveal.ramp('x', shape));
imagesOf('f32', foveal.full(1, size), foveal.identity(size), foveal.ramp('y', size));
imagesOf('u8', ...foveal.unstack(foveal.stack([gray, gray])), foveal.mergeChannels(foveal.splitChannels(rgb)));
imagesOf('u8', foveal.transpose(gray), foveal.shift(rgb, { x: 1, y: 1, channel: 1, batch: 1 }));
for (const axis of AXES) imagesOf('u8', foveal.flip(gray, axis), foveal.lookup(gray, [0], { axis, border: 'wrap' }));
imagesOf('u8', foveal.lookup(gray, foveal.ramp('x', { width: 4, height: 1, dtype }), { axis: 'x' }));
imagesOf('u8', foveal.applyTable(gray, new Array<number>(256).fill(1)));
imagesOf(dtype, foveal.applyTable(gray, new Int16Array(256)));
imagesOf('f32', foveal.applyTable(gray, foveal.ramp('x', { width: 256, height: 1 })));
for (const recolour of [foveal.toGray, foveal.toRgb, foveal.toRgba]) imagesOf('u8', recolour(rgb, { from: 'bgr' }));
imagesOf('u8', foveal.toHsv(rgb, { from: 'rgb' }));
for (const map of ['turbo', 'viridis', 'inferno', 'gray'] as const) {
  imagesOf('u8', foveal.colorize(floats, { map, min: 0, max: 1 }));
}

// Frames.
for (const format of ['nv12', 'nv21', 'nv12mt', 'i420', 'yuyv', 'bgr', 'bgra'] as const) {
  const { planes, byteLength } = foveal.frameLayout(format, { ...size, stride: 256, alignHeight: 32 });
  are<number>(planes[0].offset, planes[0].stride, planes[0].byteLength);
  const layout = planes.map(({ offset, stride }) => ({ offset, stride }));
  for (const to of ['rgb', 'rgba', 'gray'] as const) {
    imagesOf('u8', foveal.fromFrame(new ArrayBuffer(byteLength), { ...size, format, layout, to, borrow: true }));
  }
}
const nv12 = { ...size, format: 'nv12' } as const;
const planes = [new Uint8Array(64 * 32), new DataView(new ArrayBuffer(64 * 16))];
imagesOf('u8', foveal.fromFrame(planes, { ...nv12, matrix: 'bt601', range: 'limited' }));
imagesOf('u8', foveal.fromFrame(new Uint8ClampedArray(64 * 48), { ...nv12, matrix: 'bt709', range: 'full' }));
are<Parameters<typeof foveal.fromFrame>[0]>([gray]);

// Reductions and scans.
const reduction = { axis: AXES, mask, nan: 0 };
imagesOf('u8', foveal.all(floats, reduction), foveal.any(floats, reduction), foveal.min(gray, { axis: 'x' }));
imagesOf('u32', foveal.countNonZero(floats, reduction), foveal.histogram(gray, { bins: 4, min: 0, max: 9, mask }));
imagesOf('f32', foveal.min(floats, reduction), foveal.max(floats, reduction), foveal.sum(floats, reduction));
imagesOf('f32', foveal.product(floats, reduction), foveal.mean(floats, { ...reduction, weights: floats }));
imagesOf('f64', foveal.sum(gray), foveal.product(gray), foveal.integral(gray));
for (const to of ['u32', 'i32', 'f32', 'f64'] as const)
  imagesOf(to, foveal.integral(gray, { squared: true, dtype: to }));
for (const op of ['sum', 'product', 'min', 'max', 'count'] as const) {
  imagesOf('u32', foveal.scan(gray), foveal.scan(gray, { axis: 'y', op, exclusive: true, keys: mask, dtype: 'u32' }));
}
const { min, max } = (await foveal.minMaxLoc(gray, { ...evaluation, mask })) as foveal.Extremes;
are<number>(min.value, min.x, min.y, max.value, max.x, max.y, await foveal.otsuLevel(gray, { ...evaluation, mask }));

// Filters and geometry.
for (const border of BORDERS) {
  imagesOf('u8', foveal.pad(gray, { left: 1, right: 1, top: 1, bottom: 1, border }));
  imagesOf('u8', foveal.boxBlur(gray, { size: [3, 5], border }), foveal.medianBlur(gray, { size: 5, border }));
  imagesOf('u8', foveal.gaussianBlur(gray, { sigma: [1, 2], size: 5, border }));
  imagesOf(dtype, foveal.convolve(gray, [[1, 2]], { border, dtype }), foveal.sobel(gray, { axis: 'x', border }));
  imagesOf(dtype, foveal.convolveSeparable(gray, [1], Float32Array.of(1, 2), { border, dtype }));
}
imagesOf(
  'u8',
  foveal.convolve(gray, [[1]], { expand: true }),
  foveal.convolveSeparable(gray, [1], [1], { expand: true }),
);
for (const size of [3, 5, 7] as const) imagesOf('f32', foveal.sobel(gray, { axis: 'y', size, dtype: 'f32' }));
imagesOf('u8', foveal.boxBlur(gray), foveal.medianBlur(gray, { size: 3 }));
imagesOf('u8', foveal.meanShift(rgb, { spatialSigma: 1, colorSigma: 9, iterations: 1, joint: true }));
for (const morph of [foveal.dilate, foveal.erode, foveal.morphOpen, foveal.morphClose]) {
  for (const shape of ['rect', 'ellipse', 'cross'] as const) imagesOf('u8', morph(gray, { size: [3, 5], shape }));
  imagesOf('u8', morph(gray), morph(gray, { element: [[1, 0, 1]] }));
}
for (const interpolation of ['nearest', 'linear', 'cubic'] as const) {
  const sampling = { interpolation, border: 0 };
  const warp = { ...sampling, ...size, inverse: true };
  imagesOf('u8', foveal.resize(gray, { ...size, interpolation }), foveal.remap(gray, floats, floats, sampling));
  imagesOf('u8', foveal.warpAffine(gray, [1, 0, 0, 0, 1, 0], warp));
  imagesOf('u8', foveal.warpPerspective(gray, [Float64Array.of(1, 0, 0, 0, 1, 0, 0, 0, 1)], warp));
}
imagesOf('u8', foveal.resize(gray, { scale: [0.5, 2], interpolation: 'area' }), foveal.resize(gray, { scale: 2 }));

// Blobs and templates.
imagesOf('u32', foveal.label(mask, { connectivity: 4 }));
const [blob] = await foveal.findBlobs(mask, { ...evaluation, connectivity: 8, minArea: 1 });
are<number>(blob.x, blob.y, blob.width, blob.height, blob.area, blob.centroid.x, blob.centroid.y);
const correlations = ['sqdiff', 'sqdiffNormed', 'ccorr', 'ccorrNormed', 'ccoeff', 'ccoeffNormed'] as const;
for (const method of [...correlations, 'ssd', 'ncc', 'zncc', 'sad', 'zsad', 'lsad', 'zssd', 'lssd', 'shd'] as const) {
  imagesOf('f32', foveal.matchTemplate(gray, template, { method, mask: template }));
}
const [match] = await foveal.findTemplate(gray, template, {
  ...evaluation,
  minScore: 0.9,
  scales: [1],
  limit: 1,
  region,
});
are<number>(match.x, match.y, match.width, match.height, match.score, match.scale);
are<foveal.TemplateMatch[]>(
  (await foveal.findTemplate(gray, [template], { ...evaluation, scales: { min: 1, max: 1 } }))[0],
);
