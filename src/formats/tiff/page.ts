// What a TIFF's first page holds, and what of that cannot be read.

import type { DType } from '../../image/dtype.js';
import type { Shape } from '../../image/image.js';
import { damaged, unsupported } from '../bytes.js';
import type { TiffDirectory } from './directory.js';

export type SampleKind = 'unsigned' | 'signed' | 'float';

/** `samples` are grey, RGB or bands of any meaning. The others need more than unpacking. */
export type ColorModel = 'samples' | 'min-is-white' | 'palette' | 'CMYK' | 'YCbCr' | 'Lab';

export interface TiffPage {
  /** Of the samples once unpacked, before orientation and before any change of colour model. */
  readonly shape: Shape;
  readonly kind: SampleKind;
  readonly bits: number;
  readonly model: ColorModel;
  /** Whether the compression knows of pixels, as JPEG does, and not only of bytes. */
  readonly hasImageCodec: boolean;
  /** Each channel is stored apart. */
  readonly isPlanar: boolean;
  /** Blocks of pixels share their chroma. */
  readonly isSubsampled: boolean;
  /** The channel by which the colours before it have been multiplied, if any. */
  readonly associatedAlpha?: number;
}

/** None, LZW, deflate under both its numbers, and PackBits. */
const BYTE_CODECS = [1, 5, 8, 32946, 32773];
/** The CCITT family, JPEG, NeXT, ThunderScan, SGI's two, and WebP. */
const IMAGE_CODECS = [2, 3, 4, 32771, 7, 32766, 32809, 34676, 34677, 50001];

const OTHER_CODECS: Partial<Record<number, string>> = {
  6: 'old-style JPEG',
  33003: 'JPEG 2000',
  33005: 'JPEG 2000',
  34661: 'JBIG',
  34712: 'JPEG 2000',
  34887: 'LERC',
  34925: 'LZMA',
  50000: 'Zstandard',
  50002: 'JPEG XL',
  52546: 'JPEG XL',
};

/** The specification reads samples of an undefined format, 4, as unsigned. */
const KINDS: Partial<Record<number, SampleKind>> = { 1: 'unsigned', 2: 'signed', 3: 'float', 4: 'unsigned' };

/** By photometric interpretation. A mask, a sensor's mosaic and linear raw are samples like any others. */
const MODELS: Partial<Record<number, ColorModel>> = {
  0: 'min-is-white',
  1: 'samples',
  2: 'samples',
  3: 'palette',
  4: 'samples',
  5: 'CMYK',
  6: 'YCbCr',
  8: 'Lab',
  32803: 'samples',
  34892: 'samples',
};

const OTHER_MODELS: Partial<Record<number, string>> = { 9: 'ICC Lab', 10: 'ITU Lab', 32844: 'LogL', 32845: 'LogLuv' };

export function describePage(directory: TiffDirectory): TiffPage {
  if (directory.number('subfileType', 0) & 1 && directory.has('subdirectories')) {
    throw unsupported('a camera raw file, or another TIFF that begins with a thumbnail');
  }
  if (directory.number('depth', 1) > 1) throw unsupported('a TIFF of a volume');
  const compression = directory.number('compression', 1);
  const hasImageCodec = IMAGE_CODECS.includes(compression);
  if (!hasImageCodec && !BYTE_CODECS.includes(compression)) {
    throw unsupported(`a TIFF compressed with ${OTHER_CODECS[compression] ?? `method ${compression}`}`);
  }
  const channels = directory.number('samplesPerPixel', 1);
  if (channels === 0) throw damaged('its pixels have no samples');
  const bits = sharedValue(directory, 'bitsPerSample', 'sizes');
  const format = sharedValue(directory, 'sampleFormat', 'formats');
  const kind = KINDS[format];
  if (!kind) throw unsupported(`a TIFF of ${format === 5 || format === 6 ? 'complex' : `format ${format}`} samples`);
  const size = { width: directory.number('width'), height: directory.number('height'), channels, batch: 1 };
  const extras = directory.list('extraSamples').slice(0, channels - 1);
  const model = modelOf(directory);
  const [chromaWidth = 2, chromaHeight = 2] = directory.list('subsampling');
  return {
    shape: { ...size, dtype: dtypeOf(kind, bits) },
    kind,
    bits,
    model,
    hasImageCodec,
    isPlanar: channels > 1 && directory.number('planarConfiguration', 1) === 2,
    isSubsampled: model === 'YCbCr' && chromaWidth * chromaHeight > 1,
    associatedAlpha: extras.includes(1) ? channels - extras.length + extras.indexOf(1) : undefined,
  };
}

function sharedValue(directory: TiffDirectory, name: 'bitsPerSample' | 'sampleFormat', noun: string): number {
  const values = directory.list(name).slice(0, directory.number('samplesPerPixel', 1));
  if (new Set(values).size > 1) throw unsupported(`a TIFF whose channels have different sample ${noun}`);
  return values[0] ?? 1;
}

function modelOf(directory: TiffDirectory): ColorModel {
  const photometric = directory.number('photometric', 1);
  const model = MODELS[photometric];
  if (!model) throw unsupported(`a TIFF in the colour space ${OTHER_MODELS[photometric] ?? photometric}`);
  const hasOtherInks = directory.number('inkSet', 1) !== 1 || directory.number('samplesPerPixel', 1) < 4;
  return model === 'CMYK' && hasOtherInks ? 'samples' : model;
}

/** The smallest that holds the samples. */
function dtypeOf(kind: SampleKind, bits: number): DType {
  if (bits === 64) return 'f64';
  if (kind === 'float' ? ![16, 24, 32].includes(bits) : bits < 1 || bits > 32) {
    throw unsupported(`a TIFF of ${bits}-bit ${kind} samples`);
  }
  if (kind === 'float') return 'f32';
  return `${kind === 'signed' ? 'i' : 'u'}${bits <= 8 ? 8 : bits <= 16 ? 16 : 32}`;
}

/** As errors name it. */
export function nameOfPage({ shape, bits, kind, model, isPlanar, hasImageCodec }: TiffPage): string {
  const layout = `${isPlanar ? 'planar ' : ''}${model === 'samples' ? '' : `${model} `}`;
  const samples = `${shape.channels} ${kind} ${bits}-bit sample${shape.channels > 1 ? 's' : ''}`;
  return `a ${layout}TIFF with ${samples} to a pixel${hasImageCodec ? ', in JPEG or a like compression' : ''}`;
}
