// Telling image formats apart, by a file's first bytes or by its name.

/** A format of image files that can be written. */
export type ImageFormat = 'png' | 'jpeg' | 'webp' | 'tiff' | 'pgm' | 'ppm' | 'pfm';

export type ReadableFormat = ImageFormat | 'pbm' | 'bmp' | 'gif' | 'avif';

interface Signature {
  /** Matches the first bytes, each taken as a character. */
  readonly magic: RegExp;
  readonly extensions: readonly string[];
}

/** Windows' editors may put UTF-8's byte order mark before a text header. */
const SIGNATURES: Record<ReadableFormat, Signature> = {
  png: { magic: /^\x89PNG\r\n.\n/s, extensions: ['.png'] },
  jpeg: { magic: /^\xff\xd8\xff/, extensions: ['.jpg', '.jpeg'] },
  webp: { magic: /^RIFF.{4}WEBP/s, extensions: ['.webp'] },
  tiff: { magic: /^(II[*+]\0|MM\0[*+])/, extensions: ['.tif', '.tiff'] },
  pgm: { magic: /^(\xef\xbb\xbf)?P[25]/, extensions: ['.pgm'] },
  ppm: { magic: /^(\xef\xbb\xbf)?P[36]/, extensions: ['.ppm'] },
  pfm: { magic: /^(\xef\xbb\xbf)?P[fF]/, extensions: ['.pfm'] },
  pbm: { magic: /^(\xef\xbb\xbf)?P[14]/, extensions: ['.pbm'] },
  bmp: { magic: /^BM.{13}\0\0\0/s, extensions: ['.bmp'] },
  gif: { magic: /^GIF8[79]a/, extensions: ['.gif'] },
  avif: { magic: /^.{4}ftyp(.{4})*?avi[fs]/s, extensions: ['.avif'] },
};

/** Files that get mistaken for those above, so that an error can say what they are. */
const OTHER_FILES: Record<string, RegExp> = {
  'a HEIC image': /^.{4}ftyp(hei[cxms]|hev[cx]|m[is]f1)/s,
  'a camera raw file': /^(IIRO|IIU\0|FUJIFILMCCD|.{4}ftypcrx)/s,
  'a film': /^(.{4}ftyp|RIFF.{4}AVI |.E\xdf\xa3)/s,
  'a JPEG XL image': /^(\xff\n|\0\0\0\fJXL )/,
  'a JPEG 2000 image': /^(\xffO\xffQ|\0\0\0\fjP {2})/,
  'an OpenEXR image': /^v\/1/,
  'a Radiance HDR image': /^#\?(RADIANCE|RGBE)/,
  'a PAM image': /^P7\s/,
  'a PFM of half floats': /^P[hH]\s/,
  'a Photoshop document': /^8BPS/,
  'a PDF document': /^%PDF/,
  'a NumPy array': /^\x93NUMPY/,
  'an SVG drawing': /^[^<]{0,8}(<[?!][^>]*>\s*)*<svg/,
  'a web page': /^\s*<(!doctype )?html/i,
  "a Git LFS pointer in the image's place": /^version https:\/\/git-lfs/,
  'text saved as UTF-16': /^(\xff\xfe.\0|\xfe\xff\0)/,
};

const INSPECTED_BYTES = 512;

export const IMAGE_FORMATS: readonly ImageFormat[] = ['png', 'jpeg', 'webp', 'tiff', 'pgm', 'ppm', 'pfm'];

const READABLE_FORMATS = Object.keys(SIGNATURES) as ReadableFormat[];

const startOf = (head: Uint8Array): string => String.fromCharCode(...head.subarray(0, INSPECTED_BYTES));

export function formatOfBytes(head: Uint8Array): ReadableFormat | undefined {
  const start = startOf(head);
  return READABLE_FORMATS.find((format) => SIGNATURES[format].magic.test(start));
}

/** Why a file of no readable format is refused. */
export function describeUnreadable(head: Uint8Array): string {
  const start = startOf(head);
  const kind = Object.keys(OTHER_FILES).find((name) => OTHER_FILES[name].test(start));
  return `it is ${kind ? `${kind}, ` : ''}not a PNG, JPEG, WebP, AVIF, GIF, BMP, TIFF, PBM, PGM, PPM or PFM image`;
}

export function formatOfName(name: string): ReadableFormat | undefined {
  const lower = name.toLowerCase();
  return READABLE_FORMATS.find((format) => extensionsOf(format).some((extension) => lower.endsWith(extension)));
}

export function extensionsOf(format: ReadableFormat): readonly string[] {
  return SIGNATURES[format].extensions;
}
