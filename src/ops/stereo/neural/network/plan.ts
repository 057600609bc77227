// Records a network's launches, in bands as tall as its memory allows.

import type { Launcher } from '../../../../engine/index.js';
import { ceilDivide, nextPowerOfTwo } from '../../../../image/integers.js';
import type { Band } from '../../sgm/bands.js';
import type { LayerPlanner } from './convolution.js';
import { planLayerOnCpu } from './cpu.js';
import { planLayerOnGpu } from './gpu.js';
import type { TensorShape } from './layers.js';
import { rowsAt, type Stage, streamOf } from './stream.js';
import { newTensor, rowBytesOf, type Size, type Tensor } from './tensor.js';
import type { TrainedLayer } from './weights.js';
import { planLayerInSquares } from './winograd.js';

/** Kernels index bytes with an i32. */
const MAX_TENSOR_BYTES = 2 ** 30;

/** Smaller bands would be mostly launches. The CPU takes none larger, so that tensors are read from its caches. */
const LEAST_BAND_PIXELS = 2 ** 14;
const CPU_BAND_PIXELS = 2 ** 16;

export interface Job {
  readonly layers: readonly TrainedLayer[];
  readonly image: Size;
  readonly inputChannels: number;
  /** What its tensors should take together. */
  readonly budgetBytes: number;
  writeInput(input: Tensor, band: Band): void;
  /** `input` holds the band's rows again. */
  readOutput(output: Tensor, input: Tensor, band: Band): void;
}

/** The output lags far behind the input, whose rows must either wait for it or be written a second time. */
function streamWith({ layers, image, inputChannels }: Job, bandRows: number, rewritesInput: boolean) {
  const input = { level: 0, channels: inputChannels, sources: [] };
  const shapes: (TensorShape & Stage)[] = [input, ...layers, ...(rewritesInput ? [input] : [])];
  const lastReads = [layers.length, rewritesInput ? layers.length + 1 : 0];
  const last: Stage = {
    level: layers[layers.length - 1].level,
    sources: lastReads.map((tensor) => ({ tensor, reading: 'point' })),
  };
  const stream = streamOf([...shapes, last], image, bandRows);
  const bytes = shapes.map((shape, at) => stream.ringRows[at] * rowBytesOf(image, shape));
  return { ...stream, shapes, lastReads, bandRows, bytes };
}

function streamWithin({ traits }: Launcher, job: Job): ReturnType<typeof streamWith> {
  const { width, height, batch } = job.image;
  const fits = ({ bytes }: { bytes: number[] }): boolean =>
    Math.max(...bytes) <= Math.min(traits.maxBufferBytes, MAX_TENSOR_BYTES) &&
    bytes.reduce((total, each) => total + each) <= Math.min(traits.scratchBytes, job.budgetBytes);
  let rows = Math.min(
    height * batch,
    traits.schedule === 'cpu' ? nextPowerOfTwo(ceilDivide(CPU_BAND_PIXELS, width)) : Infinity,
  );
  for (; ; rows = ceilDivide(rows, 2)) {
    const plain = streamWith(job, rows, false);
    if (fits(plain)) return plain;
    const lean = streamWith(job, rows, true);
    const mayShrink = rows > 1 && (rows * width > LEAST_BAND_PIXELS || Math.max(...lean.bytes) > traits.maxBufferBytes);
    if (fits(lean) || !mayShrink) return lean;
  }
}

function plannerFor({ traits }: Launcher, { sources }: TrainedLayer): LayerPlanner {
  if (traits.schedule === 'gpu') return planLayerOnGpu;
  return sources.length === 1 && sources[0].reading === 'around' ? planLayerInSquares : planLayerOnCpu;
}

export function planNetwork(plan: Launcher, job: Job): void {
  const { layers, image } = job;
  const { turns, ringRows, shapes, lastReads, bandRows } = streamWithin(plan, job);
  const tensors = shapes.map((shape, at) => newTensor(plan, image, shape, ringRows[at]));
  const stages = tensors.map((tensor, at) => {
    const layer = layers[at - 1];
    if (!layer) return (band: Band) => job.writeInput(tensor, band);
    const sources = layer.sources.map((source) => tensors[source.tensor]);
    return plannerFor(plan, layer)(plan, layer, sources, tensor, rowsAt(image, layer.level, bandRows));
  });
  stages.push((band) => job.readOutput(tensors[lastReads[0]], tensors[lastReads[1]], band));
  for (const { stage, ...band } of turns) stages[stage](band);
}
