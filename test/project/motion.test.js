// The motion-detection example.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { MotionDetector } from '../../examples/motion/detector.js';
import { Scene } from '../../examples/motion/scene.js';
import { countWork, onEachDevice } from '../support/devices.js';

const SIZE = { width: 330, height: 200 };

/** The blur moves an edge by up to this many pixels. */
const SLACK = 2;

const edgesOf = ({ x, y, width, height }) => [x, y, x + width, y + height];

onEachDevice('motion detection', (device) => {
  const scene = new Scene(SIZE);

  it('boxes each mover, and nothing in a still scene', async () => {
    const detector = new MotionDetector({ ...SIZE, device });
    const bytes = scene.frame(0);
    assert.deepEqual(await detector.detect(bytes), []);
    for (let index = 1; index < 50; index++) {
      const blobs = await detector.detect(scene.frame(index, bytes));
      if (index < 5) continue;
      const [found, expected] = [blobs, scene.boxes(index)].map((boxes) => boxes.flatMap(edgesOf));
      const isNear =
        found.length === expected.length && found.every((edge, at) => Math.abs(edge - expected[at]) <= SLACK);
      assert.ok(isNear, `frame ${index}: got ${found}, expected ${expected}`);
    }
    detector.dispose();
  });

  it('allocates and compiles nothing after the first frames', async () => {
    const detector = new MotionDetector({ ...SIZE, device });
    const play = async (from, to) => {
      for (let index = from; index < to; index++) await detector.detect(scene.frame(index));
    };
    // By now the pool has also let go of what other tests left in it.
    await play(0, 70);
    const settled = device.memory();
    const { compiles } = await countWork(device, () => play(70, 300));
    assert.deepEqual({ ...device.memory(), compiles }, { ...settled, compiles: 0 });
    detector.dispose();
    assert.equal(device.memory().used, 0);
  });
});

it('runs the motion example as a script', async () => {
  const script = fileURLToPath(new URL('../../examples/motion/main.js', import.meta.url));
  const env = { ...process.env, FOVEAL_DEVICE: 'wasm' };
  const { stdout } = await promisify(execFile)(process.execPath, [script, '12'], { env });
  assert.match(stdout, /^frame 12: .*(\d+×\d+ at \(\d+, \d+\).*){3}$/m);
});
