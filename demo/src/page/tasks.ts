// The page does one thing at a time, says that it is busy, and shows what went wrong.

import { FovealError } from 'foveal';
import { element } from './dom.js';
import { explain } from './explain.js';
import { type Remedy, showNotices } from './notices.js';

type Task = () => unknown;

const problem = element('#problem');
const waiting = new Set<Task>();
let last: Promise<unknown> = Promise.resolve();
let unfinished = 0;

const DISMISS: Remedy = { label: 'Dismiss', apply: () => showNotices(problem, []) };
const RESTART: Remedy = { label: 'Start again', apply: () => element('#device').dispatchEvent(new Event('change')) };

function report(error: unknown): void {
  const isLost = error instanceof FovealError && error.code === 'DEVICE_LOST';
  showNotices(problem, [{ kind: 'error', text: explain(error), remedies: [isLost ? RESTART : DISMISS] }]);
}

/** Waits for the words to be painted, because work on the page's own thread may follow. */
export function showBusy(activity: string): Promise<void> {
  element('#busy').textContent = `${activity}…`;
  return new Promise((resolve) => (document.hidden ? resolve() : requestAnimationFrame(() => setTimeout(resolve))));
}

/** For work that the visitor did not ask for, such as a film's next frame. A task that is already waiting runs once. */
export function enqueueQuietly(task: Task): void {
  if (waiting.has(task)) return;
  waiting.add(task);
  last = last
    .then(() => {
      waiting.delete(task);
      return task();
    })
    .catch(report);
}

/** For what the visitor asked for. A task that is already waiting runs once, so a slider leaves no backlog. */
export function enqueue(activity: string, task: Task): void {
  if (waiting.has(task)) return;
  unfinished++;
  document.body.ariaBusy = 'true';
  DISMISS.apply();
  enqueueQuietly(() => showBusy(activity));
  enqueueQuietly(task);
  enqueueQuietly(() => {
    if (--unfinished > 0) return;
    document.body.ariaBusy = 'false';
    element('#busy').textContent = '';
  });
}
