// The refiner's stages, each against a plain twin or a worked case.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { read } from 'foveal';
import { defineItemKernel, param, pixelImage, routineImage } from '../../../dist/modules/engine/index.js';
import { slice } from '../../../dist/modules/kernel/index.js';
import { choose } from '../../../dist/modules/ops/stereo/neural/choice.js';
import { planesOf, planeValues } from '../../../dist/modules/ops/stereo/neural/inputs/planes.js';
import { trainedLayers } from '../../../dist/modules/ops/stereo/neural/model.js';
import { planNetwork } from '../../../dist/modules/ops/stereo/neural/network/plan.js';
import { INPUT_TENSOR, OUTPUT_TENSOR, sizeAt } from '../../../dist/modules/ops/stereo/neural/network/tensor.js';
import { PIXELS, placeOf } from '../../../dist/modules/ops/stereo/neural/refiner.js';
import { countWork, onEachDevice, withTraits } from '../../support/devices.js';
import { choiceTwin, tensorsTwin } from '../../support/neural-twins.js';
import { assertPixels, elementAt, imageOf, makePixels, randomPixels } from '../../support/pixels.js';

const packedAt = ({ x, row }, { width }, channels) => row.mul(width.value).add(x).mul(channels);

const toTensor = defineItemKernel({
  name: 'toTensor',
  parameters: { pixels: PIXELS, bytes: param.input('i8'), tensor: OUTPUT_TENSOR },
  item(index, { pixels, bytes, tensor }, channels) {
    const place = placeOf(index, pixels);
    tensor.store(place.row, place.x, bytes.load(packedAt(place, pixels, channels), channels));
  },
});

const fromTensor = defineItemKernel({
  name: 'fromTensor',
  parameters: { pixels: PIXELS, tensor: INPUT_TENSOR, bytes: param.output('i8') },
  item(index, { pixels, tensor, bytes }, channels) {
    const place = placeOf(index, pixels);
    bytes.store(packedAt(place, pixels, channels), tensor.load(place.row, place.x, channels));
  },
});

const inOneRow = ({ data }) => imageOf({ data, width: data.length, height: 1 });

/** The last layer's result. */
async function runLayers(device, layers, input, budgetBytes = Infinity) {
  const { channels, level } = layers.at(-1);
  const size = sizeAt(input, level);
  const routine = {
    name: 'layers',
    plan(plan) {
      const copy = (kernel, tensor, bytes, { firstRow, rows }) => {
        const pixels = { firstRow, width: tensor.width, height: tensor.height };
        plan.forEach(kernel, tensor.channels, rows * tensor.width, { pixels, tensor, bytes });
      };
      planNetwork(plan, {
        layers,
        image: input,
        inputChannels: input.channels,
        budgetBytes,
        writeInput: (tensor, band) => copy(toTensor, tensor, plan.input(0).buffer, band),
        readOutput: (tensor, _, band) => copy(fromTensor, tensor, plan.output().buffer, band),
      });
    },
  };
  const shape = {
    dtype: 'i8',
    width: size.width * size.height * size.batch * channels,
    height: 1,
    channels: 1,
    batch: 1,
  };
  const { data } = await read(routineImage(routine, { shape, inputs: [inOneRow(input)] }), { device });
  return { data, dtype: 'i8', ...size, channels };
}

const featuresOf = (size, seed) => randomPixels({ dtype: 'i8', channels: 128, ...size }, seed, [-60, 60]);

/** A GPU picks its tiles by how many threads fill it. */
const TILES = { small: 2 ** 30, middle: 8000, large: 1 };

describe('the trained network', () => {
  const layers = trainedLayers();
  const input = featuresOf({ width: 37, height: 18, batch: 2 }, 1);
  const expected = tensorsTwin(layers, input);

  it('gives varied results in every layer, even at one pixel', () => {
    for (const { data } of expected) assert.ok(new Set(data).size > 8);
  });

  onEachDevice('equals plain loops', (device) => {
    const { isSoftware, traits } = device.backend;

    it('in each layer, at tiny sizes, and in bands', () =>
      withTraits(device, traits.schedule === 'gpu' ? { threads: TILES.small } : {}, async (own) => {
        for (let count = 1; count <= layers.length; count++) {
          assertPixels(await runLayers(own, layers.slice(0, count), input), expected[count], {
            label: `layer ${count}`,
          });
        }
        for (const size of [
          { width: 1, height: 1, batch: 3 },
          { width: 2, height: 33 },
        ]) {
          const tiny = featuresOf(size, 2);
          assertPixels(await runLayers(own, layers, tiny), tensorsTwin(layers, tiny).at(-1));
        }

        const tall = featuresOf({ width: 21, height: 333, batch: 2 }, 3);
        const results = [];
        const launchesFor = async (budget) =>
          (await countWork(own, async () => results.push(await runLayers(own, layers, tall, budget)))).launches;
        const whole = await launchesFor(Infinity);
        own.backend.traits.maxBufferBytes = tall.data.length;
        assert.ok((await launchesFor(0)) > whole);
        assertPixels(results[1], results[0]);
      }));

    for (const tile of traits.schedule === 'gpu' ? ['middle', 'large'] : []) {
      const skip = isSoftware && !process.env.FOVEAL_TEST_SLOW && 'a software adapter takes seconds to compile each';
      it(`with ${tile} tiles`, { skip }, () =>
        withTraits(device, { threads: TILES[tile] }, async (own) => {
          assertPixels(await runLayers(own, layers, input), expected.at(-1));
        }),
      );
    }
  });
});

const choices = defineItemKernel({
  name: 'choices',
  parameters: {
    traits: param.input('i32'),
    features: param.input('i8'),
    outputs: param.input('i8'),
    values: param.output('i32'),
    highest: param.i32,
  },
  item(index, { traits, features, outputs, values, highest }, schedule) {
    const own = traits.load(index.mul(84), 84);
    const candidates = { values: slice(own, 0, 28), colorGaps: slice(own, 28, 28), trusts: slice(own, 56, 28) };
    values.store(
      index,
      choose(candidates, features.load(index.mul(112), 112), outputs.load(index.mul(64), 64), highest, schedule),
    );
  },
});

onEachDevice('the refiner', (device) => {
  it('chooses the mean of the heaviest cluster', async () => {
    const [width, highest] = [400, 16368];
    const spread = randomPixels({ dtype: 'i32', width, channels: 84 }, 4, [-128, 127]);
    const traits = makePixels(spread, (x, y, at) => {
      const value = elementAt(spread, x, y, at);
      return at < 28 ? [128, 9000, highest - 127][x % 3] + (value >> (x % 4)) : value;
    });
    const features = randomPixels({ dtype: 'i8', width, channels: 112 }, 5);
    const loud = randomPixels({ dtype: 'i8', width, channels: 64 }, 6);
    const outputs = makePixels(loud, (x, ...rest) => elementAt(loud, x, ...rest) >> (x % 7));
    const routine = {
      name: 'choices',
      plan(plan) {
        const [traits, features, outputs] = [0, 1, 2].map((at) => plan.input(at).buffer);
        plan.forEach(choices, plan.traits.schedule, width, {
          traits,
          features,
          outputs,
          values: plan.output().buffer,
          highest,
        });
      },
    };
    const expected = choiceTwin(traits, features, outputs, highest);
    const image = routineImage(routine, { shape: expected, inputs: [traits, features, outputs].map(inOneRow) });
    assertPixels(await read(image, { device }), expected);
  });

  it('fits planes that cross holes, and one that lies behind a nearer surface', async () => {
    const wall = (x, y) => 400 + 0.8 * x + 1.5 * y;
    const [inHole, inPost] = [(x) => x < 12, (x) => x >= 48 && x < 56];
    const record = (x, y) =>
      inHole(x) ? Math.round(wall(12, y)) | (0x80 << 16) : Math.round(inPost(x) ? 1200 : wall(x, y)) | (60 << 16);
    const surface = makePixels({ dtype: 'u32', width: 75, height: 45, channels: 2 }, (x, y, word) =>
      word ? 0 : record(x, y),
    );
    const fits = [{ spacing: 6 }, { spacing: 5, seeksBackground: true }];
    const values = {
      name: 'planeValues',
      compute: ({ at, inputs: [planes], result }) => at.pick(planeValues(planes, fits, at, result)),
    };
    const shape = { ...surface, dtype: 'i32' };
    const image = pixelImage(values, { shape, inputs: [planesOf(imageOf(surface), fits)] });
    const expected = makePixels(shape, (x, y, fit) => Math.round(fit === 0 && inPost(x) ? 1200 : wall(x, y)));
    assertPixels(await read(image, { device }), expected, { absolute: 3 });
  });
});
