// Chessboards as both cameras saw them.

import { type Chessboard, draw, findChessboard, type Point, resize } from 'foveal';
import { make } from '../../page/dom.js';
import type { Size } from '../../page/words.js';
import type { Pair } from '../stages/frame.js';

export interface Capture {
  readonly name: string;
  /** Of the left picture and the right one. */
  readonly sizes: readonly Size[];
  /** Undefined where the whole board does not show. */
  readonly boards: readonly (Chessboard | undefined)[];
}

const THUMBNAIL_WIDTH = 160;

export async function captureOf(name: string, pair: Pair): Promise<Capture> {
  const boards = [await findChessboard(pair[0]), await findChessboard(pair[1])];
  return { name, sizes: pair.map(({ width, height }) => ({ width, height })), boards };
}

export function isComplete({ boards }: Capture): boolean {
  return boards.every((board) => board);
}

/** The left picture, with the corners that were found. */
export async function thumbnailOf([left]: Pair, { boards: [board] }: Capture): Promise<HTMLCanvasElement> {
  const canvas = make('canvas', {});
  await draw(resize(left, { width: THUMBNAIL_WIDTH }), canvas);
  const pen = Object.assign(canvas.getContext('2d') as CanvasRenderingContext2D, { fillStyle: '#ff2d95' });
  const scale = THUMBNAIL_WIDTH / left.width;
  for (const { x, y } of board?.corners ?? []) pen.fillRect(scale * x - 1, scale * y - 1, 2, 2);
  return canvas;
}

/** How far the left board's corners have moved at most, as a share of the picture's width. */
export function movementBetween(a: Capture, b: Capture): number {
  const [ours, theirs] = [a, b].map(({ boards: [board] }) => board?.corners ?? []);
  const toNearest = ({ x, y }: Point): number =>
    Math.min(...theirs.map((other) => Math.hypot(other.x - x, other.y - y)));
  return Math.max(...ours.map(toNearest)) / a.sizes[0].width;
}
