// foveal stereo on folders of frames, a film or a camera.

import { mkdir } from 'node:fs/promises';
import type { Device } from '../../devices/device.js';
import { attempt } from '../../files/paths.js';
import { deviceFor } from '../options.js';
import { allExist, OutputGuard } from '../outputs.js';
import { overlap } from '../overlap.js';
import type { Pair } from '../pairs/pair.js';
import { Progress } from '../progress.js';
import { canPrint, printResult, reportError } from '../terminal.js';
import { inputsOf, type Job } from './job.js';
import { outputFolders, outputsOf, pathsOf, requireSeparateFolders } from './outputs/paths.js';
import { computePair, type LoadedPair, loadPair, writePair } from './pair.js';
import { describeFrame, frameCount, Tally } from './summary.js';

/** Enough to fill Node's four file threads on both sides of the device. */
const FRAMES_UNDER_WAY = 6;

/** A camera's frame grows stale while it waits its turn. */
const LIVE_FRAMES_UNDER_WAY = 2;

type Pairs = readonly Pair[] | AsyncIterable<Pair>;

export async function matchSequence(job: Job): Promise<void> {
  const { check, options, source, film } = job;
  requireSeparateFolders(job);
  const partial = (options.shard && '--shard') || (options.resume && '--resume');
  if (partial && (source.kind === 'camera' || film)) {
    throw check.error('INVALID_ARGUMENT', `${partial} does not go with ${film ? 'a preview film' : 'a camera'}`);
  }
  const guard = new OutputGuard(check, inputsOf(job));
  const tally = new Tally();
  const isPending = (pair: Pair, at: number): boolean => {
    const { index, count } = options.shard ?? { index: 0, count: 1 };
    if (at % count !== index) return false;
    const isDone = options.resume && allExist(pathsOf(outputsOf(job, pair)));
    if (isDone) tally.skipped++;
    return !isDone;
  };
  const pairs =
    Symbol.asyncIterator in source.pairs ? filtered(source.pairs, isPending) : source.pairs.filter(isPending);
  if (tally.skipped > 0) console.error(`skipping ${frameCount(tally.skipped)} already done`);
  if (Array.isArray(pairs) && pairs.length === 0) return console.error('no frames to match');
  await matchFrames(job, pairs, { guard, tally, device: await deviceFor(options) });
}

async function* filtered(pairs: AsyncIterable<Pair>, test: (pair: Pair, at: number) => boolean): AsyncGenerator<Pair> {
  let at = 0;
  for await (const pair of pairs) if (test(pair, at++)) yield pair;
}

/** The folders wait for the first pair, so that a film that cannot be read leaves nothing behind. */
async function* withOutputFolders(job: Job, pairs: Pairs, guard: OutputGuard): AsyncGenerator<Pair> {
  let areMade = false;
  for await (const pair of pairs) {
    if (!areMade) {
      for (const { path } of outputFolders(job)) {
        await attempt(job.check, `make the folder '${path}'`, () => mkdir(path, { recursive: true }));
      }
      if (job.film) await guard.claim([job.film.path]);
      areMade = true;
    }
    yield pair;
  }
}

async function matchFrames(
  job: Job,
  pairs: Pairs,
  { guard, tally, device }: { guard: OutputGuard; tally: Tally; device: Device },
): Promise<void> {
  const { options, source, film } = job;
  const progress = new Progress(Array.isArray(pairs) ? pairs.length : undefined);
  const depth = source.kind === 'camera' ? LIVE_FRAMES_UNDER_WAY : FRAMES_UNDER_WAY;
  const outcomes = overlap(withOutputFolders(job, pairs, guard), depth, {
    async load(pair: Pair) {
      // A film may never end, and its frames' names cannot clash.
      await guard.claim(pathsOf(outputsOf(job, pair)), { remember: source.kind === 'folder' });
      return loadPair(job, pair);
    },
    compute: (pair: Pair, loaded: LoadedPair) => computePair(job, pair, loaded, device),
    store: (computed) => writePair(job, computed),
  });
  try {
    for await (const outcome of outcomes) {
      if (outcome.status === 'fulfilled') {
        const { report, picture } = outcome.value;
        if (picture) await film?.add(outcome.item, picture);
        progress.advance(() => printResult(options, report, [describeFrame(report, options)]));
        tally.count(report);
        // A camera would run for ever, with nothing to show for it.
        if (source.kind === 'camera' && !canPrint() && !film && report.outputs.length === 0) break;
      } else {
        progress.advance(() => reportError(outcome.reason, options, outcome.item.origin));
        tally.failed++;
        // Every later frame would fail in the same way.
        if (source.kind !== 'folder' || outcome.reason?.code === 'DEVICE_LOST') break;
      }
    }
  } finally {
    progress.erase();
    await film?.close();
    tally.print(job, progress.seconds, device);
  }
}
