import type { FrameFormat } from '../../ops/frames/layout.js';

/** The layouts that `fromFrame` decodes, under ffmpeg's names. */
export const PIXEL_FORMATS: Record<string, FrameFormat> = {
  yuv420p: 'i420',
  yuvj420p: 'i420',
  nv12: 'nv12',
  nv21: 'nv21',
  yuyv422: 'yuyv',
  bgr24: 'bgr',
  bgra: 'bgra',
};
