export type {
  Calibration,
  DisparityRange,
  Lens,
  RawCamera,
  RawRig,
  RectifiedRig,
  StereoCamera,
} from './camera/calibration.js';
export type { Reversal } from './camera/layout.js';
export type { ViewOptions } from './camera/rectification.js';
export { scaleCalibration } from './camera/scale.js';
export type { CalibrationBoard } from './camera/solver/board.js';
export {
  type CalibrationQuality,
  type CameraFit,
  calibrateCamera,
  calibrateStereo,
  type StereoCalibrationBoard,
  type StereoFit,
} from './camera/solver/calibrate.js';
export type { AnyDeviceKind, DeviceKind, DeviceOptions } from './devices/backend.js';
export type { Device } from './devices/device.js';
export {
  type AnyDeviceChoice,
  type DeviceChoice,
  type DeviceListing,
  listDevices,
  openDevice,
} from './devices/open.js';
export type { Border } from './engine/graph/border.js';
export { fromPixels, type PixelLayout } from './engine/graph/from-pixels.js';
export type { EvaluationOptions } from './engine/run/evaluate.js';
export { type KeptImages, keep } from './engine/run/keep.js';
export type { KeptImage } from './engine/run/kept.js';
export { type ReadOptions, read } from './engine/run/read.js';
export type { CalibrationOptions } from './formats/calibration/options.js';
export { parseCalibration } from './formats/calibration/parse.js';
export {
  encodePfm,
  encodePly,
  type StringifyCalibrationOptions,
  stringifyCalibration,
} from './formats/encode.js';
export type { Geometry } from './formats/geometry.js';
export type { ArrayOf, DType, DTypeOf, PixelArray } from './image/dtype.js';
export { type ErrorCode, FovealError } from './image/errors.js';
export type { Axis, Image, Pixels, Shape } from './image/image.js';
export type { Point } from './image/point.js';
export { bitwiseAnd, bitwiseNot, bitwiseOr, bitwiseXor } from './ops/arithmetic/bitwise.js';
export type { ResultOptions } from './ops/arithmetic/call.js';
export type { Relation } from './ops/arithmetic/comparison.js';
export { type ComplexOptions, conjugate } from './ops/arithmetic/complex.js';
export type { CommonDType, FloatDType } from './ops/arithmetic/dtypes.js';
export { clamp, maximum, minimum } from './ops/arithmetic/extremes.js';
export type { Operand, PerChannel } from './ops/arithmetic/formula.js';
export { exp, log, pow, sqrt } from './ops/arithmetic/functions.js';
export { compare, inRange, isNan, type WhereDType, where } from './ops/arithmetic/masks.js';
export {
  type AngleOptions,
  cartToPolar,
  type MagnitudeOptions,
  magnitude,
  phase,
  polarToCart,
} from './ops/arithmetic/polar.js';
export {
  type AddWeightedOptions,
  addWeighted,
  type ConvertOptions,
  convert,
  divide,
  multiply,
  type ScaleOptions,
} from './ops/arithmetic/products.js';
export { abs, absdiff, add, subtract } from './ops/arithmetic/sums.js';
export {
  type ThresholdDType,
  type ThresholdMode,
  type ThresholdOptions,
  threshold,
} from './ops/arithmetic/threshold.js';
export { type FindBlobsOptions, findBlobs } from './ops/blobs/find-blobs.js';
export { type LabelOptions, label } from './ops/blobs/label.js';
export type { FoundBlob } from './ops/blobs/measure.js';
export { type Canvas, draw } from './ops/canvas/draw.js';
export { fromSource } from './ops/canvas/source.js';
export { type Chessboard, type FindChessboardOptions, findChessboard } from './ops/chessboard/find-chessboard.js';
export { type ColorizeOptions, colorize } from './ops/color/colorize.js';
export { toGray } from './ops/color/gray.js';
export { toHsv } from './ops/color/hsv.js';
export { type CanvasPixels, fromImageData, toImageData } from './ops/color/image-data.js';
export type { ColorMap } from './ops/color/maps.js';
export { type ColorOptions, toRgb, toRgba } from './ops/color/rgb.js';
export { type AdaptiveThresholdOptions, adaptiveThreshold } from './ops/contrast/adaptive-threshold.js';
export { type ClaheOptions, clahe } from './ops/contrast/clahe.js';
export { equalize } from './ops/contrast/equalize.js';
export { defineOperation } from './ops/custom/define-operation.js';
export { loop } from './ops/custom/loop.js';
export { constant } from './ops/custom/traced.js';
export type { FirstDType, LoopRange, Operation, OperationOptions, Traced, TracedOperand } from './ops/custom/types.js';
export { type Drawing, type DrawingStyle, drawShapes } from './ops/draw/draw-shapes.js';
export { type CannyOptions, canny } from './ops/edges/canny.js';
export { type BilateralOptions, bilateralFilter } from './ops/filter/bilateral.js';
export { type BoxOptions, boxBlur } from './ops/filter/box.js';
export { type ConvolveOptions, convolve, convolveSeparable, type Tap } from './ops/filter/convolve.js';
export { type GaussianOptions, gaussianBlur } from './ops/filter/gaussian.js';
export { type MeanShiftOptions, meanShift } from './ops/filter/mean-shift.js';
export { type MedianOptions, medianBlur } from './ops/filter/median.js';
export type { PerAxis } from './ops/filter/options.js';
export { type GradientDType, type SobelOptions, sobel } from './ops/filter/sobel.js';
export type { DeepFrameFormat, FrameFormat } from './ops/frames/formats.js';
export { type FrameOptions, fromFrame } from './ops/frames/from-frame.js';
export { type FrameLayout, type FrameLayoutOptions, frameLayout } from './ops/frames/layout.js';
export type { FrameBytes, PlaneLayout } from './ops/frames/sources.js';
export { type SplitStereoOptions, type StereoLayout, splitStereo } from './ops/frames/split.js';
export { affineMatrix, perspectiveMatrix, type RotationOptions, rotationMatrix } from './ops/geometry/fit-matrix.js';
export type { Matrix } from './ops/geometry/matrices.js';
export { type ResizeOptions, resize } from './ops/geometry/resize.js';
export type { ResizeInterpolation } from './ops/geometry/resize-taps.js';
export type { SamplingOptions } from './ops/geometry/sampling.js';
export { remap, type WarpOptions, warpAffine, warpPerspective } from './ops/geometry/warp.js';
export type { Interpolation } from './ops/geometry/weights.js';
export { stack, unstack } from './ops/layout/batches.js';
export { mergeChannels, splitChannels } from './ops/layout/channels.js';
export { type CropOptions, crop, type PadOptions, pad, type Region } from './ops/layout/crop.js';
export { flip } from './ops/layout/flip.js';
export { full, identity, ramp, type ShapeOptions } from './ops/layout/generate.js';
export { type LookupOptions, lookup } from './ops/layout/lookup.js';
export { type ShiftOptions, shift } from './ops/layout/shift.js';
export { applyTable } from './ops/layout/table.js';
export { type TransposeOptions, transpose } from './ops/layout/transpose.js';
export { type FindTemplateOptions, findTemplate, type TemplateMatch } from './ops/match/find/find-template.js';
export { type MatchMethod, type MatchTemplateOptions, matchTemplate } from './ops/match/match-template.js';
export type { MorphologyOptions } from './ops/morphology/element.js';
export { dilate, erode, morphClose, morphOpen } from './ops/morphology/morphology.js';
export { type HistogramOptions, histogram } from './ops/reduce/histogram.js';
export { type MeanDType, type MeanOptions, mean } from './ops/reduce/mean.js';
export { type Extreme, type Extremes, type MinMaxLocOptions, minMaxLoc } from './ops/reduce/min-max-loc.js';
export { type OtsuOptions, otsuLevel } from './ops/reduce/otsu.js';
export {
  all,
  any,
  type ComplexReduceOptions,
  countNonZero,
  max,
  min,
  product,
  type ReduceOptions,
  type SumDType,
  sum,
} from './ops/reduce/reductions.js';
export { type IntegralOptions, integral } from './ops/scan/integral.js';
export { type ScanDType, type ScanOp, type ScanOptions, scan } from './ops/scan/scan.js';
export type { Contour } from './ops/shapes/borders.js';
export { type FindContoursOptions, findContours } from './ops/shapes/find-contours.js';
export { convexHull } from './ops/shapes/hull.js';
export { minAreaRect, type RotatedRect } from './ops/shapes/min-area-rect.js';
export { type PolygonOptions, polygonArea, polygonLength } from './ops/shapes/polygons.js';
export { simplifyPolygon } from './ops/shapes/simplify.js';
export { type DepthOptions, disparityToDepth } from './ops/stereo/depth.js';
export { type StereoMaps, stereoMatch } from './ops/stereo/match.js';
export type { StereoOptions } from './ops/stereo/options.js';
export { type RectifiedPair, rectify, undistort } from './ops/stereo/rectify.js';
export { type Mesh, type MeshOptions, toMesh } from './ops/stereo/scene/mesh.js';
export { type NormalsOptions, toNormals } from './ops/stereo/scene/normals.js';
export { type PointCloud, type PointCloudOptions, toPointCloud } from './ops/stereo/scene/points.js';
export { type DisparityScore, type ScoreOptions, scoreDisparity } from './ops/stereo/score.js';
export { census } from './ops/stereo/sgm/census.js';
export { type SmoothOptions, smoothOverTime } from './ops/stereo/smooth.js';
export { alignRows, type RowAlignment } from './ops/stereo/survey/align.js';
export { estimateDisparityRange } from './ops/stereo/survey/range.js';
export { type FromTensorOptions, fromTensor } from './ops/tensors/from-tensor.js';
export type { TensorLayout } from './ops/tensors/layout.js';
export { type Tensor, type TensorOptions, toTensor } from './ops/tensors/to-tensor.js';
