import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import { encode, load } from 'foveal/node';
import { assertDecodes, file, on } from '../support/image-files.js';
import { fovealError, imageOf, makePixels } from '../support/pixels.js';

describe('PBM, PGM, PPM and PFM', () => {
  it('reads text and binary samples as they are stored', async () => {
    await assertDecodes(file('P2 # grey\r\n2 2\r\n# at most\n9\n1 2#x\n3\t9'), '2×2×1 u8', [1, 2, 3, 9]);
    await assertDecodes(file('P3\n1 1\n1023\n1023 0 512\n'), '1×1×3 u16', [1023, 0, 512]);
    await assertDecodes(file('P5\n2 1\n4095\n', [1, 2, 15, 255]), '2×1×1 u16', [258, 4095]);
    await assertDecodes(file('P6 1 1 255\n', [10, 32, 35], 'more'), '1×1×3 u8', [10, 32, 35]);
  });

  it('reads PFM bottom row first, in either byte order, whatever the size of its scale', async () => {
    const rows = Float32Array.of(3, Infinity, 1, NaN);
    await assertDecodes(file('Pf\n2 2\n-0.003922\n', rows), '2×2×1 f32', [1, NaN, 3, Infinity]);
    await assertDecodes(file('PF\n1 1\n1\n', [63, 128, 0, 0, 64, 0, 0, 0, 192, 64, 0, 0]), '1×1×3 f32', [1, 2, -3]);
  });

  it('finds the samples after any ending of the header, even those that look like white space', async () => {
    const endings = [
      '\n',
      '\r\n',
      '\r',
      ' ',
      ' \n',
      ' \r\n',
      '\t \n',
      '\r\r\n',
      '\n\n',
      '\r\n\r\n',
      '#x\n',
      ' # x\r\n',
      '\n#x\n',
    ];
    for (const ending of endings) {
      const line = ending.includes('\r\n') ? '\r\n' : '\n';
      const floats = [1.5, 20.25, -3, 100];
      await assertDecodes(file(`Pf${line}4 1${line}-1.0${ending}`, Float32Array.from(floats)), '4×1×1 f32', floats);
      for (const samples of [
        [1, 2, 3],
        [10, 13, 32],
        [32, 10, 7],
        [13, 10, 9],
        [35, 10, 7],
      ]) {
        await assertDecodes(file(`P5${line}3 1${line}255${ending}`, samples), '3×1×1 u8', samples);
      }
    }
  });

  it('allows a line ending or another image after the samples', async () => {
    for (const line of ['\n', '\r\n', ' \n']) {
      for (const more of ['\n', '\r\n', 'P5 1 1 255 a']) {
        await assertDecodes(file(`P5${line}2 1${line}255${line}`, [10, 7], more), '2×1×1 u8', [10, 7]);
      }
    }
  });

  it('refuses a Windows header whose samples are a byte short, or had their line feeds expanded', async () => {
    const header = 'P5\r\n3 1\r\n255\r\n';
    await assert.rejects(load(file(header, [1, 2])), fovealError('BAD_FILE', /truncated/));
    await assert.rejects(load(file(header, [1, 13, 10, 3])), fovealError('BAD_FILE', /'\\r\\n'.*as text/));
  });

  it('takes a byte order mark, and a decimal comma', async () => {
    await assertDecodes(file('\ufeffP2\r\n2 1\r\n255\r\n1 2\r\n'), '2×1×1 u8', [1, 2]);
    await assertDecodes(file('Pf\n1 1\n-1,000000\n', Float32Array.of(2.5)), '1×1×1 f32', [2.5]);
  });

  it('reads PBM, where 1 is black', async () => {
    const levels = [0, 255, 0, 255, 255, 0];
    await assertDecodes(file('P1\n3 2\n101\n0 0#x\n1'), '3×2×1 u8', levels);
    await assertDecodes(file('P4\r\n3 2\r\n', [0b1011_1111, 0b0010_0000]), '3×2×1 u8', levels);
  });

  it('writes the bytes that the formats define', async () => {
    const square = (dtype) => imageOf(makePixels({ dtype, width: 2, height: 2 }, (x, y) => 1 + x + 2 * y));
    assert.deepEqual(
      Buffer.from(await encode(square('f32'), 'pfm', on)),
      file('Pf\n2 2\n-1\n', Float32Array.of(3, 4, 1, 2)),
    );
    assert.deepEqual(
      Buffer.from(await encode(square('u16'), 'pgm', on)),
      file('P5\n2 2\n65535\n', [0, 1, 0, 2, 0, 3, 0, 4]),
    );
  });

  it('says what is wrong with a bad file', async () => {
    const cases = [
      [['P5\n0 2\n255\n'], /width must be a whole number from 1/],
      [['P5\n2 -2\n255\nabcd'], /height .* but is '-2'/],
      [['P5\n2 2\n70000\nabcdefgh'], /maximum value/],
      [['P5\n2 2'], /truncated before its maximum value/],
      [['P5\n2 2\n255\nabc'], /truncated: 2×2 pixels need 15 bytes, and it has 14/],
      [['P5\n1 1\n15\n', [16]], /sample 16, above its maximum/],
      [['P2\n2 1\n9\n1 10'], /from 0 to 9, but is '10'/],
      [['P2\n2 1\n9\n1      '], /truncated/],
      [['P1\n2 1\n12'], /0 or 1/],
      [[`P5\n#${'x'.repeat(70000)}\n1 1 255 a`], /header of over 65536 bytes/],
      [['Pf\n1 1\n0\nabcd'], /scale/],
    ];
    for (const [parts, message] of cases) await assert.rejects(load(file(...parts)), fovealError('BAD_FILE', message));
  });

  it('decodes or refuses any mutation of a file', async () => {
    const originals = [
      file('P2\n# a\n3 2\n300\n1 2 3\n4 5 300\n'),
      file('P6\n2 1\n255\nabcdef'),
      file('P5 2 2 65535 abcdefgh'),
      file('Pf\n2 1\n-1.0\nabcdefgh'),
    ];
    const insertion = fc.oneof(
      fc.constantFrom('', '#', '\n', ' ', '-', '0', '99999', '1e9', '9'.repeat(70), 'NaN', '\0'),
      fc.uint8Array({ maxLength: 4 }).map((bytes) => [...bytes]),
    );
    const edits = fc.array(fc.tuple(fc.nat(30), fc.nat(3), insertion), { minLength: 1, maxLength: 3 });
    const outcomes = new Set();
    const survives = async (original, changes) => {
      const bytes = changes.reduce(
        (old, [at, removed, added]) => file([...old.subarray(0, at)], added, [...old.subarray(at + removed)]),
        original,
      );
      const outcome = await load(bytes).catch((error) => error);
      outcomes.add(outcome.code ?? 'decoded');
      // Any error but the decoder's own would be wrapped, with itself as the cause.
      if (outcome instanceof Error) assert.equal(outcome.cause.name, 'FovealError');
      else assert.ok(outcome.width * outcome.height * outcome.channels < 8 * bytes.length);
    };
    await fc.assert(fc.asyncProperty(fc.constantFrom(...originals), edits, survives), { seed: 9, numRuns: 4000 });
    assert.deepEqual([...outcomes].sort(), ['BAD_FILE', 'LIMIT_EXCEEDED', 'decoded']);
  });
});
