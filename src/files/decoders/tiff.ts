// TIFF. sharp reads the usual kinds. It refuses or misreads the others, so there it only decompresses their bytes.

import { unsupported } from '../../formats/bytes.js';
import { blocksOf, planesAsGrey } from '../../formats/tiff/blocks.js';
import { fromLab, fromPalette, fromYCbCr, withAlphaOf } from '../../formats/tiff/color.js';
import { TiffDirectory } from '../../formats/tiff/directory.js';
import { narrowWhiteOf, normalise, upright } from '../../formats/tiff/meaning.js';
import { describePage, nameOfPage, type TiffPage } from '../../formats/tiff/page.js';
import { placePlane, unpackPlane } from '../../formats/tiff/samples.js';
import { encodeTiff } from '../../formats/tiff/write.js';
import { bytesOfArray, newArray } from '../../image/dtype.js';
import { elementCount, type Pixels } from '../../image/image.js';
import { type Decoder, decodedOf, pixelsOf } from './decoder.js';
import { decodeBytes, readAdmitted } from './sharp.js';

/** Of the models that become RGB. One more channel is alpha. */
const COLOR_CHANNELS = { palette: 1, YCbCr: 3, Lab: 3, CMYK: 4 };

const admitAll = (): void => {};

export const decode: Decoder = async (source, admit) => {
  const directory = new TiffDirectory(await readAdmitted(source, admit));
  const page = describePage(directory);
  const { model, shape, bits } = page;
  admit(model === 'palette' ? { ...shape, channels: shape.channels + 2 } : shape);
  if (suitsSharp(directory, page)) return decodeBytes(directory.file, admit);
  if (!canUnpack(page)) throw unsupported(nameOfPage(page));
  const samples = upright(await unpack(directory, page), directory.number('orientation', 1));
  const profile = model === 'CMYK' || model === 'Lab' ? undefined : directory.bytes('colorProfile');
  if (model !== 'palette') normalise(samples, page);
  if (!(model in COLOR_CHANNELS)) return { ...decodedOf(samples), white: narrowWhiteOf(page), profile };
  const colors = await colorsOf(samples, directory, page);
  return { ...decodedOf(extraChannelsOf(page) > 0 ? withAlphaOf(samples, bits, colors) : colors), profile };
};

function extraChannelsOf({ shape, model }: TiffPage): number {
  return shape.channels - COLOR_CHANNELS[model as keyof typeof COLOR_CHANNELS];
}

function suitsSharp(directory: TiffDirectory, page: TiffPage): boolean {
  const { shape, model, kind, bits, hasImageCodec, isPlanar, associatedAlpha } = page;
  if (kind !== 'unsigned') return false;
  if (model === 'YCbCr') return bits === 8 && !isPlanar && (hasImageCodec || page.isSubsampled);
  if (hasImageCodec) return bits <= 8 && model !== 'Lab';
  const isPlain = directory.number('photometric', 0) === (shape.channels < 3 ? 1 : 2) && shape.channels <= 4;
  return isPlain && (bits === 8 || bits === 16) && !isPlanar && associatedAlpha === undefined;
}

function canUnpack(page: TiffPage): boolean {
  const { model, kind, bits, hasImageCodec, isSubsampled } = page;
  if (hasImageCodec || isSubsampled) return false;
  if (!(model in COLOR_CHANNELS)) return true;
  const hasUsualBits = model === 'palette' ? bits <= 16 : bits === 8 || (bits === 16 && model !== 'YCbCr');
  const hasUsualKind = kind === 'unsigned' || (kind === 'signed' && model === 'Lab');
  return hasUsualBits && hasUsualKind && [0, 1].includes(extraChannelsOf(page));
}

async function unpack(directory: TiffDirectory, page: TiffPage): Promise<Pixels> {
  const blocks = blocksOf(directory, page);
  const data = newArray(page.shape.dtype, elementCount(page.shape));
  let plane = 0;
  for (const grey of planesAsGrey(directory, page, blocks)) {
    const { bytes } = await decodeBytes(grey, admitAll);
    const values = unpackPlane(bytes, directory, page, blocks);
    if (blocks.width === page.shape.width && values.length === data.length) return { ...page.shape, data: values };
    placePlane(values, plane++, data, page, blocks);
  }
  return { ...page.shape, data };
}

async function colorsOf(samples: Pixels, directory: TiffDirectory, { model, bits }: TiffPage): Promise<Pixels> {
  if (model === 'palette') return fromPalette(samples, directory, bits);
  if (model === 'YCbCr') return fromYCbCr(samples, directory);
  if (model === 'Lab') return fromLab(samples, bits);
  // Inks need a profile, so they go to sharp again, in the plainest file that holds them.
  const inks = samples.channels === 4 ? samples.data : samples.data.filter((_, at) => at % 5 < 4);
  const fields = {
    photometric: Uint16Array.of(directory.number('photometric')),
    extraSamples: new Uint16Array(),
    colorProfile: directory.bytes('colorProfile') ?? new Uint8Array(),
  };
  return pixelsOf(await decodeBytes(encodeTiff({ ...samples, channels: 4 }, bytesOfArray(inks), fields), admitAll));
}
