import { matchTemplate, type Pixels } from 'foveal';
import { elementAt, FULL_HD, noise, spotCheck } from '../data.js';
import type { OpenCvJs, Row } from '../row.js';

const SIZES = [8, 16, 32, 64, 128, 256];

const CUDA_TARGETS: Record<number, number> = { 16: 0.2, 64: 0.4 };

const SOURCE = { x: 1200, y: 700 };

function imageAndPiece(size: number): Pixels[] {
  const image = noise('u8', FULL_HD);
  const data = Uint8Array.from({ length: size * size }, (_, at) =>
    elementAt(image, SOURCE.x + (at % size), SOURCE.y + Math.floor(at / size)),
  );
  return [image, { ...image, data, width: size, height: size }];
}

function correlationCoefficient(image: Pixels, template: Pixels, left: number, top: number): number {
  let [i, t, ii, tt, it] = [0, 0, 0, 0, 0];
  for (let y = 0; y < template.height; y++) {
    for (let x = 0; x < template.width; x++) {
      const [a, b] = [elementAt(image, left + x, top + y), elementAt(template, x, y)];
      [i, t, ii, tt, it] = [i + a, t + b, ii + a * a, tt + b * b, it + a * b];
    }
  }
  const count = template.data.length;
  return (count * it - i * t) / Math.sqrt((count * ii - i * i) * (count * tt - t * t));
}

function withOpenCvJs(cv: OpenCvJs, [image, template]: OpenCvJs[]): () => void {
  const scores = new cv.Mat();
  return () => cv.matchTemplate(image, template, scores, cv.TM_CCOEFF_NORMED);
}

function matchRow(processor: Row['processor'], size: number): Row {
  const cuda = processor === 'gpu' ? CUDA_TARGETS[size] : undefined;
  return {
    name: `ccoeffNormed 1080p u8, ${size}×${size}`,
    processor,
    inputs: () => imageAndPiece(size),
    run: ([image, template]) => matchTemplate(image, template),
    check(scores: Pixels, [image, template]) {
      spotCheck(scores, (x, y) => correlationCoefficient(image, template, x, y), 1e-6);
      if (elementAt(scores, SOURCE.x, SOURCE.y) !== 1) throw new Error('the piece does not score 1 where it was cut');
    },
    targets: cuda ? { cuda } : undefined,
    opencvJs: processor === 'cpu' ? withOpenCvJs : undefined,
  };
}

export const rows: Row[] = (['gpu', 'cpu'] as const).flatMap((processor) =>
  SIZES.map((size) => matchRow(processor, size)),
);
