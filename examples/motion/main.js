// node examples/motion/main.js [FRAMES]: detects motion in a made-up 1080p video, and reports the time and the memory.

import { openDevice } from 'foveal';
import { MotionDetector } from './detector.js';
import { Scene } from './scene.js';

const SIZE = { width: 1920, height: 1080 };
const REPORTS = 10;

const frames = Number(process.argv[2] ?? 200);
if (!Number.isInteger(frames) || frames < 1) throw new Error('FRAMES must be a whole number of at least 1');

const device = await openDevice(process.env.FOVEAL_DEVICE);
const detector = new MotionDetector({ ...SIZE, device });
const scene = new Scene(SIZE);
const bytes = scene.frame(0);
const megabytes = (count) => `${(count / 1e6).toFixed(1)} MB`;
console.log(device.name);

let times = [];
for (let index = 0; index < frames; index++) {
  scene.frame(index, bytes);
  const start = performance.now();
  const blobs = await detector.detect(bytes);
  times.push(performance.now() - start);
  if (times.length < frames / REPORTS && index < frames - 1) continue;

  const median = times.sort((a, b) => a - b)[times.length >> 1];
  const { used, pooled } = device.memory();
  const memory = `${megabytes(used + pooled)} on the device, ${megabytes(process.memoryUsage.rss())} in the process`;
  const boxes = blobs.map(({ x, y, width, height }) => `${width}×${height} at (${x}, ${y})`);
  console.log(`frame ${index + 1}: ${median.toFixed(2)} ms, ${memory}; ${boxes.join(', ')}`);
  times = [];
}
detector.dispose();
await device.close();
