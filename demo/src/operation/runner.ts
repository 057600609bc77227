// The page's end of the worker.

import type { Job, Outcome, Reply } from './messages.js';

/** Tracing takes milliseconds, so code that is still running after this never ends. */
const PATIENCE_MS = 2000;

let worker: Worker | undefined;
let sentPicture: ImageBitmap | undefined;

/** The next job starts a new worker, on the device that it names. */
export function stopWorker(): void {
  worker?.terminate();
  [worker, sentPicture] = [undefined, undefined];
}

/** One job at a time. */
export function runInWorker({ picture, ...job }: Required<Job>): Promise<Outcome> {
  const { promise, resolve } = Promise.withResolvers<Outcome>();
  const giveUp = (mistake: string): void => {
    stopWorker();
    resolve({ mistake });
  };
  let timer: number | undefined;
  worker ??= new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
  worker.onerror = ({ message }) => giveUp(message ?? 'This browser could not start the worker that runs your code.');
  worker.onmessage = ({ data }: MessageEvent<Reply>) => {
    clearTimeout(timer);
    if (data === 'tracing') timer = setTimeout(giveUp, PATIENCE_MS, 'The code did not finish. Does a loop never end?');
    else if (data !== 'traced') resolve(data);
  };
  worker.postMessage({ ...job, picture: picture === sentPicture ? undefined : picture } satisfies Job);
  sentPicture = picture;
  return promise;
}
