// Times other libraries on a row's inputs: opencv.js here, and the native ones in a Python process.

import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Pixels } from 'foveal';
import { medianMilliseconds } from './measure.js';
import { loadOpenCvJs, matOf } from './opencv-js.js';
import type { Row } from './row.js';

/** Milliseconds by the peer's name. */
export type PeerTimes = Record<string, number>;

/** Once for a row, because the results that its call allocates are never freed. */
export async function prepareOpenCvJs(row: Row, inputs: Pixels[]) {
  if (!row.opencvJs) return undefined;
  const cv = await loadOpenCvJs();
  const mats = inputs.map((input) => matOf(cv, input));
  const call = row.opencvJs(cv, mats);
  return {
    time: async (): Promise<PeerTimes> => ({ 'opencv.js': await medianMilliseconds(call) }),
    release(): void {
      for (const mat of mats) mat.delete();
    },
  };
}

/** One Python for the whole run, because importing PyTorch takes seconds. Without Python, there are no native peers. */
export class NativePeers {
  private readonly process;
  private readonly answers: AsyncIterator<string>;

  constructor(python: string) {
    const script = new URL('../../bench/peers/serve.py', import.meta.url);
    this.process = spawn(python, ['-B', script.pathname], { stdio: ['pipe', 'pipe', 'inherit'] });
    this.process.on('error', (error) => console.error(`no native peers: ${error.message}`));
    this.process.stdin.on('error', () => {});
    this.answers = createInterface({ input: this.process.stdout })[Symbol.asyncIterator]();
  }

  async time({ name, processor }: Row, inputs: Pixels[], method: 'warm' | 'early'): Promise<PeerTimes> {
    if (!(await this.ask({ name, processor, method, inputs: inputs.map(({ data, ...shape }) => shape) }))) return {};
    for (const { data } of inputs)
      this.process.stdin.write(new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
    return (await this.ask()) ?? {};
  }

  close(): void {
    this.process.stdin.end();
  }

  private async ask(question?: object): Promise<PeerTimes | undefined> {
    if (this.process.pid === undefined) return undefined;
    if (question) this.process.stdin.write(`${JSON.stringify(question)}\n`);
    const { value, done } = await this.answers.next();
    return done ? undefined : JSON.parse(value);
  }
}
