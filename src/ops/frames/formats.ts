// How each frame format holds its pixels.

/** A camera frame's pixel format of 8 bits. NV12M is `nv12` with a buffer for each plane. */
export type FrameFormat =
  | 'nv12'
  | 'nv21'
  | 'nv12mt'
  | 'i420'
  | 'i422'
  | 'i444'
  | 'yuyv'
  | 'uyvy'
  | 'gray'
  | 'rgb'
  | 'rgba'
  | 'bgr'
  | 'bgra'
  | 'rggb'
  | 'grbg'
  | 'gbrg'
  | 'bggr';

/** A format of 16-bit little-endian samples, whose images are u16. */
export type DeepFrameFormat = 'gray16' | 'rgb48' | 'p010';

export type AnyFrameFormat = FrameFormat | DeepFrameFormat;

export type SampleType = 'u8' | 'u16';

/** Luma, and chroma that neighbouring pixels may share. */
export interface YuvPacking {
  readonly kind: 'yuv';
  readonly dtype: SampleType;
  /** In a plane each; in pairs in one plane; or in the luma's plane, between its samples. */
  readonly chroma: 'planes' | 'uv' | 'vu' | 'yuyv' | 'uyvy';
  /** The pixels that share a sample. */
  readonly across: 1 | 2;
  readonly down: 1 | 2;
}

/** Every channel of each pixel in turn. */
interface DirectPacking {
  readonly kind: 'direct';
  readonly dtype: SampleType;
  readonly channels: number;
  readonly order: 'rgb' | 'bgr';
}

/** One colour for each pixel. Blue lies diagonally from red, and the other two of each 2×2 are green. */
export interface BayerPacking {
  readonly kind: 'bayer';
  readonly dtype: 'u8';
  readonly redX: number;
  readonly redY: number;
}

const yuv420 = { kind: 'yuv', dtype: 'u8', across: 2, down: 2 } as const;
const yuv422 = { ...yuv420, down: 1 } as const;
const direct = { kind: 'direct', dtype: 'u8', order: 'rgb' } as const;
const bayer = { kind: 'bayer', dtype: 'u8' } as const;

export const PACKINGS: Readonly<Record<AnyFrameFormat, YuvPacking | DirectPacking | BayerPacking>> = {
  nv12: { ...yuv420, chroma: 'uv' },
  nv21: { ...yuv420, chroma: 'vu' },
  nv12mt: { ...yuv420, chroma: 'uv' },
  i420: { ...yuv420, chroma: 'planes' },
  i422: { ...yuv422, chroma: 'planes' },
  i444: { ...yuv422, chroma: 'planes', across: 1 },
  yuyv: { ...yuv422, chroma: 'yuyv' },
  uyvy: { ...yuv422, chroma: 'uyvy' },
  p010: { ...yuv420, chroma: 'uv', dtype: 'u16' },
  gray: { ...direct, channels: 1 },
  gray16: { ...direct, channels: 1, dtype: 'u16' },
  rgb: { ...direct, channels: 3 },
  rgb48: { ...direct, channels: 3, dtype: 'u16' },
  rgba: { ...direct, channels: 4 },
  bgr: { ...direct, channels: 3, order: 'bgr' },
  bgra: { ...direct, channels: 4, order: 'bgr' },
  rggb: { ...bayer, redX: 0, redY: 0 },
  grbg: { ...bayer, redX: 1, redY: 0 },
  gbrg: { ...bayer, redX: 0, redY: 1 },
  bggr: { ...bayer, redX: 1, redY: 1 },
};

export function isInterleaved({ chroma }: YuvPacking): boolean {
  return chroma === 'yuyv' || chroma === 'uyvy';
}

/** Of the first plane. */
export function lumaChannel({ chroma }: YuvPacking): number {
  return chroma === 'uyvy' ? 1 : 0;
}
