import type { AnyFrameFormat } from '../../ops/frames/formats.js';

/** The layouts that `fromFrame` decodes, under ffmpeg's names. */
export const PIXEL_FORMATS: Record<string, AnyFrameFormat> = {
  yuv420p: 'i420',
  yuvj420p: 'i420',
  yuv422p: 'i422',
  yuvj422p: 'i422',
  yuv444p: 'i444',
  yuvj444p: 'i444',
  nv12: 'nv12',
  nv21: 'nv21',
  yuyv422: 'yuyv',
  uyvy422: 'uyvy',
  p010le: 'p010',
  gray: 'gray',
  gray16le: 'gray16',
  rgb24: 'rgb',
  rgb48le: 'rgb48',
  rgba: 'rgba',
  bgr24: 'bgr',
  bgra: 'bgra',
  bayer_rggb8: 'rggb',
  bayer_grbg8: 'grbg',
  bayer_gbrg8: 'gbrg',
  bayer_bggr8: 'bggr',
};
