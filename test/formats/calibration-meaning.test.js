// Lens models, units, the order of cameras and image sizes: what turns a file's numbers into right or wrong metres.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { parseCalibration } from 'foveal';
import { fovealError } from '../support/pixels.js';
import { assertNear } from '../support/rig-maps.js';
import * as rigs from '../support/rigs.js';

const { FISHEYE_LEFT, FISHEYE_RIGHT, INTRINSICS, LEFT, POSE, RIGHT, STORED, VIEWS, openCvYaml } = rigs;

const refused = (message, ...args) => assert.throws(() => parseCalibration(...args), fovealError('BAD_FILE', message));
const changed = (matrices, header) => openCvYaml({ ...INTRINSICS, ...POSE, ...matrices }, header);

describe("a file's lens model", () => {
  const fourTerms = (header, D1 = FISHEYE_LEFT.distortion) => changed({ D1, D2: FISHEYE_RIGHT.distortion }, header);
  const asColumns = (text) => text.replaceAll('rows: 1\n   cols: 4', 'rows: 4\n   cols: 1');
  const lensOf = (...args) => parseCalibration(...args).raw.left.lens ?? 'pinhole';

  it('is honoured under any usual name', () => {
    const names = ['model: fisheye', 'Camera.type: "KannalaBrandt8"', 'fisheye_model: 1', 'model_type: KANNALA_BRANDT'];
    for (const name of names) assert.equal(lensOf(fourTerms(`${name}\n`)), 'fisheye', name);
    assert.equal(lensOf(asColumns(fourTerms('distortion_model: radtan\n'))), 'pinhole');
    assert.equal(lensOf(changed({}, 'model: Webcam 3000\n')), 'pinhole');
    const fisheye = (text) => text.replace(/plumb_bob|radial-tangential/, 'equidistant').replace(/, 0.0[12]\]/, ']');
    for (const texts of [rigs.ROS, rigs.EUROC]) assert.equal(lensOf(...texts.map(fisheye)), 'fisheye');
  });

  it('is refused if it cannot be rectified, or against the option', () => {
    refused(/camera_model 'omni' is not supported/, rigs.EUROC[0], rigs.EUROC[1].replace('pinhole', 'omni'));
    refused(/model_type 'MEI' is not supported/, fourTerms('model_type: MEI\n'));
    refused(/names a fisheye lens, but the option/, fourTerms('model: fisheye\n'), { lens: 'pinhole' });
    refused(/at most 4 numbers for a fisheye/, changed({}), { lens: 'fisheye' });
  });

  it('comes from the option or the terms, where it is not named', () => {
    refused(/names no lens model.* option lens/, asColumns(fourTerms()));
    for (const lens of ['pinhole', 'fisheye']) assert.equal(lensOf(asColumns(fourTerms()), { lens }), lens);
    assert.equal(lensOf(fourTerms()), 'pinhole');
    assert.equal(lensOf(asColumns(fourTerms('', [-0.28, 0.07, 0.001, 0.002]))), 'pinhole');
    assert.equal(lensOf(fourTerms('', [-0.2, 1.9, -17, 50])), 'fisheye');
  });

  it('is never made of decimal commas', () => {
    const withTerms = (terms) => `${changed({}).replace('D1:', 'unused:')}D1: ${terms}\n`;
    for (const terms of [
      '-0,28; 0,07; 0,001; 0,002',
      '-0,28 0,07 0 0',
      '[-0,28, 0,07, 0,001, 0,002]',
      '[0,1, 0,2, 0]',
    ]) {
      refused(/D1 seems to have decimal commas/, withTerms(terms));
    }
    assert.deepEqual(parseCalibration(withTerms('-0.28,0.07,0,0')).raw.left.distortion, [-0.28, 0.07, 0, 0]);
  });
});

describe("a file's lengths", () => {
  const lengthOf = (...args) => {
    const { raw, rectified, unit } = parseCalibration(...args);
    return [rectified?.baseline ?? -raw.translation[0], unit];
  };

  it('are called metres only where that is known', () => {
    const inMillimetres = (header) => changed({ T: [-125, 2, 4] }, header);
    assert.deepEqual(lengthOf(inMillimetres()), [125, undefined]);
    assert.deepEqual(lengthOf(inMillimetres(), { unit: 'mm' }), [0.125, 'm']);
    assert.deepEqual(lengthOf(inMillimetres('units: millimeters\n')), [125, undefined]);
    assert.deepEqual(lengthOf(changed({}, 'unit: m\n')), [0.125, 'm']);
    assert.deepEqual(lengthOf(JSON.stringify(STORED), { unit: 'cm' }), [0.00125, 'm']);
    refused(/lengths are in mm, but the option unit says cm/, inMillimetres('units: mm\n'), { unit: 'cm' });
    refused(/lengths are in m, but the option unit says mm/, ...rigs.ROS, { unit: 'mm' });
  });

  it("are not taken for metres in ROS's files, where the baseline is absurd", () => {
    const texts = [rigs.ROS[0], rigs.ROS[1].replace('-7,', '-7000,')];
    assert.deepEqual(lengthOf(...texts), [125, undefined]);
    assert.deepEqual(lengthOf(...texts, { unit: 'mm' }), [0.125, 'm']);
  });
});

describe("the order of a file's cameras", () => {
  const positiveTx = [rigs.ROS[0], rigs.ROS[1].replace('-7,', '7,')];

  it('is kept for a positive Tx, which means a swapped rig', () => {
    const { raw, rectified } = parseCalibration(...positiveTx);
    assert.deepEqual([raw.left, raw.right], [STORED.raw.left, STORED.raw.right]);
    assertNear(raw.translation, [0.125, 0, 0], 1e-9);
    assert.deepEqual(rectified, { ...STORED.rectified, cx: 32, disparityOffset: -2 });
  });

  it('can be reversed', () => {
    const { raw, rectified } = parseCalibration(...positiveTx, { reverse: 'translation' });
    assert.deepEqual([raw.left, rectified], [STORED.raw.left, STORED.rectified]);
    assertNear(raw.translation, [-0.125, 0, 0], 1e-9);
    const negated = parseCalibration(changed({ T: [0.125, -0.002, -0.004] }), { reverse: 'translation' });
    assert.deepEqual(negated, rigs.FROM_POSE);
    const backward = changed({ R: [0.9998, 0, -0.02, 0, 1, 0, 0.02, 0, 0.9998], T: [0.125055, -0.002, -0.0015] });
    const { rotation, translation } = parseCalibration(backward, { reverse: 'pose' }).raw;
    assertNear([...rotation, ...translation], [...POSE.R, ...POSE.T], 1e-5);
    refused(/no pose to reverse/, rigs.MIDDLEBURY, { reverse: 'pose' });
  });
});

describe("a file's sizes", () => {
  it("follow a ROS message's region and binning", () => {
    const region = 'x_offset: 8\n  y_offset: 4\n  height: 40\n  width: 48\nbinning_x: 2\nbinning_y: 2';
    const texts = rigs.ROS_MESSAGES.map((text) => text.replace('height: 0\n  width: 0', region));
    const { raw, rectified } = parseCalibration(...texts);
    assertNear({ ...raw, ...raw.left }, { width: 24, height: 20, fx: 30.75, fy: 30.125, cx: 11.375, cy: 10 }, 0);
    const views = { width: 24, height: 20, focal: 28, cx: 10.75, cy: 9.25, baseline: 0.125, disparityOffset: 1 };
    assert.deepEqual(rectified, views);
  });

  it('may differ between the cameras', () => {
    const sizesOf = ({ raw }) => [raw.width, raw.left.width, raw.right.width];
    const ros = parseCalibration(rigs.ROS[0], rigs.ROS[1].replace('width: 64', 'width: 80'));
    assert.deepEqual([...sizesOf(ros), ros.rectified.width], [undefined, 64, 80, 64]);
    const openCv = parseCalibration(changed(VIEWS, 'size1: [64, 48]\nsize2: [80, 48]\n'));
    assert.deepEqual(sizesOf(openCv), [undefined, 64, 80]);
  });
});

describe("other data sets in KITTI's layout", () => {
  const pair = rigs.KITTI_RAW.replace(/^\w+_0[01]:.*\n/gm, '');
  const expected = parseCalibration(rigs.KITTI_RAW);

  it('may number their cameras as they like, and end K with 0', () => {
    const renumbered = pair
      .replace(/^calib_time.*\n/, '')
      .replaceAll('_02', '_101')
      .replaceAll('_03', '_103');
    assert.deepEqual(parseCalibration(renumbered), expected);
    assert.deepEqual(parseCalibration(pair.replace(/^(K_.*) \S+$/gm, '$1 0')), expected);
    assert.deepEqual([expected.raw.left.fx, expected.raw.right.fx], [LEFT.fx, RIGHT.fx]);
    assert.equal(parseCalibration(rigs.KITTI_RAW, { cameras: [0, 1] }).rectified.baseline, 0.25);
  });

  it('give the true baseline where a half-size file forgot to halve Tx', () => {
    const withPlaces = (distance) =>
      parseCalibration(`${pair}T_02: 0 0 0\nT_03: ${-distance} 0 0\n`).rectified.baseline;
    assert.deepEqual([withPlaces(0.125), withPlaces(0.0625)], [0.125, 0.0625]);
  });
});
