import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { load } from 'foveal/node';
import { assertDecodes, file } from '../support/image-files.js';
import { fovealError } from '../support/pixels.js';

/** Masks lie in the header if it is long enough, and otherwise follow it. */
function bmp({ size = 40, width, height = 1, bits, compression = 0, masks = [], palette = [] }, rows) {
  const info = Int32Array.of(size, width, height, 1 | (bits << 16), compression, 0, 0, 0, palette.length, 0, ...masks);
  const fields = size === 12 ? Uint16Array.of(size, 0, width, height, 1, bits) : info;
  const header = file(fields, Array(Math.max(size - fields.byteLength, 0)).fill(0));
  const colours = palette.flatMap((colour) => (size === 12 ? colour : [...colour, 0]));
  return file('BM', Uint32Array.of(0, 0, 14 + header.length + colours.length), header, colours, rows);
}

const palette = [
  [3, 2, 1],
  [6, 5, 4],
];
const [FIRST, SECOND] = [
  [1, 2, 3],
  [4, 5, 6],
];
const BGRA = [0xff0000, 0xff00, 0xff, 0xff000000];

describe('BMP', () => {
  it('reads padded rows from the bottom or the top, under any header', async () => {
    const rows = [3, 2, 1, 0, 6, 5, 4, 0];
    for (const size of [12, 40, 52, 56, 64, 108, 124]) {
      await assertDecodes(bmp({ size, width: 1, height: 2, bits: 24 }, rows), '1×2×3 u8', [...SECOND, ...FIRST]);
      await assertDecodes(bmp({ size, width: 2, bits: 1, palette }, [0x80, 0, 0, 0]), '2×1×3 u8', [
        ...SECOND,
        ...FIRST,
      ]);
    }
    await assertDecodes(bmp({ width: 1, height: -2, bits: 24 }, rows), '1×2×3 u8', [...FIRST, ...SECOND]);
  });

  it('gives one channel for a palette of greys', async () => {
    const greys = [
      [9, 9, 9],
      [200, 200, 200],
    ];
    await assertDecodes(bmp({ width: 3, bits: 8, palette: greys }, [1, 0, 1, 0]), '3×1×1 u8', [200, 9, 200]);
    await assertDecodes(bmp({ width: 3, bits: 4, palette: greys }, [0x10, 0x10, 0, 0]), '3×1×1 u8', [200, 9, 200]);
  });

  it('has alpha only where the header gives it bits and the pixels use them', async () => {
    const pixel = (header, alpha) => bmp({ width: 1, bits: 32, ...header }, [3, 2, 1, alpha]);
    const withMasks = { size: 124, compression: 3, masks: BGRA };
    await assertDecodes(pixel({}, 9), '1×1×3 u8', FIRST);
    await assertDecodes(pixel({ size: 108 }, 9), '1×1×3 u8', FIRST);
    await assertDecodes(pixel(withMasks, 9), '1×1×4 u8', [...FIRST, 9]);
    await assertDecodes(pixel(withMasks, 0), '1×1×3 u8', FIRST);
    await assertDecodes(pixel({ compression: 6, masks: BGRA.toReversed() }, 9), '1×1×4 u8', [9, 3, 2, 1]);
  });

  it('stretches short channels, so that white is 255', async () => {
    const masks = [0xf800, 0x7e0, 0x1f];
    const words = (...values) => Uint16Array.from(values);
    await assertDecodes(bmp({ width: 2, bits: 16 }, words(0x7fff, 0x0600)), '2×1×3 u8', [255, 255, 255, 8, 132, 0]);
    const rgb565 = bmp({ width: 2, bits: 16, compression: 3, masks }, words(0xffff, 0x0c00));
    await assertDecodes(rgb565, '2×1×3 u8', [255, 255, 255, 8, 130, 0]);
  });

  it('reads runs, and refuses them when they stop early', async () => {
    const cases = [
      [{ bits: 8, compression: 1 }, [0, 3, 1, 0, 1, 0, 0, 0, 3, 1, 0, 1]],
      [{ bits: 4, compression: 2 }, [0, 3, 0x10, 0x10, 0, 0, 3, 0x11, 0, 1]],
    ];
    for (const [header, runs] of cases) {
      const whole = bmp({ ...header, width: 3, height: 2, palette }, runs);
      await assertDecodes(whole, '3×2×3 u8', [SECOND, SECOND, SECOND, SECOND, FIRST, SECOND].flat());
      await assert.rejects(load(whole.subarray(0, -4)), fovealError('BAD_FILE', /truncated/));
    }
  });

  it('says what is wrong, or what is not supported', async () => {
    const cases = [
      [{ bits: 24, height: 2 }, /truncated/],
      [{ bits: 24, width: -1 }, /damaged/],
      [{ bits: 0, compression: 5 }, /BMP compressed with PNG, which is not supported/],
      [{ bits: 64 }, /BMP of 64 bits/],
      [{ bits: 32, compression: 3, masks: [0x3ff00000, 0xffc00, 0x3ff] }, /more than 8 bits/],
    ];
    for (const [header, message] of cases) {
      await assert.rejects(load(bmp({ width: 1, ...header }, [0, 0, 0, 0])), fovealError('BAD_FILE', message));
    }
    await assert.rejects(load(bmp({ width: 20000, height: 20000, bits: 24 }, [])), fovealError('LIMIT_EXCEEDED'));
    const whole = bmp({ width: 1, bits: 8, palette }, [1]);
    for (let length = 18; length < whole.length; length++) {
      await assert.rejects(load(whole.subarray(0, length)), fovealError('BAD_FILE', /truncated/));
    }
  });
});
