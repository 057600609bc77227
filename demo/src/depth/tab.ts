// The Depth tab: what each of its buttons does.

import { element, onClick } from '../page/dom.js';
import { onChosen, onDropped } from '../page/files.js';
import { type Notice, showNotices } from '../page/notices.js';
import { isPicture } from '../page/pictures.js';
import { sampleFile } from '../page/sample.js';
import { enqueue } from '../page/tasks.js';
import { namesOf } from '../page/words.js';
import { addBoardFiles, isCalibrating, showBoards, watchForBoards } from './boards/panel.js';
import { openCameras } from './inputs/cameras.js';
import { type Intake, takeIn } from './inputs/intake.js';
import { type Rig, rigAmong } from './inputs/rig.js';
import { openStills, type Source, sizeOf } from './inputs/source.js';
import { cameraForm, offerCameras, readCameraChoice } from './panels/cameras.js';
import { matchForm, setupForm } from './panels/controls.js';
import { paintKeys } from './panels/maps.js';
import { play } from './panels/player.js';
import { matchNextFrame, rematch } from './pipeline.js';
import { hasOwnRig, refresh, setRig, setSource, source } from './session.js';
import { requireOneSize } from './stages/views.js';

/** With this many pictures to spare, the visitor may have brought chessboards. */
const MANY_PICTURES = 4;

function use(next: Source, rigOfSample?: Rig): void {
  setSource(next, rigOfSample);
  cameraForm.hidden = true;
  showNotices(element('#intake'), []);
  play(next, () => (isCalibrating() ? watchForBoards() : matchNextFrame()));
}

function intakeNotices(files: readonly File[], { unused, refusal }: Intake): Notice[] {
  const apply = (): void => enqueue('Opening', () => addBoardFiles(files));
  const remedies =
    unused.filter(isPicture).length >= MANY_PICTURES ? [{ label: 'Calibrate from them all', apply }] : [];
  const notices: Notice[] = [];
  if (refusal) notices.push({ kind: 'warning', text: `The calibration could not be read. ${refusal}` });
  if (unused.length > 0) notices.push({ kind: 'note', text: `Not used: ${namesOf(unused)}.`, remedies });
  return notices;
}

async function openFiles(files: readonly File[]): Promise<void> {
  const intake = await takeIn(files);
  const { source: next, rig } = intake;
  if (next && !rig && !hasOwnRig()) requireOneSize(next.name, next.pictures.map(sizeOf));
  if (next) use(next);
  if (rig) setRig(rig);
  showNotices(element('#intake'), intakeNotices(files, intake));
  if (!next || next.files) showBoards(false);
  await refresh();
}

async function openSample(): Promise<void> {
  const [left, right, calibration] = await Promise.all(
    (['left.png', 'right.png', 'calib.txt'] as const).map(sampleFile),
  );
  use(await openStills([left, right]), await rigAmong([calibration]));
  await refresh();
}

async function openCamera(): Promise<void> {
  // A camera that is open cannot change its mode.
  if (!cameraForm.hidden) source?.close();
  use(await openCameras(readCameraChoice()));
  cameraForm.hidden = false;
  await offerCameras();
  await refresh();
}

async function removeRig(): Promise<void> {
  setRig(undefined);
  showNotices(element('#intake'), []);
  await refresh();
}

const matchAgain = (): Promise<void> => rematch();

onChosen('#files', openFiles);
onChosen('#rig-files', openFiles);
onChosen('#other-view', (files) => openFiles([...(source?.files ?? []), ...files]));
onDropped(element('#depth'), (files) => (isCalibrating() ? addBoardFiles(files) : openFiles(files)));
onClick('#sample', () => enqueue('Opening', openSample));
onClick('#camera', () => enqueue('Starting the camera', openCamera));
onClick('#stop-camera', () => enqueue('Opening', openSample));
onClick('#remove-rig', () => enqueue('Matching', removeRig));
cameraForm.addEventListener('change', () => enqueue('Starting the camera', openCamera));
setupForm.addEventListener('change', (event) => {
  if ((event.target as HTMLInputElement).type !== 'file') enqueue('Matching', refresh);
});
matchForm.addEventListener('input', () => enqueue('Matching', matchAgain));

export async function startDepth(): Promise<void> {
  await paintKeys();
  await (source ? refresh() : openSample());
}
