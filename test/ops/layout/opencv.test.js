// Layout, colour and camera frames against opencv.js.

import { it } from 'node:test';
import { applyTable, colorize, flip, fromFrame, pad, read, toGray, toHsv, transpose } from 'foveal';
import { onEachDevice } from '../../support/devices.js';
import { cv, withOpenCv } from '../../support/opencv.js';
import { assertPixels, imageOf, makePixels, randomPixels } from '../../support/pixels.js';

const converted = (code) => (source, result) => cv.cvtColor(source, result, cv[code]);

onEachDevice('layout against OpenCV', (device) => {
  const agree = async (image, inputs, compute, tolerance) =>
    assertPixels(await read(image, { device }), withOpenCv(inputs, compute), tolerance);

  it('transposes, flips and pads', async () => {
    const pixels = randomPixels({ dtype: 'f32', width: 45, height: 19 });
    const image = imageOf(pixels);
    await agree(transpose(image), [pixels], cv.transpose);
    await agree(flip(image, 'x'), [pixels], (source, result) => cv.flip(source, result, 1));
    for (const [border, code] of [
      ['replicate', cv.BORDER_REPLICATE],
      ['reflect', cv.BORDER_REFLECT],
      ['mirror', cv.BORDER_REFLECT_101],
      ['wrap', cv.BORDER_WRAP],
      [0, cv.BORDER_CONSTANT],
    ]) {
      const padded = pad(image, { top: 50, bottom: 2, left: 3, right: 100, border });
      await agree(padded, [pixels], (source, result) => cv.copyMakeBorder(source, result, 50, 2, 3, 100, code));
    }
  });

  it('applies a table', async () => {
    const [pixels, table] = [randomPixels({ width: 45, height: 19 }), randomPixels({ width: 256 }, 2)];
    await agree(applyTable(imageOf(pixels), table.data), [pixels, table], cv.LUT);
  });

  it('converts to grey exactly', async () => {
    for (const dtype of ['u8', 'u16']) {
      const pixels = randomPixels({ dtype, width: 301, height: 200, channels: 3 });
      await agree(toGray(imageOf(pixels)), [pixels], converted('COLOR_RGB2GRAY'));
    }
  });

  it('converts bytes to HSV exactly, for every value and chroma', async () => {
    const random = randomPixels({ width: 256, height: 256, channels: 3 });
    const pairs = makePixels(random, (x, y, c) => [x, y, (x + y) >> 1][(c + x + y) % 3]);
    for (const pixels of [random, pairs]) await agree(toHsv(imageOf(pixels)), [pixels], converted('COLOR_RGB2HSV'));
  });

  it('draws the same colour maps', async () => {
    const levels = makePixels({ width: 256 }, (x) => x);
    for (const map of ['turbo', 'viridis', 'inferno']) {
      await agree(colorize(imageOf(levels), { map, min: 0, max: 255 }), [levels], (source, result) => {
        cv.applyColorMap(source, result, cv[`COLORMAP_${map.toUpperCase()}`]);
        cv.cvtColor(result, result, cv.COLOR_BGR2RGB);
      });
    }
  });

  it('decodes frames exactly', async () => {
    const [width, height] = [192, 128];
    for (const format of ['nv12', 'nv21', 'i420', 'yuyv']) {
      const bytes = randomPixels(format === 'yuyv' ? { width, height, channels: 2 } : { width, height: 1.5 * height });
      await agree(
        fromFrame(bytes.data, { format, width, height }),
        [bytes],
        converted(`COLOR_YUV2RGB_${format.toUpperCase()}`),
      );
    }
  });
});
