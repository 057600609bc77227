// Rectifies a chessboard pair, and fails unless its corners end on the same rows, and where native OpenCV puts them.

import { execFileSync } from 'node:child_process';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { parseCalibration, rectify } from 'foveal';
import { load, save } from 'foveal/node';

/** In pixels. */
const MAX_VERTICAL_ERROR = 0.5;
const MAX_DISTANCE_FROM_OPENCV = 0.1;

const command = new Command('check:rectification')
  .argument('<folder>', 'left.jpg, right.jpg, intrinsics.yml (M1, D1, M2, D2), extrinsics.yml (R, T, R1, R2, P1, P2)')
  .option('--board <corners>', 'inner corners across and down', '9x6')
  .option('--python <program>', 'a Python with OpenCV', 'python3')
  .parse();
const [folder] = command.args;
const { board, python } = command.opts();

const [left, right] = await Promise.all(['left', 'right'].map((side) => load(join(folder, `${side}.jpg`))));
const [intrinsics, extrinsics] = await Promise.all(
  ['intrinsics', 'extrinsics'].map((name) => readFile(join(folder, `${name}.yml`), 'utf8')),
);
const script = fileURLToPath(new URL('../../bench/peers/chessboard.py', import.meta.url));
const scratch = await mkdtemp(join(tmpdir(), 'foveal-rectification-'));
try {
  for (const [source, text] of Object.entries({
    stored: extrinsics,
    pose: extrinsics.replace(/^(?=[RP][12]:)/gm, 'unused'),
  })) {
    const views = rectify(left, right, parseCalibration(intrinsics, text));
    await save(views.left, join(scratch, 'left.png'));
    await save(views.right, join(scratch, 'right.png'));
    const answer = execFileSync(python, ['-B', script, folder, scratch, source, board], { encoding: 'utf8' });
    const { raw, opencv, foveal, apart }: Record<string, number> = JSON.parse(answer);
    const passes = foveal < MAX_VERTICAL_ERROR && apart < MAX_DISTANCE_FROM_OPENCV;
    if (!passes) process.exitCode = 1;
    console.log(
      `${passes ? 'ok' : 'FAILED'}, from ${source === 'pose' ? 'R and T' : 'stored matrices'}: median vertical error ` +
        `${foveal.toFixed(3)} px (raw ${raw.toFixed(3)}, OpenCV ${opencv.toFixed(3)}); corners within ${apart.toFixed(3)} px of OpenCV's`,
    );
  }
} finally {
  await rm(scratch, { recursive: true });
}
