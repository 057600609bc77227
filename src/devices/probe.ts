// A first kernel, run on opening. It shows that the driver can compile, and that threads which exchange values through a
// subgroup meet their neighbours: neither WGSL nor OpenCL promises an order of a group's threads within its subgroups.

import { messageOf } from '../image/errors.js';
import { type KernelSource, localIndex } from '../kernel/kernel.js';
import { output } from '../kernel/memory.js';
import { Team } from '../kernel/team.js';
import type { Backend } from './backend.js';

const THREADS = 256;

function rotating(teamSize: number): KernelSource {
  const body = (): void => {
    const team = new Team(teamSize);
    output('seen', 'i32').store(localIndex(), team.from(team.member.add(1), localIndex()));
  };
  return { name: 'probe', groupSize: THREADS, body };
}

/** Whether each thread gets the index of the next one in its team. */
async function teamsAreInOrder(backend: Backend): Promise<boolean> {
  const { teamSize } = backend.traits;
  const seen = new Int32Array(THREADS);
  const program = await backend.compile(rotating(teamSize));
  const buffer = await backend.allocate(seen.byteLength);
  if (buffer === undefined) throw new Error('the GPU has no free memory');
  try {
    backend.launch(program, 1, [buffer], new Uint32Array());
    await backend.download([{ buffer, into: new Uint8Array(seen.buffer) }]);
  } finally {
    backend.free(buffer);
  }
  return seen.every((index, thread) => index === thread - (thread % teamSize) + ((thread + 1) % teamSize));
}

/** Where subgroups mix threads up or do not compile, teams work through shared memory instead. */
export async function provenBackend(backend: Backend & { forgoSubgroups(): void }): Promise<Backend> {
  try {
    if (await teamsAreInOrder(backend).catch(() => false)) return backend;
    backend.forgoSubgroups();
    if (await teamsAreInOrder(backend)) return backend;
    throw new Error('it gave wrong values');
  } catch (error) {
    await backend.close();
    throw new Error(`${backend.name} could not run a first kernel (${messageOf(error)}); update the GPU's driver`);
  }
}
