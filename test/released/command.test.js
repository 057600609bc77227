// Every released flag, and every field of every --json output. A release adds lines here, and changes none.

import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { it } from 'node:test';
import { foveal } from '../support/command.js';
import { scratchFolder } from '../support/folders.js';
import { savePair, saveTruth } from '../support/pair-files.js';

const typed = (type, names) => Object.fromEntries(names.split(' ').map((name) => [name, type]));

const PAIR = {
  ...typed('string', 'left right device'),
  ...typed('number', 'width height minDisparity disparities milliseconds density'),
  outputs: ['string'],
  score: typed('number', 'bad meanError density'),
};
const ERROR = { error: typed('string', 'code message') };

/** `fields` holds the name of each field's type. Of a list, it describes the first item. */
function assertFields(value, fields, path = 'output') {
  if (typeof fields === 'string') assert.equal(typeof value, fields, path);
  else for (const [name, field] of Object.entries(fields)) assertFields(value?.[name], field, `${path}.${name}`);
}

async function recordsOf(line, status, cwd) {
  const result = await foveal([...line.split(' '), '--device', 'wasm', '--json'], { cwd });
  assert.equal(result.status, status, result.stderr);
  return result.records();
}

async function scene(test) {
  const path = scratchFolder(test);
  await savePair(path('left/a.png'), path('right/a.png'), 5);
  await saveTruth(path('truth/a.pfm'), 5);
  writeFileSync(path('rig.json'), '{ "rectified": { "focal": 100, "baseline": 1 } }');
  return path;
}

it('keeps the flags and fields of stereo on a pair', async (test) => {
  const path = await scene(test);
  const outputs = '-o a.pfm --output a.png --preview b.png --depth b.pfm --cloud b.ply';
  const matching = '--disparities 16 --min-disparity 1 --paths 4 --fill --calibration rig.json --kitti-cameras gray';
  const scoring = '--truth truth/a.pfm --truth-scale 1 --tolerance kitti';
  const [report] = await recordsOf(`stereo left/a.png right/a.png ${outputs} ${matching} ${scoring}`, 0, path());
  assertFields(report, PAIR);
  for (const name of ['a.pfm', 'a.png', 'b.png', 'b.pfm', 'b.ply']) assert.ok(existsSync(path(name)), name);
});

it('keeps the flags and fields of stereo on folders', async (test) => {
  const path = await scene(test);
  for (const side of ['left', 'right']) writeFileSync(path(side, 'b.png'), 'damaged');
  const flags = '-o maps --format png --resume --shard 1/1 --disparities 16 --paths 8 --truth truth --tolerance 2';
  const [report, failure] = await recordsOf(`stereo left right ${flags}`, 2, path());
  assertFields(report, PAIR);
  assertFields(failure, { ...ERROR, ...typed('string', 'left right') });
});

it('keeps the flags and fields of find', async (test) => {
  const path = await scene(test);
  for (const scales of ['1,1.5', '1..1.1']) {
    const flags = `--scales ${scales} --min-score 0.9 --limit 1 --preview found.png`;
    const [found] = await recordsOf(`find left/a.png left/a.png ${flags}`, 0, path());
    assertFields(found, { matches: [typed('number', 'x y width height score scale')] });
  }
  assert.deepEqual((await recordsOf('find left/a.png right/a.png --min-score 1', 1, path()))[0].matches, []);
});

it('keeps the fields of devices and of errors, --help and --version', async () => {
  const [{ devices }] = await recordsOf('devices', 0);
  for (const kind of ['cuda', 'webgpu', 'wasm']) {
    const listing = devices.find((device) => device.kind === kind);
    assertFields(listing, {
      name: 'string',
      available: 'boolean',
      ...(listing?.available ? {} : { reason: 'string' }),
    });
  }
  assertFields((await recordsOf('find', 2))[0], ERROR);
  for (const flag of ['-h', '--help']) assert.match((await foveal([flag])).stdout, /^Usage: foveal/);
  for (const flag of ['-V', '--version']) assert.match((await foveal([flag])).stdout, /^\d+\.\d+\.\d+/);
});
