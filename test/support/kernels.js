// Runs pieces of kernel code on arrays.

import { fromPixels, read } from 'foveal';
import { routineImage } from '../../dist/modules/engine/index.js';
import { input, output } from '../../dist/modules/kernel/index.js';
import { ARRAYS } from './pixels.js';

const ARRAY_OF = { ...ARRAYS, i64: BigInt64Array };

/**
 * Gives an array for each `{ element, compute }`, where `compute` takes `lanes` elements of each operand.
 * The operands are arrays of `element`, of one length that is a multiple of 16 and of `lanes`.
 */
export async function computeAll(device, element, operands, cases, lanes = 16) {
  const { length } = operands[0];
  const rowBytes = 8 * length;
  const kernel = {
    name: 'cases',
    item(index) {
      const values = operands.map((_, at) => input(`operand${at}`, element).load(index.mul(lanes), lanes));
      for (const [row, { element: result, compute }] of cases.entries()) {
        const rowStart = (row * rowBytes) / ARRAY_OF[result].BYTES_PER_ELEMENT;
        output('results', result).store(index.mul(lanes).add(rowStart), compute(...values));
      }
    },
  };
  const routine = {
    name: 'cases',
    plan(plan) {
      const buffers = Object.fromEntries(operands.map((_, at) => [`operand${at}`, plan.input(at).buffer]));
      plan.forEach(kernel, undefined, length / lanes, { ...buffers, results: plan.output().buffer });
    },
  };
  const inputs = operands.map(({ buffer }) =>
    fromPixels(new Uint8Array(buffer), { width: buffer.byteLength, height: 1 }),
  );
  const shape = { dtype: 'u8', width: rowBytes, height: cases.length, channels: 1, batch: 1 };
  const { data } = await read(routineImage(routine, { shape, inputs }), { device });
  return cases.map(({ element: result }, row) => new ARRAY_OF[result](data.buffer, row * rowBytes, length));
}

/** Launches a kernel on one input image, and gives `length` u32 words. It finds them as `source` and `results`. */
export async function launchKernel(device, kernel, groups, source, length) {
  const routine = {
    name: kernel.name,
    plan(plan) {
      const results = plan.output().buffer;
      plan.fill(results, 0);
      plan.launch(kernel, undefined, groups, { source: plan.input(0).buffer, results });
    },
  };
  const shape = { dtype: 'u32', width: length, height: 1, channels: 1, batch: 1 };
  const inputs = [fromPixels(source, { width: source.length, height: 1 })];
  return (await read(routineImage(routine, { shape, inputs }), { device })).data;
}
