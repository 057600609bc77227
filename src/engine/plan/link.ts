// A draft made ready to run: kernels compiled, numbers encoded, and each buffer's lifetime known.

import { MAX_LAUNCH_BYTES, type Program, type Traits } from '../../devices/backend.js';
import { FovealError, internalError } from '../../image/errors.js';
import { BYTE_LENGTH } from '../../kernel/memory.js';
import { numberWriter } from '../../kernel/signature.js';
import { Deferred } from './deferred.js';
import type { LaunchStep } from './launches.js';
import { PlanBuffer } from './layout.js';
import { NumberWatch } from './number-watch.js';
import type { Bindings } from './parameter.js';
import type { Step, TableStep, UploadStep } from './steps.js';

export interface Draft {
  readonly steps: readonly Step[];
  /** The buffers that are kept images, with their nodes' indices. */
  readonly kept: ReadonlyMap<PlanBuffer, number>;
  /** One for each root. */
  readonly results: readonly PlanBuffer[];
}

export interface Table {
  readonly kind: 'table';
  contents: Uint8Array;
  /** What its buffer holds, if the pool still has that. */
  uploaded?: Uint8Array;
}

interface Launch {
  readonly kind: 'launch';
  readonly program: Program;
  readonly groups: number;
  readonly numbers: Uint32Array;
  readonly load: LaunchStep['load'];
}

/** Buffers are known by their slots, which count from 0. */
interface LinkedStep {
  readonly action: UploadStep | Table | Launch;
  readonly buffers: readonly { readonly slot: number; readonly bytes: number }[];
  /** The buffers that no later step needs. */
  readonly finished: number[];
}

export interface Plan {
  readonly slots: number;
  /** The first buffers are kept images. These are their nodes' indices. */
  readonly kept: readonly number[];
  readonly steps: readonly LinkedStep[];
  readonly results: readonly number[];
  readonly watch: NumberWatch;
}

export function requireBufferFit({ bytes }: PlanBuffer, { maxBufferBytes }: Traits): void {
  if (bytes <= maxBufferBytes) return;
  const limit = `the device's limit for one buffer is ${maxBufferBytes}`;
  throw new FovealError('LIMIT_EXCEEDED', `an image needs ${bytes} bytes, and ${limit}`);
}

/** Refuses a draft before anything is compiled or allocated for it. */
export function requireFit({ steps }: Draft, traits: Traits): void {
  const values = steps.flatMap((step) => (step.kind === 'launch' ? [...step.bindings.values()] : [step.buffer]));
  for (const value of values) if (value instanceof PlanBuffer) requireBufferFit(value, traits);
}

export function linkPlan(draft: Draft, programOf: (step: LaunchStep) => Program): Plan {
  const slots = new Map<PlanBuffer, number>();
  const slotOf = (buffer: PlanBuffer): number => {
    if (!slots.has(buffer)) slots.set(buffer, slots.size);
    return slots.get(buffer) as number;
  };
  const watch = new NumberWatch();
  const linked = (action: LinkedStep['action'], buffers: readonly PlanBuffer[]): LinkedStep => ({
    action,
    buffers: buffers.map((buffer) => ({ slot: slotOf(buffer), bytes: buffer.bytes })),
    finished: [],
  });

  const [kept, results] = [[...draft.kept.keys()].map(slotOf), draft.results.map(slotOf)];
  const steps = draft.steps.map((step) => {
    if (step.kind !== 'launch') return linked(step.kind === 'table' ? linkTable(step, watch) : step, [step.buffer]);
    const program = programOf(step);
    return linked(linkLaunch(step, program, watch), buffersOf(step, program));
  });
  const neededLater = new Set([...kept, ...results]);
  for (const { buffers, finished } of steps.toReversed()) {
    for (const { slot } of buffers) {
      if (!neededLater.has(slot)) finished.push(slot);
      neededLater.add(slot);
    }
  }
  return { slots: slots.size, kept: [...draft.kept.values()], steps, results, watch };
}

function linkTable({ contents }: TableStep, watch: NumberWatch): Table {
  if (!(contents instanceof Deferred)) return { kind: 'table', contents };
  const table: Table = { kind: 'table', contents: new Uint8Array() };
  watch.add(contents, (bytes) => Object.assign(table, { contents: bytes }));
  return table;
}

function buffersOf({ bindings }: LaunchStep, { signature }: Program): PlanBuffer[] {
  const buffers = signature.buffers.map(({ name }) => {
    const buffer = bindings.get(name);
    if (!(buffer instanceof PlanBuffer)) throw internalError(`${signature.name} needs the buffer ${name}`);
    return buffer;
  });
  const isAliased = signature.buffers.some(
    ({ writable }, at) => writable && buffers.filter((other) => other === buffers[at]).length > 1,
  );
  if (isAliased) throw internalError(`${signature.name} binds a buffer twice and writes it`);
  return buffers;
}

function linkLaunch({ bindings, groups, load }: LaunchStep, program: Program, watch: NumberWatch): Launch {
  const { signature } = program;
  const numbers = new Uint32Array(signature.wordCount);
  // WebGPU's header takes the room of two more buffers.
  if (8 * (signature.buffers.length + 2) + numbers.byteLength > MAX_LAUNCH_BYTES) {
    throw internalError(`${signature.name} has too many arguments`);
  }
  for (const parameter of signature.numbers) {
    const [value, write] = [numberNamed(bindings, parameter.name), numberWriter(numbers, parameter)];
    if (value instanceof Deferred) watch.add(value, write);
    else if (typeof value === 'number') write(value);
    else throw internalError(`${signature.name} needs the number ${parameter.name}`);
  }
  return { kind: 'launch', program, groups, numbers, load };
}

function numberNamed(bindings: Bindings, name: string): ReturnType<Bindings['get']> {
  if (!name.endsWith(BYTE_LENGTH)) return bindings.get(name);
  return (bindings.get(name.slice(0, -BYTE_LENGTH.length)) as PlanBuffer).bytes;
}
