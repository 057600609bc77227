import assert from 'node:assert/strict';
import { it } from 'node:test';
import { fromPixels, read, splitStereo } from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { fovealError } from '../../support/pixels.js';

const counting = (width, height) => fromPixels(Uint8Array.from(Array(width * height).keys()), { width, height });

onEachDevice('splitStereo', (device) => {
  it('gives the left view from the left, or from the top', async () => {
    const halves = async (options) => {
      const { left, right } = splitStereo(counting(4, 2), options);
      return (await read([left, right], { device })).map(({ data }) => data.join(''));
    };
    assert.deepEqual(await halves(), ['0145', '2367']);
    assert.deepEqual(await halves({ layout: 'top-bottom' }), ['0123', '4567']);
  });
});

it('splitStereo refuses a picture with a spare column or row', () => {
  assert.throws(() => splitStereo(counting(3, 2)), fovealError('SHAPE_MISMATCH', /even width/));
  assert.throws(
    () => splitStereo(counting(2, 3), { layout: 'top-bottom' }),
    fovealError('SHAPE_MISMATCH', /even height/),
  );
});
