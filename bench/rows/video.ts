// The motion-detection example, from a frame's bytes on the host to its boxes.

import type { Device, FoundBlob, Image, Pixels } from 'foveal';
import { FULL_HD } from '../data.js';
import type { Row } from '../row.js';

const example = (name: string) => import(new URL(`../../../examples/motion/${name}.js`, import.meta.url).href);
const [{ MotionDetector }, { Scene }] = await Promise.all([example('detector'), example('scene')]);

const { width, height } = FULL_HD;

/** The empty scene, then frames to play in a loop. They lie far enough apart not to burn into the background. */
const FRAMES = [0, 10, 20, 30, 40, 50];

const loopAt = (count: number): number => 1 + (count % (FRAMES.length - 1));

function frames(): Pixels[] {
  const scene = new Scene(FULL_HD);
  return FRAMES.map((index) => ({
    data: scene.frame(index),
    dtype: 'u8',
    width,
    height: 1.5 * height,
    channels: 1,
    batch: 1,
  }));
}

interface Detection {
  readonly frame: number;
  readonly blobs: FoundBlob[];
}

/** One for each measurement, which has its own kept inputs. */
const players = new WeakMap<Image[], { detector: { detect(bytes: unknown): Promise<FoundBlob[]> }; count: number }>();

async function detectNext(kept: Image[], device: Device, inputs: Pixels[]): Promise<Detection> {
  const player = players.get(kept) ?? { detector: new MotionDetector({ width, height, device }), count: 0 };
  if (!players.has(kept)) await player.detector.detect(inputs[0].data);
  players.set(kept, player);
  const frame = loopAt(player.count++);
  return { frame, blobs: await player.detector.detect(inputs[frame].data) };
}

function check({ frame, blobs }: Detection): void {
  const boxes: FoundBlob[] = new Scene(FULL_HD).boxes(FRAMES[frame]);
  const sides = ['x', 'y', 'width', 'height'] as const;
  const isNear = (box: FoundBlob, at: number): boolean =>
    sides.every((side) => Math.abs(box[side] - blobs[at][side]) <= 4);
  if (blobs.length !== boxes.length || !boxes.every(isNear)) throw new Error(`found ${JSON.stringify(blobs)}`);
}

const opencvJs: Row['opencvJs'] = (cv, inputs) => {
  const lumas = inputs.map((frame) => frame.roi(new cv.Rect(0, 0, width, height)));
  const [background, mask, labels, stats, centroids] = Array.from({ length: 5 }, () => new cv.Mat());
  const square = cv.Mat.ones(5, 5, cv.CV_8U);
  lumas[0].convertTo(background, cv.CV_32F);
  let count = 0;
  return () => {
    const luma = lumas[loopAt(count++)];
    background.convertTo(mask, cv.CV_8U);
    cv.absdiff(luma, mask, mask);
    cv.GaussianBlur(mask, mask, new cv.Size(0, 0), 2);
    cv.threshold(mask, mask, 25, 255, cv.THRESH_BINARY);
    cv.morphologyEx(mask, mask, cv.MORPH_OPEN, square);
    cv.connectedComponentsWithStats(mask, labels, stats, centroids);
    cv.addWeighted(luma, 0.02, background, 0.98, 0, background, cv.CV_32F);
  };
};

const motion = {
  name: 'motion detection, 1080p NV12, bytes to boxes',
  inputs: frames,
  run: detectNext,
  check,
};

export const rows: Row[] = [
  { ...motion, processor: 'gpu', targets: { cuda: 0.35 } },
  { ...motion, processor: 'cpu', opencvJs },
];
