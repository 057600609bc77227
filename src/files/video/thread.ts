// The thread that reads from ffmpeg. A pipe holds a fraction of a frame, so on the calling thread every busy moment
// would stall the decoder, and leave a camera's frames to go stale.

import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../../image/errors.js';
import { decodeFrames, type RawFrame } from './decode.js';
import { startFfmpeg } from './ffmpeg.js';
import { decodingArguments, type VideoInput } from './input.js';

/** Each `next` is answered by one reply, until the reply that has no frame. */
export type Request = 'next' | 'stop';

export interface Reply {
  readonly frame?: RawFrame;
  readonly error?: string;
}

/** Some drivers wait for ever on a camera that has been unplugged. */
const SILENCE_SECONDS = 20;

const port = parentPort as MessagePort;
const input: VideoInput = workerData;
const ffmpeg = startFfmpeg('info', decodingArguments(input));

/** At most one frame, and then perhaps the end. */
let waiting: Reply[] = [];
let requests = 0;
let resume = (): void => {};

function answer(): void {
  for (; requests > 0 && waiting.length > 0; requests--) {
    const reply = waiting.shift() as Reply;
    port.postMessage(reply, reply.frame ? [reply.frame.bytes.buffer] : []);
    resume();
  }
}

function end(error?: string): void {
  waiting.push({ error });
  answer();
}

port.on('message', async (request: Request) => {
  if (request === 'next') {
    requests++;
    return answer();
  }
  ffmpeg.child.kill('SIGKILL');
  await ffmpeg.ended;
  process.exit();
});

const silence =
  input.camera && setTimeout(end, 1000 * SILENCE_SECONDS, `the camera sent nothing for ${SILENCE_SECONDS} seconds`);

async function passFrames(): Promise<void> {
  for await (const frame of decodeFrames(ffmpeg, input)) {
    silence?.refresh();
    // A camera's frame replaces one that nobody has asked for. A file waits instead.
    waiting = [{ frame }];
    answer();
    if (input.camera || waiting.length === 0) continue;
    await new Promise<void>((resolve) => {
      resume = resolve;
    });
  }
}

passFrames().then(
  () => end(),
  (error) => end(messageOf(error)),
);
