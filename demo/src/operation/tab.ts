// The tab that runs a `defineOperation` as it is typed.

import { device } from '../page/device.js';
import { element, field, onClick } from '../page/dom.js';
import { download, onChosen, onDropped, pngOf } from '../page/files.js';
import { showNotices } from '../page/notices.js';
import { decode, firstPicture } from '../page/pictures.js';
import { sampleFile } from '../page/sample.js';
import { enqueue } from '../page/tasks.js';
import { showTime } from '../page/timing.js';
import { describeSize } from '../page/words.js';
import { EXAMPLES } from './examples.js';
import { runInWorker, stopWorker } from './runner.js';

const TYPING_PAUSE_MS = 300;

const tab = element('#operation');
const form = element<HTMLFormElement>('#operation form');
const canvas = element<HTMLCanvasElement>('#result');
const [example, editor, amount] = ['example', 'code', 'amount'].map((name) => field(form, name));

/** Edits outlast a look at another example. */
const drafts = { ...EXAMPLES };
let picture: ImageBitmap | undefined;
let pause: number | undefined;

/** After a mistake, the last picture stays. */
async function run(): Promise<void> {
  picture ??= await decode(await sampleFile('left.png'));
  const job = { code: editor.value, amount: amount.valueAsNumber, deviceKind: device.kind, picture };
  const outcome = await runInWorker(job);
  showNotices(element('#mistake'), 'mistake' in outcome ? [{ kind: 'error', text: outcome.mistake }] : []);
  if ('mistake' in outcome) return showTime(tab, undefined, 'The picture is from the last code that ran.');
  const { width, height } = outcome.picture;
  Object.assign(canvas, { width, height }).getContext('2d')?.drawImage(outcome.picture, 0, 0);
  outcome.picture.close();
  showTime(tab, outcome.timing, `${describeSize(canvas)} on ${device.kind}`);
}

async function open(files: File[]): Promise<void> {
  const opened = await firstPicture(files);
  picture?.close();
  picture = opened;
  await run();
}

example.append(...Object.keys(EXAMPLES).map((title) => new Option(title)));
editor.value = drafts[example.value];
form.addEventListener('input', ({ target }) => {
  if (target === example) editor.value = drafts[example.value];
  drafts[example.value] = editor.value;
  clearTimeout(pause);
  if (target === editor) pause = setTimeout(enqueue, TYPING_PAUSE_MS, 'Running', run);
  else enqueue('Running', run);
});
onChosen('#operation [type=file]', open);
onDropped(tab, open);
onClick('#save-result', () => enqueue('Saving', async () => download('result.png', await pngOf(canvas))));

export function startOperation(): Promise<void> {
  stopWorker();
  return run();
}
