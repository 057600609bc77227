// From captures to a calibration.

import { type Chessboard, calibrateStereo, type Lens, type StereoFit } from 'foveal';
import { describeSize } from '../../page/words.js';
import { type Capture, isComplete } from './captures.js';

/** Captures of one kind can be solved together. */
function kindOf({ sizes, boards }: Capture): string {
  return [...sizes.map(describeSize), ...boards.map((board) => `${board?.columns}×${board?.rows}`)].join();
}

/** Those that show the commonest board, in pictures of the commonest size. */
export function usableAmong(captures: readonly Capture[]): Capture[] {
  const agreeing = captures
    .filter(isComplete)
    .filter(({ boards: [left, right] }) => left?.corners.length === right?.corners.length);
  return [...Map.groupBy(agreeing, kindOf).values()].reduce(
    (most, group) => (group.length > most.length ? group : most),
    [],
  );
}

/** `square` is in metres. */
export function solve(usable: readonly Capture[], square: number, lens: Lens | 'auto'): StereoFit {
  const boards = usable.map((capture) => capture.boards as Chessboard[]);
  const views = boards.map(([left, right]) => ({ left: left.corners, right: right.corners }));
  const [{ columns, rows }] = boards[0];
  const [size, rightSize] = usable[0].sizes;
  return calibrateStereo(views, { columns, rows, square, lens, ...size, rightSize });
}
