// PBM, PGM, PPM and PFM.

import { unsupported } from '../../formats/bytes.js';
import { type NetpbmHeader, netpbmLength, parseNetpbmHeader } from '../../formats/netpbm/header.js';
import { decodeNetpbm } from '../../formats/netpbm/samples.js';
import { messageOf } from '../../image/errors.js';
import type { ByteSource } from '../source.js';
import { type Decoder, decodedOf } from './decoder.js';

export const decode: Decoder = async (source, admit) => {
  const header = headerOf(source);
  admit(header.shape);
  const pixels = decodeNetpbm(await source.read(netpbmLength(header, source.size)), header);
  return { ...decodedOf(pixels), white: pixels.dtype === 'f32' ? undefined : header.maxValue };
};

function headerOf({ head, size }: ByteSource): NetpbmHeader {
  try {
    const header = parseNetpbmHeader(head);
    // Otherwise its last word may go on.
    if (header.end < head.length || size === head.length) return header;
  } catch (error) {
    if (size === head.length || !messageOf(error).includes('truncated')) throw error;
  }
  throw unsupported(`a file with a header of over ${head.length} bytes`);
}
