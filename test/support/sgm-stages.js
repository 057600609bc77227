// Runs one stage of the matcher alone, on volumes from the host, with the launches that a whole match would use.

import assert from 'node:assert/strict';
import { read } from 'foveal';
import { defineItemKernel, param, routineImages } from '../../dist/modules/engine/index.js';
import { sumRowPaths } from '../../dist/modules/ops/stereo/sgm/cpu/row-paths.js';
import { CpuStages } from '../../dist/modules/ops/stereo/sgm/cpu/stages.js';
import { volumesOf } from '../../dist/modules/ops/stereo/sgm/gpu/gaits.js';
import { GpuStages } from '../../dist/modules/ops/stereo/sgm/gpu/stages.js';
import { UNUSED_COST } from '../../dist/modules/ops/stereo/sgm/path-cost.js';
import { elementAt, imageOf, makePixels } from './pixels.js';
import { sumOf } from './sgm-twins.js';

/** The penalty image, whose words hold a byte for each direction. */
export const packPenalties = (bytes) => ({
  ...bytes,
  dtype: 'u32',
  channels: 2,
  data: new Uint32Array(bytes.data.buffer),
});

/** Copies a band of a volume without its padding, and with its disparities in order. */
const unpad = defineItemKernel({
  name: 'unpad',
  parameters: {
    source: param.group({ bytes: param.input('u8'), start: param.i32, rowPixels: param.i32, depth: param.i32 }),
    places: param.input('i32'),
    target: param.group({ words: param.output('i32'), start: param.i32, width: param.i32, disparities: param.i32 }),
  },
  item(index, { source, places, target }) {
    const pixel = index.div(target.disparities);
    const stored = pixel.div(target.width).mul(source.rowPixels).add(pixel.rem(target.width));
    const place = places.load(index.rem(target.disparities));
    const byte = source.bytes.load(stored.mul(source.depth).add(place).add(source.start));
    target.words.store(target.start.add(index), byte.to('i32'));
  },
});

/** The disparity at each of a pixel's bytes on a GPU: every member's first 16, then their next 16, 8 or 4. */
function orderOnGpu({ size, perMember }) {
  const order = [];
  for (let first = 0; first < perMember; ) {
    const length = [16, 8, 4].find((bytes) => first + bytes <= perMember);
    for (let at = 0; at < size * length; at++) order.push(Math.floor(at / length) * perMember + first + (at % length));
    first += length;
  }
  return order;
}

/** Moves bands of volumes between the host's layout and the device's. */
class Volumes {
  constructor(plan, { rowPixels, order }, disparities) {
    Object.assign(this, { plan, rowPixels, order, depth: order.length, disparities });
  }

  /** A buffer with the band of each volume, one after another. */
  upload(band, ...volumes) {
    const { rowPixels, depth, order } = this;
    const shape = { width: rowPixels, height: band.rows, channels: depth, batch: volumes.length };
    const { data } = makePixels(shape, (x, y, k, at) =>
      x < volumes[at].width && order[k] < this.disparities
        ? elementAt(volumes[at], x, band.firstRow + y, order[k])
        : UNUSED_COST,
    );
    return this.plan.constant(data);
  }

  /** Makes the buffer's volume number `at` that band of result number `result`. */
  collect(result, band, bytes, at = 0) {
    const { plan, rowPixels, depth, order, disparities } = this;
    const { width } = plan.shape;
    const words = plan.outputAsStored(result + 1).buffer;
    plan.forEach(unpad, undefined, band.rows * width * disparities, {
      source: { bytes, start: at * band.rows * rowPixels * depth, rowPixels, depth },
      places: plan.constant(Int32Array.from(order, (_, disparity) => order.indexOf(disparity))),
      target: { words, start: band.firstRow * width * disparities, width, disparities },
    });
  }
}

const CPU_VOLUMES = 3;

/** Gives the winners and any evidence if `volumeCount` is 0, and otherwise the volumes that the stage collects. */
async function runStage(device, test, images, volumeCount, stage) {
  const {
    size,
    disparities,
    paths,
    subpixel,
    stride,
    givesEvidence = false,
    minDisparity,
    smallPenalty,
    uniqueness,
    traits,
    inBands = false,
    paired,
  } = test;
  const blank = (channels) => makePixels({ ...size, dtype: 'u32', channels }, () => 0);
  const { left = blank(1), right = blank(1), penalties = blank(2) } = images;
  const routine = {
    name: 'stage',
    plan(plan, settings) {
      const { schedule } = plan.traits;
      const claimed = { ...plan, traits: { ...plan.traits, ...traits?.(plan.traits) } };
      const stages = schedule === 'gpu' ? new GpuStages(claimed, settings) : new CpuStages(claimed, settings);
      assert.equal(stages.layout.bands.length > 1, inBands);
      for (const { kind, isPaired } of stages.layout.gaits ?? []) assert.equal(isPaired, paired.includes(kind), kind);
      const layout =
        schedule === 'gpu'
          ? { rowPixels: plan.output().rowPixels, order: orderOnGpu(stages.layout.shape) }
          : { rowPixels: size.width, order: [...Array(stages.layout.variant.depth).keys()] };
      stage[schedule](stages, new Volumes(plan, layout, disparities), plan);
    },
  };
  const flat = { dtype: 'i32', width: left.data.length * disparities, height: 1, channels: 1, batch: 1 };
  const [winners, ...volumes] = routineImages(routine, {
    shapes: [
      { ...size, dtype: 'u16', channels: 2 },
      ...(givesEvidence ? [{ ...size, dtype: 'u16', channels: 4 }] : Array(volumeCount).fill(flat)),
    ],
    inputs: [left, right, penalties].map(imageOf),
    settings: { disparities, paths, subpixel, stride, givesEvidence },
    numbers: { minDisparity, smallPenalty, uniqueness },
  });
  if (volumeCount === 0) return read([winners, ...volumes], { device });
  // The CPU fills fewer volumes, but its graph is planned for a GPU too where PTX is saved.
  const filled = await read(device.kind === 'wasm' ? volumes.slice(0, CPU_VOLUMES) : volumes, { device });
  return filled.map(({ data }) => ({ ...size, dtype: 'i32', channels: disparities, data }));
}

export async function runCosts(device, test, left, right) {
  const [costs] = await runStage(device, test, { left, right }, 1, {
    gpu(stages, volumes) {
      for (const band of stages.layout.bands) volumes.collect(0, band, stages.costs(band));
    },
    cpu(stages, volumes) {
      for (const band of stages.layout.bands) {
        const toCost = { ...band, costs: stages.newVolume(band) };
        stages.launchDown({ toCost });
        volumes.collect(0, band, toCost.costs);
      }
    },
  });
  return costs;
}

function pathsOnGpu(stages, volumes, costs) {
  const { bands } = stages.layout;
  const edges = Array.from({ length: bands.length + 1 }, () => stages.newBoundary());
  const pathsOf = (at, upwardOnly) => {
    const boundaries = bands.length > 1 ? { above: edges[at], below: edges[at + 1] } : undefined;
    return stages.paths(bands[at], volumes.upload(bands[at], costs), { boundaries, upwardOnly });
  };
  for (let at = bands.length - 1; at > 0; at--) pathsOf(at, true);
  for (const [at, band] of bands.entries()) {
    let result = 0;
    for (const family of pathsOf(at, false)) {
      for (let volume = 0; volume < volumesOf(family.gait); volume++)
        volumes.collect(result++, band, family.volumes, volume);
    }
  }
}

/** In a match, these sums go no further than a worker's scratch memory. */
const rowPaths = defineItemKernel({
  name: 'rowPaths',
  parameters: { costs: param.input('u8'), penalties: param.inputImage, small: param.u8, sums: param.output('u8') },
  item(y, { costs, penalties, small, sums }, depth) {
    const { width, rowPixels, elements } = penalties;
    const inVolume = y.mul(width).mul(depth);
    const row = { width, costs, inVolume, penalties: elements.as('u8'), inImage: y.mul(rowPixels) };
    sumRowPaths(row, depth, small, sums, inVolume);
  },
});

function pathsOnCpu(stages, volumes, plan, costs) {
  const whole = { firstRow: 0, rows: costs.height * costs.batch };
  const [sums, small] = [stages.newVolume(whole), plan.numbers.get('smallPenalty')];
  const args = { costs: volumes.upload(whole, costs), penalties: plan.input(2), small, sums };
  plan.forEach(rowPaths, volumes.depth, whole.rows, args);
  volumes.collect(0, whole, sums);

  const { bands } = stages.layout;
  for (const [result, launch, order] of [
    [1, 'launchDown', bands],
    [2, 'launchUp', bands.toReversed()],
  ]) {
    let states = stages.newStates();
    for (const band of order) {
      const sweep = stages.newSweep({ ...band, costs: volumes.upload(band, costs) }, states);
      stages[launch]({ sweep });
      volumes.collect(result, band, sweep.sums);
      states = sweep.after;
    }
  }
}

const KIND_OF_AXIS = ['rows', 'columns', 'diagonals', 'diagonals'];

/** The volumes that a GPU stores of the directions' path costs: opposite ones side by side, or added. */
export function storedOnGpu(directions, { paths, paired }) {
  return directions.slice(0, paths / 2).flatMap((forward, axis) => {
    const both = [forward, directions[axis + paths / 2]];
    return paired.includes(KIND_OF_AXIS[axis]) ? [sumOf(both)] : both;
  });
}

/** The CPU gives three sums of what paths add to the costs: along rows, downward and upward. */
export function runPaths(device, test, costs, penalties) {
  const { length } = storedOnGpu(Array(test.paths).fill(costs), test);
  return runStage(device, test, { penalties: packPenalties(penalties) }, length, {
    gpu: (stages, volumes) => pathsOnGpu(stages, volumes, costs),
    cpu: (stages, volumes, plan) => pathsOnCpu(stages, volumes, plan, costs),
  });
}

/** Volumes that add up to the given one. */
function split(volume, count) {
  return Array.from({ length: count }, (_, at) => ({ ...volume, data: volume.data.map((sum) => (sum + at) / count) }));
}

export function runWinners(device, test, sums) {
  const { paths } = test;
  return runStage(device, test, {}, 0, {
    gpu(stages, volumes) {
      const [parts, rightKeys] = [storedOnGpu(split(sums, paths), test), stages.newRightKeys()];
      for (const band of stages.layout.bands) {
        const rest = [...parts];
        const families = stages.layout.gaits.map((gait) => ({
          gait,
          volumes: volumes.upload(band, ...rest.splice(0, volumesOf(gait))),
        }));
        stages.winners(band, families, rightKeys);
      }
      stages.rightView(rightKeys);
    },
    // Every path counts the pixel's own cost. With penalties of 0, those along rows add nothing more.
    cpu(stages, volumes) {
      const own = { ...sums, data: sums.data.map((sum) => Math.min(30, sum / paths)) };
      const rest = split({ ...sums, data: sums.data.map((sum, at) => sum - paths * own.data[at]) }, 2);
      for (const band of stages.layout.bands) {
        const [costs, downward, upward] = [own, ...rest].map((volume) => volumes.upload(band, volume));
        stages.launchUp({ toFinish: { ...band, costs, downward, upward } });
      }
    },
  });
}
