import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import { parseCalibration } from 'foveal';
import { KALIBR, OAK, ZED } from '../support/maker-files.js';
import { fovealError } from '../support/pixels.js';
import * as rigs from '../support/rigs.js';

const { FROM_POSE, INTRINSICS, POSE, STORED, VIEWS, openCvYaml } = rigs;
const { width, height, ...CAMERA } = STORED.rectified;
const UNTURNED = { ...FROM_POSE.raw, rotation: [1, 0, 0, 0, 1, 0, 0, 0, 1] };
const inMetres = (calibration) => ({ ...calibration, unit: 'm' });
const withTwelveTerms = (camera) => ({ ...camera, distortion: [...camera.distortion, ...Array(7).fill(0)] });

const FORMATS = {
  Middlebury: [
    [rigs.MIDDLEBURY],
    inMetres({ rectified: STORED.rectified, disparityRange: { minDisparity: 0, disparities: 20 } }),
  ],
  'KITTI raw': [[rigs.KITTI_RAW], inMetres({ raw: STORED.raw, rectified: { ...CAMERA, width: 58, height: 44 } })],
  'KITTI odometry': [[rigs.KITTI_ODOMETRY], inMetres({ rectified: CAMERA })],
  'OpenCV YAML with R and T': [[openCvYaml({ ...INTRINSICS, ...POSE })], FROM_POSE],
  'OpenCV YAML in two files': [[openCvYaml({ ...POSE, ...VIEWS }, ''), openCvYaml(INTRINSICS)], STORED],
  'OpenCV XML': [[rigs.openCvXml({ ...INTRINSICS, ...VIEWS })], STORED],
  'OpenCV matrices as JSON lists': [[rigs.nestedJson({ ...INTRINSICS, ...POSE })], FROM_POSE],
  'ROS camera_info': [rigs.ROS, inMetres(STORED)],
  'ROS messages': [rigs.ROS_MESSAGES, inMetres(STORED)],
  'ROS ost.txt': [[rigs.OST], inMetres(STORED)],
  EuRoC: [rigs.EUROC, inMetres({ raw: { ...UNTURNED, translation: [-0.125, 0, 0] } })],
  Kalibr: [[KALIBR], inMetres(FROM_POSE)],
  ZED: [[ZED], inMetres({ raw: { ...UNTURNED, width: 1280, height: 720 } })],
  'OAK-D': [
    [OAK],
    inMetres({ raw: { ...FROM_POSE.raw, left: withTwelveTerms(rigs.LEFT), right: withTwelveTerms(rigs.RIGHT) } }),
  ],
  JSON: [[JSON.stringify(STORED, null, 2)], STORED],
};

const isXml = (text) => text.startsWith('<');

const SAVINGS = {
  'as written': (text) => text,
  'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
  'with CR': (text) => text.replaceAll('\n', '\r'),
  'with a byte-order mark': (text) => `\ufeff${text}`,
  'without the last newline': (text) => text.trimEnd(),
  'with blank lines': (text) => `\n\n${text.replaceAll('\n', '\n\n')}`,
  'with trailing spaces': (text) => text.replaceAll('\n', ' \t\n'),
  'with doubled spaces': (text) => text.replaceAll(' ', '  '),
  'with tabs': (text) => text.replaceAll(' ', '\t'),
  indented: (text) => text.replace(/^/gm, '    '),
  'with comments': (text) => text.replaceAll('\n', isXml(text) ? '\n<!-- M1: 5 -->\n' : ' # baseline=5\n# P0: 1 2\n'),
};

/** Through JSON, which also drops the sign of zero. */
const parse = (...texts) => JSON.parse(JSON.stringify(parseCalibration(...texts)));

function assertRefused(texts, message) {
  assert.throws(() => parseCalibration(...[texts].flat()), fovealError('BAD_FILE', message));
}

describe('parseCalibration', () => {
  for (const [format, [texts, expected]] of Object.entries(FORMATS)) {
    it(`reads ${format}, however it is saved`, () => {
      for (const [saving, save] of Object.entries(SAVINGS))
        assert.deepEqual(parse(...texts.map(save)), expected, saving);
      assert.deepEqual(parse(...texts.toReversed()), expected, 'in the other order');
      assert.deepEqual(parse(JSON.stringify(parseCalibration(...texts))), expected, 'saved again as JSON');
    });
  }

  it("knows the usual names of OpenCV's matrices", () => {
    const values = Object.values({ ...INTRINSICS, ...POSE });
    for (const names of [
      'K1 D1 K2 D2 R T',
      'K0 D0 K1 D1 R T',
      'cameraMatrix1 distCoeffs1 cameraMatrix2 distCoeffs2 R T',
      'mtxL distL mtxR distR Rot Trans',
      'left_camera_matrix left_distortion right_camera_matrix right_distortion rotation translation',
      'camera_matrix_left dist_coeffs_left camera_matrix_right dist_coeffs_right rotation_matrix translation_vector',
      'cameraMatrixL cameraDistcoeffL cameraMatrixR cameraDistcoeffR R T',
      'LEFT.K LEFT.D RIGHT.K RIGHT.D R T',
    ]) {
      const matrices = Object.fromEntries(names.split(' ').map((name, at) => [name, values[at]]));
      assert.deepEqual(parse(openCvYaml(matrices)), FROM_POSE, names);
    }
    const { M1, D1, M2, D2 } = INTRINSICS;
    const grouped = { ...rigs.SIZE, left: { K: M1, D: D1 }, right: { K: M2, D: D2 }, ...POSE };
    assert.deepEqual(parse(JSON.stringify(grouped)), FROM_POSE);
  });

  it("reads OpenCV's dialect of YAML", () => {
    const text = openCvYaml({ ...INTRINSICS, ...POSE });
    assert.deepEqual(parse(text.replace('---\n', '')), FROM_POSE);
    assert.deepEqual(parse(text.replace('%YAML:1.0', '%YAML 1.2')), FROM_POSE);
    assert.deepEqual(parse(text.replaceAll('data: [', 'data:[').replaceAll('       ', '')), FROM_POSE);
    assert.deepEqual(parse(`${openCvYaml(INTRINSICS)}...\n${openCvYaml(POSE)}`), FROM_POSE);
  });

  it('takes a rotation vector for R', () => {
    const { rotation } = parse(openCvYaml({ ...INTRINSICS, ...POSE, R: [0, 0.02, 0] })).raw;
    assert.ok(rotation.every((value, at) => Math.abs(value - rigs.ROTATION[at]) < 1e-5));
  });

  it("gives KITTI's grey pair on request", () => {
    const { rectified } = parse(rigs.KITTI_ODOMETRY, { kittiCameras: 'gray' });
    assert.deepEqual(rectified, { ...CAMERA, baseline: 0.25, disparityOffset: 0 });
  });

  it('names a missing field', () => {
    for (const name of Object.keys({ ...INTRINSICS, ...POSE })) {
      const { [name]: _, ...others } = { ...INTRINSICS, ...POSE };
      assertRefused(openCvYaml(others), new RegExp(`: ${name} is missing`));
    }
    const without = (text, name) => text.replace(new RegExp(`^${name}\\b`, 'm'), 'other');
    for (const name of ['cam0', 'cam1', 'baseline', 'height']) {
      assertRefused(without(rigs.MIDDLEBURY, name), new RegExp(`${name} is missing`));
    }
    for (const name of ['S_02', 'S_03', 'S_rect_03', 'K_03', 'D_02', 'R_rect_02', 'P_rect_03']) {
      assertRefused(without(rigs.KITTI_RAW, name), new RegExp(`${name} is missing`));
    }
    for (const name of ['camera_matrix', 'distortion_coefficients', 'rectification_matrix', 'projection_matrix']) {
      assertRefused([rigs.ROS[0], without(rigs.ROS[1], name)], new RegExp(`text 2: ${name} is missing`));
    }
    assertRefused([without(rigs.EUROC[0], 'T_BS'), rigs.EUROC[1]], /text 1: T_BS is missing/);
    assertRefused(openCvYaml(INTRINSICS), /R and T are missing; .* give both files/);
    assertRefused(openCvYaml({ ...POSE, ...VIEWS }), /M1 and M2 are missing; .* give both files/);
    assertRefused(rigs.ROS[0], /give the other camera's file too/);
    assertRefused('{ "rectified": { "focal": 500 } }', /rectified.baseline must be a number above 0/);
  });

  it('refuses values that would give wrong depths', () => {
    const changed = (matrices) => openCvYaml({ ...INTRINSICS, ...POSE, ...matrices });
    assertRefused(changed({ M1: [60, 0, 0, 0, 60, 0, 32, 24, 1] }), /M1 must have the rows/);
    assertRefused(changed({ M2: [60, 0, 32] }), /M2 must hold 9 numbers, but holds 3/);
    assertRefused(changed({ R: [1, 0, 0, 0, 1, 0, 0, 0, -1] }), /R is not a rotation matrix/);
    assertRefused(changed({ T: [0.001, 0, -0.1] }), /side by side/);
    assertRefused(changed({ T: [Number.NaN, 0, 0] }), /T must hold finite numbers, but holds 'NaN'/);
    assertRefused([changed({}), changed({ T: [-1, 0, 0] })], /T is given twice/);
    assertRefused([rigs.ROS[0], rigs.ROS[0]], /no baseline/);
    assertRefused(rigs.MIDDLEBURY.replace('125', '125,5'), /baseline must hold 1 number, but holds 2/);
    assertRefused(`${rigs.MIDDLEBURY}baseline=100`, /baseline is given twice/);
  });

  it('checks JSON written by hand', () => {
    const minimal = { rectified: { focal: 500, baseline: 0.1 } };
    assert.deepEqual(parseCalibration(JSON.stringify(minimal)), minimal);
    assertRefused(JSON.stringify({ rectified: { ...CAMERA, doffs: 2 } }), /each field of rectified .* got 'doffs'/);
    assertRefused(JSON.stringify(CAMERA), /"rectified"/);
    assertRefused(JSON.stringify({ raw: STORED.raw }), /rectified is missing/);
    assertRefused(JSON.stringify({ raw: { left: rigs.LEFT, right: rigs.RIGHT } }), /raw.translation is missing/);
    assertRefused('{ "rectified": { "focal": 500, ', /not valid YAML or JSON: .* line 1/);
  });

  it('refuses what is no calibration', () => {
    for (const text of ['calib.txt', 'name: value', '[1, 2]']) assertRefused(text, /no calibration in a known/);
    assertRefused([rigs.ROS[0], '\n'], /text 2: is empty/);
    assertRefused(rigs.ROS[0].replace('  rows', '\trows'), /not tabs.* line 5/);
    assertRefused('<html></html>', /opencv_storage/);
    assertRefused(rigs.openCvXml(INTRINSICS).slice(0, 300), /not valid XML/);
    assertRefused('c\0a\0m\0', /UTF-8/);
    assertRefused('M1: &loop [*loop]', /M1 must hold finite numbers/);
    assertRefused(`M1: ${'['.repeat(20_000)}`, /not valid YAML/);
    assert.throws(() => parseCalibration(' '.repeat(2 ** 20 + 1)), fovealError('LIMIT_EXCEEDED'));
    for (const args of [[], [5], [new Uint8Array(1)], ['', { kittiCameras: 'grey' }], ['', { cameras: 1 }]]) {
      assert.throws(() => parseCalibration(...args), fovealError('INVALID_ARGUMENT', /^parseCalibration: /));
    }
  });

  it('gives a valid calibration or a one-line error for any damaged file', () => {
    const tokens = [...'\n :=,;[]{}<>&*!#%-."', '---\n', '1e999', '.nan', '__proto__', 'null', '0', '<a>', '&a ', '*a'];
    const edit = fc.record({
      at: fc.nat(),
      length: fc.oneof(fc.nat(3), fc.nat(200)),
      insert: fc.oneof(fc.constantFrom('', ...tokens), fc.string({ unit: 'binary', maxLength: 4 })),
    });
    const originals = fc.constantFrom(...Object.values(FORMATS).map(([texts]) => texts));
    const property = fc.property(
      originals,
      fc.array(edit, { minLength: 1, maxLength: 3 }),
      ([first, ...rest], edits) => {
        const damaged = edits.reduce((text, { at, length, insert }) => {
          const start = at % (text.length + 1);
          return text.slice(0, start) + insert + text.slice(start + length);
        }, first);
        let calibration;
        try {
          calibration = parse(damaged, ...rest);
        } catch (error) {
          assert.equal(error.code, 'BAD_FILE', error.stack);
          assert.match(error.message, /^parseCalibration: [^\n]{1,400}$/);
          return;
        }
        assert.deepEqual(parse(JSON.stringify(calibration)), calibration);
      },
    );
    fc.assert(property, { seed: 7, numRuns: Number(process.env.FOVEAL_FUZZ_RUNS ?? 1500) });
  });

  it('loads the parsers only when a file needs them', () => {
    const script = `
      import { createRequire } from 'node:module';
      import { parseCalibration } from 'foveal';
      const isLoaded = () => Object.keys(createRequire(import.meta.url).cache).some((path) => /yaml|xml|fflate|npy/.test(path));
      const before = isLoaded();
      parseCalibration('rectified: { focal: 1, baseline: 1 }');
      process.stdout.write([before, isLoaded()].join());`;
    assert.equal(execFileSync(process.execPath, ['--input-type=module', '-e', script]).toString(), 'false,true');
  });
});
