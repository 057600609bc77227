// JPEG through sharp, once its harmless irregularities are mended.

import { regularJpeg } from '../../formats/jpeg.js';
import { messageOf } from '../../image/errors.js';
import type { Decoder } from './decoder.js';
import { decodeBytes, readAdmitted } from './sharp.js';

export const decode: Decoder = async (source, admit) => {
  const file = await readAdmitted(source, admit);
  const decodeMended = (trimsScans: boolean) => decodeBytes(Buffer.concat(regularJpeg(file, trimsScans)), admit);
  return decodeMended(false).catch((error) => {
    if (!messageOf(error).includes('extraneous bytes')) throw error;
    return decodeMended(true);
  });
};
