// Telling image formats apart, by a file's first bytes or by its name.

/** A format of image files. */
export type ImageFormat = 'png' | 'jpeg' | 'webp' | 'tiff' | 'pgm' | 'ppm' | 'pfm';

interface Signature {
  /** Matches the first bytes, written in hexadecimal. */
  readonly magic: RegExp;
  readonly extensions: readonly string[];
}

const SIGNATURES: Record<ImageFormat, Signature> = {
  png: { magic: /^89504e470d0a1a0a/, extensions: ['.png'] },
  jpeg: { magic: /^ffd8ff/, extensions: ['.jpg', '.jpeg'] },
  webp: { magic: /^52494646.{8}57454250/, extensions: ['.webp'] },
  tiff: { magic: /^(49492[ab]00|4d4d002[ab])/, extensions: ['.tif', '.tiff'] },
  pgm: { magic: /^503[25]/, extensions: ['.pgm'] },
  ppm: { magic: /^503[36]/, extensions: ['.ppm'] },
  pfm: { magic: /^50[46]6/, extensions: ['.pfm'] },
};

const LONGEST_MAGIC = 12;

export const IMAGE_FORMATS: readonly ImageFormat[] = ['png', 'jpeg', 'webp', 'tiff', 'pgm', 'ppm', 'pfm'];

export function formatOfBytes(head: Uint8Array): ImageFormat | undefined {
  const hex = Array.from(head.subarray(0, LONGEST_MAGIC), (byte) => byte.toString(16).padStart(2, '0')).join('');
  return IMAGE_FORMATS.find((format) => SIGNATURES[format].magic.test(hex));
}

export function formatOfName(name: string): ImageFormat | undefined {
  const lower = name.toLowerCase();
  return IMAGE_FORMATS.find((format) => extensionsOf(format).some((extension) => lower.endsWith(extension)));
}

export function extensionsOf(format: ImageFormat): readonly string[] {
  return SIGNATURES[format].extensions;
}
