// The product's side of training. Each command takes JSON as its argument, and writes to standard output.
//   describe  the network's shape, and the launches that turn a batch of pairs into examples
//   examples  the examples of the RGB pairs on standard input, computed on the CPU

import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { load } from '../modules/files/load.js';
import { fromPixels, type Image, read, resize } from '../modules/index.js';
import { CANDIDATES } from '../modules/ops/stereo/neural/candidates.js';
import { OUTPUTS } from '../modules/ops/stereo/neural/choice.js';
import { FEATURES } from '../modules/ops/stereo/neural/features.js';
import { unet } from '../modules/ops/stereo/neural/network/layers.js';
import { examplesOf } from './examples.js';
import { Recorder } from './launches.js';

interface Request {
  readonly width: number;
  readonly height: number;
  readonly batch: number;
  readonly ranges: readonly number[];
  readonly capability: number;
}

const device = 'wasm';

function pairFrom(bytes: Uint8Array, { width, height, batch }: Request): Image[] {
  const views = [bytes.subarray(0, bytes.length / 2), bytes.subarray(bytes.length / 2)];
  return views.map((view) => fromPixels(view, { width, height, batch, channels: 3 }));
}

/** A sample pair, and the digest of its examples on the CPU. The trainer's replay must give the same. */
async function probeOf({ width, height, ranges }: Request) {
  const paths = ['left', 'right'].map((side) => fileURLToPath(new URL(`../../samples/${side}.png`, import.meta.url)));
  const samples = await Promise.all(paths.map((path) => load(path, { dtype: 'u8', channels: 3 })));
  const [left, right] = samples.map((sample) => resize(sample, { width, height }));
  const results = await read([left, right, ...ranges.map((range) => examplesOf(left, right, range))], { device });
  return {
    pair: results.slice(0, 2).map(({ data }) => Buffer.from(data as Uint8Array).toString('hex')),
    digests: results.slice(2).map(({ data }) => createHash('sha256').update(data).digest('hex')),
  };
}

async function describe(request: Request): Promise<string> {
  const { width, height, batch, ranges, capability } = request;
  const [left, right] = pairFrom(new Uint8Array(6 * width * height * batch), request);
  const recorder = new Recorder(capability);
  const plans = ranges.map((range) => recorder.record(examplesOf(left, right, range), [left, right]));
  const network = { features: FEATURES, candidates: CANDIDATES, outputs: OUTPUTS, layers: unet(OUTPUTS.count) };
  return JSON.stringify({ request, network, plans, kernels: recorder.kernels, probe: await probeOf(request) });
}

async function examples(request: Request): Promise<Uint8Array> {
  const [left, right] = pairFrom(await buffer(process.stdin), request);
  return new Uint8Array((await read(examplesOf(left, right, request.ranges[0]), { device })).data);
}

const [command, request] = process.argv.slice(2);
process.stdout.write(await (command === 'describe' ? describe : examples)(JSON.parse(request)));
