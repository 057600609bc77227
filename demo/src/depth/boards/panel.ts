// The panel that makes a calibration from pictures of a chessboard.

import { type Lens, type StereoFit, stringifyCalibration } from 'foveal';
import { element, field, onClick } from '../../page/dom.js';
import { VisitorError } from '../../page/explain.js';
import { download, onChosen, renamed } from '../../page/files.js';
import { type Notice, showNotices } from '../../page/notices.js';
import { enqueue } from '../../page/tasks.js';
import { asSentence, counted } from '../../page/words.js';
import { rigOf } from '../inputs/rig.js';
import { writeSetup } from '../panels/controls.js';
import { describeBaseline } from '../panels/rig.js';
import { refresh, setRig, source } from '../session.js';
import { annotate, discard, usableCaptures } from './album.js';
import { collectFiles, collectFrame, forgetUnpaired } from './collect.js';
import { solve } from './solve.js';

const FILE_NAME = 'calibration.json';

const panel = element('#boards');
const form = element<HTMLFormElement>('#boards form');

export function isCalibrating(): boolean {
  return !panel.hidden;
}

export function showBoards(isShown: boolean): void {
  if (isShown === isCalibrating()) return;
  panel.hidden = !isShown;
  element(isShown ? '#boards h2' : '#make-rig').focus({ preventScroll: !isShown });
}

export function addBoardFiles(files: readonly File[]): Promise<void> {
  showBoards(true);
  showNotices(element('#intake'), []);
  return collectFiles(files);
}

export async function watchForBoards(): Promise<void> {
  if (source && field(form, 'isAutomatic').checked) await collectFrame(source, false);
}

function verdictOn({ calibration, rms, rowError, views, warnings }: StereoFit, contents: string): Notice[] {
  const pairs = counted(views.filter(({ used }) => used).length, 'pair');
  const fit = `corners fit to ${rms.toFixed(2)} px, and rows line up to ${rowError.toFixed(2)} px`;
  const text = `Calibrated from ${pairs}: ${describeBaseline(calibration)}, ${fit}. Save it, as the page will not remember it.`;
  const save = { label: 'Save the calibration', apply: () => download(FILE_NAME, contents) };
  return [
    { kind: 'note', text, remedies: [save] },
    ...warnings.map((warning): Notice => ({ kind: 'warning', text: asSentence(warning) })),
  ];
}

async function calibrate(): Promise<void> {
  const millimetres = field(form, 'square').valueAsNumber;
  if (!(millimetres > 0))
    throw new VisitorError("Measure one square's side, and enter it. Every distance depends on it.");
  const usable = usableCaptures();
  const fit = solve(usable, millimetres / 1000, field(form, 'lens').value as Lens | 'auto');
  for (const [at, { rms, used }] of fit.views.entries())
    annotate(usable[at], used ? `Fits to ${rms.toFixed(2)} px` : 'Left out: it disagrees with the rest', used);
  const contents = stringifyCalibration(fit.calibration);
  setRig(rigOf([{ name: FILE_NAME, contents }]));
  // The calibration knows which camera stands where.
  writeSetup({ isSwapped: false });
  showBoards(false);
  showNotices(element('#intake'), verdictOn(fit, contents));
  await refresh();
  element('#intake').scrollIntoView({ block: 'nearest' });
}

onChosen('#board-files', addBoardFiles);
for (const side of ['left', 'right']) {
  onChosen(`#${side}-boards`, (files) =>
    addBoardFiles(files.map((file) => renamed(file, file.name.replace(/(\.\w+)?$/, ` (${side})$1`)))),
  );
}
onClick('#make-rig', () => showBoards(true));
onClick('#close-boards', () => showBoards(false));
onClick('#capture', () => enqueue('Finding the board', () => source && collectFrame(source, true)));
onClick('#calibrate', () => enqueue('Calibrating', calibrate));
onClick('#clear-boards', () => {
  discard();
  forgetUnpaired();
});
