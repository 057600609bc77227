// Runs pieces of kernel code on arrays.

import { fromPixels, read } from 'foveal';
import { defineItemKernel, defineKernel, param, routineImage } from '../../dist/modules/engine/index.js';
import { ARRAYS } from './pixels.js';

const ARRAY_OF = { ...ARRAYS, i64: BigInt64Array };

/**
 * Gives an array for each `{ element, compute }`, where `compute` takes `lanes` elements of each operand.
 * The operands are arrays of `element`, of one length that is a multiple of 16 and of `lanes`.
 */
export async function computeAll(device, element, operands, cases, lanes = 16) {
  const { length } = operands[0];
  const rowBytes = 8 * length;
  const kernel = defineItemKernel({
    name: 'cases',
    parameters: { sources: param.list(param.input(element)), results: param.output() },
    item(index, { sources, results }) {
      const values = sources.map((source) => source.load(index.mul(lanes), lanes));
      for (const [row, { element: result, compute }] of cases.entries()) {
        const rowStart = (row * rowBytes) / ARRAY_OF[result].BYTES_PER_ELEMENT;
        results.as(result).store(index.mul(lanes).add(rowStart), compute(...values));
      }
    },
  });
  const routine = {
    name: 'cases',
    plan(plan) {
      const sources = operands.map((_, at) => plan.input(at).buffer);
      plan.forEach(kernel, undefined, length / lanes, { sources, results: plan.output().buffer });
    },
  };
  const inputs = operands.map(({ buffer }) =>
    fromPixels(new Uint8Array(buffer), { width: buffer.byteLength, height: 1 }),
  );
  const shape = { dtype: 'u8', width: rowBytes, height: cases.length, channels: 1, batch: 1 };
  const { data } = await read(routineImage(routine, { shape, inputs }), { device });
  return cases.map(({ element: result }, row) => new ARRAY_OF[result](data.buffer, row * rowBytes, length));
}

/** Launches a kernel on one input image, and gives `length` u32 words. Its body sees them as `source` and `results`. */
export async function launchKernel(device, code, groups, source, length) {
  const input = fromPixels(source, { width: source.length, height: 1 });
  const parameters = { source: param.input(input.dtype), results: param.output('u32') };
  const kernel = defineKernel({ ...code, parameters });
  const routine = {
    name: kernel.name,
    plan(plan) {
      const results = plan.output().buffer;
      plan.fill(results, 0);
      plan.launch(kernel, undefined, groups, { source: plan.input(0).buffer, results });
    },
  };
  const shape = { dtype: 'u32', width: length, height: 1, channels: 1, batch: 1 };
  return (await read(routineImage(routine, { shape, inputs: [input] }), { device })).data;
}
