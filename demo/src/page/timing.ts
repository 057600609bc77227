export interface Timing {
  readonly milliseconds: number;
  /** It may include compiling kernels. */
  readonly isFirstRun?: boolean;
}

type Timed<T> = readonly [result: T, timing: Timing];

/** Milliseconds beyond which a run is not worth repeating for its time alone. */
const TOO_SLOW_TO_REPEAT = 3000;

export async function timed<T>(job: () => Promise<T>): Promise<Timed<T>> {
  const start = performance.now();
  return [await job(), { milliseconds: performance.now() - start }];
}

/** Times a second run where it can. */
export async function timedWarm<T>(job: () => Promise<T>): Promise<Timed<T>> {
  const [result, { milliseconds }] = await timed(job);
  return milliseconds < TOO_SLOW_TO_REPEAT ? timed(job) : [result, { milliseconds, isFirstRun: true }];
}

export function showTime(tab: HTMLElement, timing: Timing | undefined, summary: string): void {
  const [time, words] = tab.querySelectorAll('.timing span');
  time.textContent = timing ? `${timing.milliseconds.toFixed(timing.milliseconds < 100 ? 1 : 0)} ms` : '–';
  words.textContent = timing?.isFirstRun ? `${summary}, with any compiling` : summary;
}
