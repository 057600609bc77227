// A network's numbers: as the trainer writes them, and in the order in which a kernel reads them.

import { internalError } from '../../../../image/errors.js';
import { type Layer, sideOf } from './layers.js';

/** A result is its sum times its scale, plus its offset, with this many bits dropped. */
export const SCALE_BITS = 16;

export interface TrainedLayer extends Layer {
  /** One for each result. */
  readonly scales: Int32Array;
  readonly offsets: Int32Array;
  /** For each source: by result, then row, column and channel of the source. */
  readonly weights: readonly Int8Array[];
  readonly least: number;
}

/** Each layer in turn has its scales and offsets, as little-endian words, and then its weights. */
export function decodeLayers(layers: readonly Layer[], inputChannels: number, bytes: Uint8Array): TrainedLayer[] {
  const channelsOf = [inputChannels, ...layers.map((layer) => layer.channels)];
  let taken = 0;
  const take = (length: number): ArrayBufferLike => {
    taken += length;
    return new Uint8Array(bytes.subarray(taken - length, taken)).buffer;
  };
  const trained = layers.map((layer, at) => ({
    ...layer,
    scales: new Int32Array(take(4 * layer.channels)),
    offsets: new Int32Array(take(4 * layer.channels)),
    weights: layer.sources.map(
      ({ tensor, reading }) => new Int8Array(take(layer.channels * sideOf(reading) ** 2 * channelsOf[tensor])),
    ),
    least: at < layers.length - 1 ? 0 : -128,
  }));
  if (taken !== bytes.length) throw internalError(`the network needs ${taken} bytes, and has ${bytes.length}`);
  return trained;
}

/** How a kernel reads weights: for a block of results at a time, and for each a run of consecutive channels. */
export interface Order {
  readonly results: number;
  readonly run: number;
  /** Whether a row's three columns alternate from run to run, and do not each finish their channels first. */
  readonly alternates: boolean;
}

/** By block, source, row, run and result. */
export function arranged({ channels: results, sources, weights }: TrainedLayer, order: Order): Int8Array {
  const all = new Int8Array(weights.reduce((total, { length }) => total + length, 0));
  let filled = 0;
  for (let first = 0; first < results; first += order.results) {
    for (const [at, given] of weights.entries()) {
      const side = sideOf(sources[at].reading);
      const runsInRow = given.length / (results * side * order.run);
      for (let step = 0; step < side * runsInRow; step++) {
        const [row, turn] = [Math.floor(step / runsInRow), step % runsInRow];
        const run = order.alternates ? (turn % side) * (runsInRow / side) + Math.floor(turn / side) : turn;
        for (let result = first; result < first + order.results; result++) {
          const start = ((result * side + row) * runsInRow + run) * order.run;
          for (let lane = 0; lane < order.run; lane++) all[filled++] = given[start + lane];
        }
      }
    }
  }
  return all;
}
