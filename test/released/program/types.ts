// Every exported type, by name.

import type * as foveal from 'foveal';
import type * as files from 'foveal/node';

// biome-ignore format: a line for each would be a hundred lines
export type Exported = [
  foveal.FovealError, foveal.Image<'u8'>, foveal.DeviceKind, foveal.DeviceOptions, foveal.Device, foveal.DeviceChoice,
  foveal.DeviceListing, foveal.EvaluationOptions, foveal.PixelLayout, foveal.KeptImages<[foveal.Image]>,
  foveal.KeptImage<'u8'>, foveal.ReadOptions<'u8'>, foveal.ArrayOf<'u8'>, foveal.DType, foveal.DTypeOf<Uint8Array>,
  foveal.PixelArray, foveal.ErrorCode, foveal.Axis, foveal.Pixels<'u8'>, foveal.Shape<'u8'>, foveal.Border,
  foveal.ResultOptions<'u8'>, foveal.Relation, foveal.CommonDType<'u8', 'i8'>, foveal.FloatDType<'u8', 'f64'>,
  foveal.Operand<'u8'>, foveal.PerChannel, foveal.WhereDType<1, 0>, foveal.AngleOptions<'u8'>,
  foveal.MagnitudeOptions<'u8'>, foveal.AddWeightedOptions<'u8'>, foveal.ConvertOptions, foveal.ScaleOptions<'u8'>,
  foveal.ThresholdDType<'binary', 'f32'>, foveal.ThresholdMode, foveal.ThresholdOptions<'binary', 'u8'>, foveal.Canvas,
  foveal.ColorizeOptions, foveal.CanvasPixels, foveal.ColorMap, foveal.ColorOptions, foveal.FrameOptions,
  foveal.FrameFormat, foveal.FrameLayout, foveal.FrameLayoutOptions, foveal.FrameBytes, foveal.PlaneLayout,
  foveal.CropOptions, foveal.PadOptions, foveal.ShapeOptions<'u8'>, foveal.LookupOptions, foveal.ShiftOptions,
  foveal.HistogramOptions, foveal.MeanDType<'u8'>, foveal.MeanOptions, foveal.Extreme, foveal.Extremes,
  foveal.MinMaxLocOptions, foveal.OtsuOptions, foveal.ReduceOptions, foveal.SumDType<'u8'>,
  foveal.IntegralOptions<'u8'>, foveal.ScanDType<'u8', 'sum'>, foveal.ScanOp, foveal.ScanOptions<'sum', 'u32'>,
  foveal.BoxOptions, foveal.ConvolveOptions<'u8'>, foveal.GaussianOptions, foveal.MeanShiftOptions,
  foveal.MedianOptions, foveal.PerAxis, foveal.GradientDType<'u8'>, foveal.SobelOptions<'u8'>, foveal.MorphologyOptions,
  foveal.FindBlobsOptions, foveal.LabelOptions, foveal.FoundBlob, foveal.Matrix, foveal.ResizeOptions,
  foveal.ResizeInterpolation, foveal.SamplingOptions, foveal.WarpOptions, foveal.Interpolation,
  foveal.FindTemplateOptions, foveal.TemplateMatch, foveal.MatchMethod, foveal.MatchTemplateOptions,
  foveal.CalibrationOptions, foveal.Calibration, foveal.DisparityRange, foveal.RawCamera, foveal.RawRig,
  foveal.RectifiedRig, foveal.StereoCamera, foveal.PointCloud, foveal.PointCloudOptions, foveal.StereoOptions,
  foveal.RectifiedPair<'u8', 'u16'>, foveal.DisparityScore, foveal.ScoreOptions, files.LoadDisparityOptions,
  files.FileSource, files.LoadOptions, files.FilePath, files.EncodeOptions, files.ImageFormat,
];
