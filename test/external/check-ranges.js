// Checks that the estimated range covers the ground truth of every pair under a folder, that no pair is found at
// fault, and that each is found swapped when it is. A pair's folder has left.png, right.png and meta.json.
//   node test/external/check-ranges.js FOLDER

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { estimateDisparityRange, read } from 'foveal';
import { load, loadDisparity } from 'foveal/node';
import { Checks } from '../../dist/modules/image/checks.js';
import { diagnosePair } from '../../dist/modules/ops/stereo/survey/diagnose.js';

const [folder] = process.argv.slice(2);
const faultOf = async (left, right, range) => (await diagnosePair(new Checks('check'), left, right, { range })).fault;

for (const name of readdirSync(folder)) {
  const meta = JSON.parse(readFileSync(join(folder, name, 'meta.json'), 'utf8'));
  const [left, right] = await Promise.all(['left.png', 'right.png'].map((file) => load(join(folder, name, file))));
  const { data } = await read(await loadDisparity(join(folder, name, meta.truth), { scale: meta.truthScale }));
  const known = data.filter(Number.isFinite).sort();
  const [min, max] = [known[0], known.at(-1)];
  const { minDisparity: first, disparities } = await estimateDisparityRange(left, right);
  const last = first + disparities - 1;
  const problems = [
    (first > min || last < max) && 'MISSES THE TRUTH',
    (await faultOf(left, right, { minDisparity: 0, disparities: meta.disparities })) && 'FALSE ALARM',
    (await faultOf(right, left))?.kind !== 'swapped' && 'SWAP NOT SEEN',
  ].filter(Boolean);
  if (problems.length > 0) process.exitCode = 1;
  const truth = `${min.toFixed(1)} to ${max.toFixed(1)}`;
  console.log(`${name}: truth ${truth}, estimate ${first} to ${last}: ${problems.join(', ') || 'ok'}`);
}
