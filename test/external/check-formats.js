// Compares `load` with PyPNG and Pillow on every image under a folder:
//   node test/external/check-formats.js FOLDER [PYTHON]

import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { read } from 'foveal';
import { load } from 'foveal/node';
import { formatOfName } from '../../dist/modules/formats/signature.js';
import { describeShape } from '../../dist/modules/image/image.js';

/** CMYK without a profile has no one right RGB: libvips assumes a printer's profile, and Pillow subtracts. */
const APPROXIMATE_MEAN_ERROR = 25;

const [folder, python = 'python3'] = process.argv.slice(2);

function decodeIndependently(path) {
  const script = fileURLToPath(new URL('decode.py', import.meta.url));
  const output = execFileSync(python, [script, path], { maxBuffer: Infinity });
  const end = output.indexOf('\n');
  return {
    ...JSON.parse(output.subarray(0, end)),
    data: new Float64Array(new Uint8Array(output.subarray(end + 1)).buffer),
  };
}

async function compare(path) {
  const [actual, expected] = [await read(await load(path), { device: 'wasm' }), decodeIndependently(path)];
  if (describeShape(actual) !== describeShape(expected))
    return { passed: false, note: `${describeShape(actual)}, not ${describeShape(expected)}` };
  const difference = (want, at) => (Object.is(want, actual.data[at]) ? 0 : Math.abs(want - actual.data[at]));
  const meanError = expected.data.reduce((sum, want, at) => sum + difference(want, at), 0) / expected.data.length;
  const passed = meanError <= (expected.approximate ? APPROXIMATE_MEAN_ERROR : 0);
  return { passed, note: meanError === 0 ? undefined : `a mean difference of ${meanError.toPrecision(3)}` };
}

const names = readdirSync(folder, { recursive: true }).filter(formatOfName).sort();
let passes = 0;
for (const name of names) {
  const { passed, note } = await compare(join(folder, name)).catch((error) => ({ passed: false, note: error.message }));
  if (note) console.log(`${passed ? 'close ' : 'FAILED'} ${name}: ${note}`);
  if (passed) passes++;
}
console.log(`${passes} of ${names.length} files agree`);
process.exitCode = names.length > 0 && passes === names.length ? 0 : 1;
