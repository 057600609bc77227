// Files that are not text: NumPy's .npz, and those that can only be named.

import { libraries } from '#parsers';
import { messageOf } from '../../image/errors.js';
import { times } from '../../image/integers.js';
import { type Entries, errorIn, type Fields, fieldsOf } from './fields.js';
import { parsed } from './syntax.js';

/** Larger arrays are maps or corners, and stay packed. */
const MAX_ARRAY_BYTES = 2 ** 14;
/** For the smaller ones together. */
const MAX_UNPACKED_BYTES = 2 ** 20;

const MATLAB_EXPORT =
  "p = stereoParams; [K1,D1,K2,D2,R,T] = stereoParametersToOpenCV(p); f = fopen('rig.json','w'); " +
  "s = jsonencode(struct('K1',K1,'D1',D1,'K2',K2,'D2',D2,'R',R,'T',T,'size',flip(p.CameraParameters1.ImageSize))); " +
  'fwrite(f,s); fclose(f);';

const NUMPY_EXPORT = "save the matrices with numpy.savez('rig.npz', K1=K1, D1=D1, K2=K2, D2=D2, R=R, T=T)";

/** Bytes that are not UTF-8 have become U+FFFD. */
const REFUSALS: readonly [signature: RegExp, problem: string][] = [
  [
    /^MATLAB \d\.\d MAT-file/,
    `is a MATLAB .mat file. Export it in MATLAB, and give rig.json with its unit, usually mm: ${MATLAB_EXPORT}`,
  ],
  [/^\ufffdNUMPY/, `is one NumPy array; ${NUMPY_EXPORT}`],
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a pickle's protocol number
  [/^\ufffd[\x02-\x05]/, `is a Python pickle; ${NUMPY_EXPORT}`],
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a zip's signature
  [/^PK\x03\x04/, 'is a zip or .npz file that was read as text; give its bytes'],
  [/^\ufffdPNG|^\ufffd{4}\0.JFIF|^\ufffd{4}.{1,2}Exif/s, 'is an image, not a calibration'],
];

export function refuseBinary(source: string, text: string): void {
  const refusal = REFUSALS.find(([signature]) => signature.test(text));
  if (refusal) throw errorIn(source, refusal[1]);
}

export function isZip(bytes: Uint8Array): boolean {
  return String.fromCharCode(...bytes.subarray(0, 4)) === 'PK\x03\x04';
}

export function readNpz(source: string, bytes: Uint8Array): Fields {
  let total = 0;
  const filter = ({ name, size, originalSize }: { name: string; size: number; originalSize: number }): boolean => {
    if (!name.endsWith('.npy') || Math.max(size, originalSize) > MAX_ARRAY_BYTES) return false;
    total += Math.max(size, originalSize);
    if (total > MAX_UNPACKED_BYTES) throw new Error('its small arrays take over 1 MiB, the limit for a calibration');
    return true;
  };
  const members = parsed(source, '.npz', () => libraries.zip().unzipSync(bytes, { filter }));
  const entries: Entries = Object.entries(members).map(([file, member]) => {
    const name = file.slice(0, -'.npy'.length).slice(0, 80).replace(/\s/g, ' ');
    try {
      return [name, arrayOf(member)];
    } catch (error) {
      const reason = messageOf(error).split('\n')[0].slice(0, 80);
      const problem = /dtype: \|O/.test(reason) ? `holds Python objects; ${NUMPY_EXPORT}` : `cannot be read: ${reason}`;
      throw errorIn(source, `${name} ${problem}`);
    }
  });
  return fieldsOf(source, entries);
}

/** A single value, or a matrix row by row. A vector becomes a column. */
function arrayOf(member: Uint8Array): unknown {
  const { data, shape, fortranOrder } = libraries.npy().parse(Uint8Array.from(member).buffer);
  const values = Array.from(data as unknown as ArrayLike<unknown>, String);
  if (values.length !== shape.reduce((product, length) => product * length, 1)) {
    throw new Error('its length does not fit its shape');
  }
  if (values.length === 1) return values[0];
  const [rows = 0, cols = 1] = shape.filter((length) => length > 1);
  const byRow = (at: number): string => values[(at % cols) * rows + Math.floor(at / cols)];
  return { rows, cols, data: fortranOrder && rows * cols === values.length ? times(values.length, byRow) : values };
}
