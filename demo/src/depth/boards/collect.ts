// Fills the album, from files or from a film or camera.

import { element } from '../../page/dom.js';
import { VisitorError } from '../../page/explain.js';
import { showNotices } from '../../page/notices.js';
import { isPicture } from '../../page/pictures.js';
import { showBusy } from '../../page/tasks.js';
import { namesOf } from '../../page/words.js';
import { pairsAmong, sideOf } from '../inputs/names.js';
import { openStills, type Source } from '../inputs/source.js';
import { readSetup } from '../panels/controls.js';
import { keepFrame, pairIn } from '../stages/frame.js';
import { addCapture, usableCaptures } from './album.js';
import { type Capture, captureOf, isComplete, movementBetween } from './captures.js';

/** As shares of the picture's width: a board is still, or in a new place. */
const STILL = 0.005;
const NEW_PLACE = 0.04;

/** Pictures whose partners from the other camera have not come yet. */
let unpaired: File[] = [];
let lastSeen: Capture | undefined;
let liveCount = 0;

async function collectStills(files: readonly File[]): Promise<void> {
  const stills = await openStills(files);
  using frame = await keepFrame(stills).finally(stills.close);
  const [{ width, height }] = frame;
  const pair = pairIn(frame, width >= height ? 'side-by-side' : 'top-bottom');
  await addCapture(await captureOf(files[0].name, pair), pair);
}

/** A picture whose name gives no side is taken to hold both views. */
export async function collectFiles(files: readonly File[]): Promise<void> {
  const pictures = files.filter(isPicture);
  if (pictures.length === 0) throw new VisitorError(`There is no picture in ${namesOf(files) || 'that folder'}.`);
  const names = new Set(pictures.map(({ name }) => name));
  const sided = [...unpaired.filter(({ name }) => !names.has(name)), ...pictures.filter(sideOf)];
  const pairs = pairsAmong(sided);
  const paired = new Set(pairs.flat());
  unpaired = sided.filter((file) => !paired.has(file));
  const groups = [...pairs, ...pictures.filter((file) => !sideOf(file)).map((file) => [file])];
  const troubles =
    unpaired.length > 0 ? [`Waiting for the other camera's pictures to go with ${namesOf(unpaired)}.`] : [];
  for (const [at, group] of groups.entries()) {
    await showBusy(`Finding board ${at + 1} of ${groups.length}`);
    await collectStills(group).catch((error) => {
      if (!(error instanceof VisitorError)) throw error;
      troubles.push(error.message);
    });
  }
  showNotices(
    element('#board-notes'),
    troubles.map((text) => ({ kind: 'note', text })),
  );
}

export function forgetUnpaired(): void {
  unpaired = [];
  showNotices(element('#board-notes'), []);
}

function isWorthTaking(capture: Capture): boolean {
  if (!isComplete(capture) || !lastSeen || movementBetween(capture, lastSeen) > STILL) return false;
  return usableCaptures().every((other) => movementBetween(capture, other) > NEW_PLACE);
}

/** Unless `isAskedFor`, it takes only a board that is held still in a new place. */
export async function collectFrame(source: Source, isAskedFor: boolean): Promise<void> {
  using frame = await keepFrame(source);
  const pair = pairIn(frame, readSetup().layout);
  const capture = await captureOf(`Frame ${liveCount + 1}`, pair);
  const isTaken = isAskedFor || isWorthTaking(capture);
  lastSeen = capture;
  element('#sighting').textContent = isComplete(capture)
    ? 'Both views show the board.'
    : 'The whole board must show in both views.';
  if (!isTaken) return;
  liveCount++;
  await addCapture(capture, pair);
}
