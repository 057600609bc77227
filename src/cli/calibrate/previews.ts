// Pictures by which to judge a calibration. Each shows the two cameras side by side.

import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Size } from '../../camera/calibration.js';
import { type Corners, outermost } from '../../camera/solver/board.js';
import type { StereoFit } from '../../camera/solver/calibrate.js';
import type { Device } from '../../devices/device.js';
import { read } from '../../engine/run/read.js';
import { attempt } from '../../files/paths.js';
import { encodePixels } from '../../files/save.js';
import type { Checks } from '../../image/checks.js';
import type { Image } from '../../image/image.js';
import { times } from '../../image/integers.js';
import type { Point } from '../../image/point.js';
import { type Drawing, drawShapes } from '../../ops/draw/draw-shapes.js';
import { full } from '../../ops/layout/generate.js';
import { rectify } from '../../ops/stereo/rectify.js';
import { identityOf, type OutputGuard, writeOutputs } from '../outputs.js';
import type { PairSource, RawViews } from '../pairs/pair.js';
import { asRgbBytes, sideBySide } from '../pictures.js';
import type { Sighting } from './sighting.js';

const COLORS = { used: [0, 220, 0], dropped: [255, 40, 40], start: [255, 0, 255], outline: [190, 205, 230] };
const [PAPER, RULE] = [255, 0];
const ROW_LINES = 16;

function joinedViews({ left, right }: RawViews): Image {
  return sideBySide(asRgbBytes(left), asRgbBytes(right));
}

/** Each camera's corners, where they lie in the joined picture. */
function joinedCorners({ left, right, sizes }: Sighting): Corners[] {
  return [left, right.map(({ x, y }) => ({ x: x + sizes[0].width, y }))];
}

function penFor({ height }: Size): number {
  return Math.ceil(height / 600);
}

/** Rings leave the corners themselves in sight. */
function cornerMarks(sighting: Sighting, isUsed: boolean): Drawing[] {
  const thickness = penFor(sighting.sizes[0]);
  return joinedCorners(sighting).flatMap((corners) =>
    corners.map((center, at) => ({
      circle: { center, radius: 2 + 2 * thickness },
      color: at === 0 ? COLORS.start : COLORS[isUsed ? 'used' : 'dropped'],
      thickness,
    })),
  );
}

function coverageOf(sightings: readonly Sighting[], isUsed: (at: number) => boolean): Image {
  const [{ pattern, sizes }] = sightings;
  const [width, height] = [sizes[0].width + sizes[1].width, Math.max(sizes[0].height, sizes[1].height)];
  const pen = penFor(sizes[0]);
  const boards = sightings.flatMap((sighting, at) =>
    joinedCorners(sighting).map((corners) => ({ corners, color: COLORS[isUsed(at) ? 'used' : 'dropped'] })),
  );
  const dot = (center: Point, color: number[]): Drawing => ({ circle: { center, radius: 2 * pen }, color, fill: true });
  return drawShapes(full(PAPER, { dtype: 'u8', width, height, channels: 3 }), [
    ...boards.map(({ corners }) => ({ polygon: outermost(pattern).map((at) => corners[at]), color: COLORS.outline })),
    ...boards.flatMap(({ corners, color }) => corners.map((corner) => dot(corner, color))),
    ...sizes.map((size, side) => ({ box: { x: side * sizes[0].width, y: 0, ...size }, color: RULE, thickness: pen })),
  ]);
}

/** With lines along which both views should show the same things. */
function ruled(picture: Image): Image {
  const { width, height } = picture;
  const rows = times(ROW_LINES, (at) => Math.round(((at + 0.5) * height) / ROW_LINES));
  const lines = rows.map((y) => ({ line: [0, width].map((x) => ({ x, y })), color: COLORS.used }));
  return drawShapes(picture, lines);
}

export class Previews {
  readonly #check: Checks;
  readonly #folder: string;
  readonly #guard: OutputGuard;

  private constructor(check: Checks, folder: string, guard: OutputGuard) {
    this.#check = check;
    this.#folder = folder;
    this.#guard = guard;
  }

  static async open(check: Checks, folder: string, source: PairSource, guard: OutputGuard): Promise<Previews> {
    // They would pass for pictures of the board in the next run.
    if (source.folders.map(identityOf).includes(identityOf(folder))) {
      throw check.error('INVALID_ARGUMENT', `the output folder '${folder}' is also an input folder`);
    }
    await attempt(check, `make the folder '${folder}'`, () => mkdir(folder, { recursive: true }));
    return new Previews(check, folder, guard);
  }

  /** Without a fit there is no rectified pair, but the rest shows why there is none. */
  async write(sightings: readonly Sighting[], fit: StereoFit | undefined, device: Device): Promise<void> {
    const isUsed = (at: number): boolean => fit?.views[at].used ?? true;
    await this.#save('coverage.png', coverageOf(sightings, isUsed), device);
    for (const [at, sighting] of sightings.entries()) {
      const picture = drawShapes(joinedViews(await sighting.pair.load()), cornerMarks(sighting, isUsed(at)));
      await this.#save(`corners-${sighting.pair.name}.jpg`, picture, device);
    }
    if (!fit) return;
    const { left, right } = await sightings[fit.views.findIndex(({ used }) => used)].pair.load();
    await this.#save('rectified.png', ruled(joinedViews(rectify(left, right, fit.calibration))), device);
  }

  async #save(name: string, picture: Image, device: Device): Promise<void> {
    const path = join(this.#folder, name);
    await this.#guard.claim([path]);
    const bytes = await encodePixels(await read(picture, { device }), name.endsWith('.png') ? 'png' : 'jpeg');
    await writeOutputs(this.#check, [{ path, bytes }]);
  }
}
