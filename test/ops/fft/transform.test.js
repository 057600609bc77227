import assert from 'node:assert/strict';
import { it } from 'node:test';
import { fromPixels, read } from 'foveal';
import { defineItemKernel, routineImage } from '../../../dist/modules/engine/index.js';
import { times } from '../../../dist/modules/image/integers.js';
import { complexRing, PRIMES, residueRing } from '../../../dist/modules/ops/fft/rings.js';
import { INPUT_SAMPLES, OUTPUT_SAMPLES } from '../../../dist/modules/ops/fft/samples.js';
import { Transform } from '../../../dist/modules/ops/fft/transform.js';
import { onEachDevice } from '../../support/devices.js';
import { randomPixels } from '../../support/pixels.js';
import { beyondSample } from '../../support/sample.js';

const BITS = 7;
const LENGTH = 2 ** BITS;

const copy = defineItemKernel({
  name: 'copySamples',
  parameters: { source: INPUT_SAMPLES, target: OUTPUT_SAMPLES },
  item: (index, { source, target }) => target.store(index, source.load(index, 1)),
});

/** Its images have a row for each part. */
const convolving = {
  name: 'convolve',
  plan(plan, { kind }) {
    const transform = new Transform(plan, kind === 'complex' ? complexRing : residueRing(PRIMES[0]), BITS);
    const samplesOf = ({ buffer, width }) => ({ buffer, kind, length: width });
    const spectra = times(2, (index) => {
      const source = samplesOf(plan.input(index));
      const target = transform.allocate(source.length / LENGTH);
      plan.forEach(copy, undefined, source.length, { source, target });
      transform.forward(target);
      return target;
    });
    const source = transform.convolve(...spectra);
    plan.forEach(copy, undefined, source.length, { source, target: samplesOf(plan.output()) });
  },
};

/** Of four blocks by two, in the order and at the gain that `convolve` states. */
function convolved(signal, filter) {
  return times(4 * LENGTH, (at) => {
    const block = Math.floor(at / LENGTH);
    const lagged = (tap) => signal[block * LENGTH + ((8 * LENGTH - at - tap) % LENGTH)];
    return LENGTH * times(LENGTH, (tap) => lagged(tap) * filter[(block >> 1) * LENGTH + tap]).reduce((a, b) => a + b);
  });
}

onEachDevice('the Fourier transform', (device) => {
  const noise = (blocks, seed) => [...randomPixels({ width: blocks * LENGTH, height: 1 }, seed).data];
  const run = async (kind, Type, ...operands) => {
    const inputs = operands.map((parts) =>
      fromPixels(Type.from(parts.flat()), { width: parts[0].length, height: parts.length }),
    );
    return (await read(routineImage(convolving, { shape: inputs[0], inputs, settings: { kind } }), { device })).data;
  };

  it('convolves residues exactly', async () => {
    const [signal, filter] = [noise(4, 1), noise(2, 2)];
    const found = await run('residues', Uint32Array, [signal], [filter]);
    assert.deepEqual(
      Array.from(found, (residue) => Number((BigInt(residue) << 32n) % BigInt(PRIMES[0].modulus))),
      convolved(signal, filter).map((sum) => sum % PRIMES[0].modulus),
    );
  });

  it('convolves complex numbers', beyondSample(device), async () => {
    const [a, b, c, d] = [noise(4, 1), noise(4, 2), noise(2, 3), noise(2, 4)];
    const [ac, bd, ad, bc] = [convolved(a, c), convolved(b, d), convolved(a, d), convolved(b, c)];
    const expected = [...ac.map((sum, at) => sum - bd[at]), ...ad.map((sum, at) => sum + bc[at])];
    const found = await run('complex', Float64Array, [a, b], [c, d]);
    assert.ok(expected.every((sum, at) => Math.abs(found[at] - sum) < 1e-4));
  });
});
