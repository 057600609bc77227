// What is particular to Kalibr, ZED, OAK-D, NumPy and MATLAB files.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import { parseCalibration } from 'foveal';
import { iniSection, KALIBR, kalibrChain, npy, npz, OAK, oakCamera, oakJson, ZED } from '../support/maker-files.js';
import { fovealError } from '../support/pixels.js';
import { assertNear } from '../support/rig-maps.js';
import * as rigs from '../support/rigs.js';

const { FISHEYE_LEFT, FISHEYE_RIGHT, FROM_POSE, INTRINSICS, LEFT, POSE, RIGHT } = rigs;
const UNTURNED = [1, 0, 0, 0, 1, 0, 0, 0, 1];
/** A quarter turn about z, and back. */
const [QUARTER, QUARTER_BACK] = [1, -1].map((sign) => [0, -sign, 0, sign, 0, 0, 0, 0, 1]);

const refused = (message, ...args) => assert.throws(() => parseCalibration(...args), fovealError('BAD_FILE', message));

function assertPose({ raw }, rotation, translation) {
  assertNear([...raw.rotation, ...raw.translation], [...rotation, ...translation], 1e-5);
}

describe("Kalibr's chains", () => {
  it('give the pose from either kind of IMU pose', () => {
    // The IMU's y is the cameras' x, and the second camera stands 0.125 along it.
    const toImu = [0.25, 0.375].map((y) => ({ T_imu_cam: [QUARTER, [0.5, y, 0]] }));
    const fromImu = [-0.25, -0.375].map((x) => ({ T_cam_imu: [QUARTER_BACK, [x, 0.5, 0]] }));
    for (const [first, second] of [toImu, fromImu]) {
      assertPose(parseCalibration(kalibrChain([LEFT, first], [RIGHT, second])), UNTURNED, [-0.125, 0, 0]);
    }
    refused(/cam0: has no pose/, kalibrChain([LEFT], [RIGHT]));
  });

  it('give any two of more cameras', () => {
    const link = (rotation, x) => ({ T_cn_cnm1: [rotation, [x, 0, 0]] });
    const text = kalibrChain([LEFT], [RIGHT, link(UNTURNED, -0.1)], [FISHEYE_RIGHT, link(QUARTER, -0.02)]);
    assertPose(parseCalibration(text), UNTURNED, [-0.1, 0, 0]);
    assertPose(parseCalibration(text, { cameras: [0, 2] }), QUARTER, [-0.02, -0.1, 0]);
    const backward = parseCalibration(text, { cameras: [2, 0] });
    assertPose(backward, QUARTER_BACK, [0.1, -0.02, 0]);
    assert.deepEqual([backward.raw.left, backward.raw.right], [FISHEYE_RIGHT, LEFT]);
    refused(/cam3 is missing/, text, { cameras: [0, 3] });
    refused(/no numbered cameras/, ZED, { cameras: [0, 1] });
  });

  it('are refused with a model that cannot be rectified', () => {
    refused(/cam0: camera_model 'ds' is not supported/, KALIBR.replace('pinhole', 'ds'));
    refused(/cam0: distortion_model 'fov' is not supported/, KALIBR.replace('radtan', 'fov'));
  });
});

describe("a ZED's file", () => {
  it('gives the size that is asked for', () => {
    const full = parseCalibration(ZED, { width: 1920 });
    assert.deepEqual([full.raw.height, full.raw.left.fx], [1080, 2 * LEFT.fx]);
    assertPose(full, rigs.ROTATION, rigs.TRANSLATION);
    assert.equal(parseCalibration(ZED, { width: 1920, height: 1200 }).raw.right.cy, 4 * RIGHT.cy);
    refused(/views of 1280×720, 1920×1080, 1920×1200, but not of width 2560/, ZED, { width: 2560 });
  });

  it('gives the rational or fisheye model where it has one', () => {
    const withSections = (terms) => parseCalibration(ZED + iniSection('LEFT_DISTO', terms)).raw.left;
    const radial = { k1: 0.1, k2: 0.2, k3: 0.3, k4: 0.4 };
    const rational = withSections({ ...radial, k5: 0.5, k6: 0.6, p1: 0.01, p2: 0.02 });
    assert.deepEqual(rational, { ...LEFT, distortion: [0.1, 0.2, 0.01, 0.02, 0.3, 0.4, 0.5, 0.6] });
    assert.deepEqual(withSections(radial), { ...LEFT, lens: 'fisheye', distortion: [0.1, 0.2, 0.3, 0.4] });
  });

  it('is refused when cut short, or with decimal commas', () => {
    refused(/STEREO.RX_HD is missing/, ZED.slice(0, ZED.indexOf('[STEREO]')));
    refused(/LEFT_CAM_HD.fx .* decimal commas/, ZED.replaceAll('.', ','));
  });
});

describe("an OAK-D's file", () => {
  it('follows the chain of sockets in either direction', () => {
    const cameras = {
      0: oakCamera(LEFT, [1, UNTURNED, [2, 0, 0]]),
      1: oakCamera(FISHEYE_LEFT),
      2: oakCamera(FISHEYE_RIGHT, [0, UNTURNED, [5, 0, 0]]),
    };
    const calibration = parseCalibration(oakJson(cameras));
    assertPose(calibration, UNTURNED, [-0.07, 0, 0]);
    assert.deepEqual([calibration.raw.left, calibration.raw.right], [FISHEYE_LEFT, FISHEYE_RIGHT]);
    assertPose(parseCalibration(oakJson(cameras, [0, 2])), UNTURNED, [-0.05, 0, 0]);
    assertPose(parseCalibration(oakJson(cameras), { cameras: [1, 0] }), UNTURNED, [-0.02, 0, 0]);
    refused(/no extrinsics link/, oakJson({ ...cameras, 0: oakCamera(LEFT, [2, UNTURNED, [1, 0, 0]]) }));
    refused(/socket 1: cameraType is not supported/, OAK.replace('"cameraType": 0', '"cameraType": 2'));
  });

  it('honours a stated unit', () => {
    const inMillimetres = OAK.replace('"toCameraSocket": 2', '"toCameraSocket": 2, "lengthUnit": 2');
    assertPose(parseCalibration(inMillimetres), rigs.ROTATION, [-0.0125, 0.0002, 0.0004]);
  });

  it("gives the device's other sizes", () => {
    const lens = { ...LEFT, fx: 800, fy: 800, cx: 639.5, cy: 369.5 };
    const size = { width: 1280, height: 720 };
    const text = oakJson({
      1: oakCamera(lens, [2, UNTURNED, [-7.5, 0, 0]], size),
      2: oakCamera(lens, undefined, size),
    });
    const leftAt = (options) => {
      const { raw } = parseCalibration(text, options);
      return { ...raw, ...raw.left };
    };
    assertNear(leftAt({ width: 640 }), { height: 360, fx: 400, cx: 319.5, cy: 184.5 }, 0);
    assertNear(leftAt({ width: 640, height: 400 }), { height: 400, fy: 400, cx: 319.5, cy: 204.5 }, 0);
    refused(/does not say how 640×480 is cut/, text, { width: 640, height: 480 });
  });
});

describe('an .npz file', () => {
  const members = { ...INTRINSICS, ...POSE, image_size: npy(BigInt64Array.of(64n, 48n), { descr: '<i8' }) };

  it("is read like OpenCV's files, packed or not, in C's or Fortran's order", () => {
    const byColumn = [0, 3, 6, 1, 4, 7, 2, 5, 8].map((at) => POSE.R[at]);
    const R = npy(byColumn, { shape: [3, 3], isFortran: true });
    const map = npy(new Float32Array(2 ** 19), { descr: '<f4' });
    for (const level of [0, 1]) assert.deepEqual(parseCalibration(npz({ ...members, R, map }, level)), FROM_POSE);
  });

  it('may name its lens model', () => {
    const model = npy(
      Uint32Array.from('fisheye', (letter) => letter.charCodeAt(0)),
      { shape: [1], descr: '<U7' },
    );
    const fisheyes = { ...members, D1: FISHEYE_LEFT.distortion, D2: FISHEYE_RIGHT.distortion };
    assert.equal(parseCalibration(npz({ ...fisheyes, model })).raw.right.lens, 'fisheye');
    refused(/names no lens model/, npz(fisheyes));
  });

  it('is refused with objects, or cut short', () => {
    refused(/rig holds Python objects/, npz({ ...members, rig: npy([0], { descr: '|O' }) }));
    refused(/T cannot be read/, npz({ ...members, T: npy([1, 2], { shape: [3] }) }));
    refused(/not valid .npz/, npz(members).subarray(0, 900));
    refused(/give its bytes/, new TextDecoder().decode(npz(members)));
  });

  it('gives a calibration or a one-line error, however it is damaged', () => {
    const edits = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constant(255))), { minLength: 1, maxLength: 6 });
    const property = fc.property(fc.constantFrom(npz(members), npz(members, 6)), edits, (original, changes) => {
      const bytes = original.slice();
      for (const [at, value] of changes) bytes[4 + (at % (bytes.length - 4))] = value;
      try {
        assert.ok(parseCalibration(bytes).raw.left.fx > 0);
      } catch (error) {
        assert.equal(error.code, 'BAD_FILE', error.stack);
        assert.match(error.message, /^parseCalibration: [^\n]{1,400}$/);
      }
    });
    fc.assert(property, { seed: 7, numRuns: Number(process.env.FOVEAL_FUZZ_RUNS ?? 1000) });
  });
});

it('names the binary files that it cannot read, and says how to export them', () => {
  const textOf = (bytes) => new TextDecoder().decode(Buffer.from(bytes, 'latin1'));
  refused(/MATLAB .mat file.* stereoParametersToOpenCV\(p\).* jsonencode/, 'MATLAB 5.0 MAT-file, Platform: GLNXA64\0');
  refused(/one NumPy array.* numpy.savez/, textOf(npy([1])));
  refused(/pickle.* numpy.savez/, textOf('\x80\x04\x95\0'));
});
