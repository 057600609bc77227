// A draft made ready to run: kernels compiled, numbers encoded, and each buffer's lifetime known.

import { MAX_LAUNCH_BYTES, type Program, type Traits } from '../devices/backend.js';
import { FovealError, internalError } from '../image/errors.js';
import { encodeNumbers } from '../kernel/signature.js';
import type { LaunchArguments } from './definitions.js';
import { PlanBuffer } from './layout.js';
import type { Draft } from './planner.js';
import type { LaunchStep, UploadStep } from './steps.js';

type Action =
  | UploadStep
  | { readonly kind: 'launch'; readonly program: Program; readonly groups: number; readonly numbers: Uint32Array };

export interface Step {
  readonly action: Action;
  readonly buffers: readonly PlanBuffer[];
  /** The buffers that no later step needs. */
  readonly finished: PlanBuffer[];
}

export interface Plan extends Omit<Draft, 'steps'> {
  readonly steps: readonly Step[];
}

export function requireBufferFit({ bytes }: PlanBuffer, { maxBufferBytes }: Traits): void {
  if (bytes <= maxBufferBytes) return;
  const limit = `the device's limit for one buffer is ${maxBufferBytes}`;
  throw new FovealError('LIMIT_EXCEEDED', `an image needs ${bytes} bytes, and ${limit}`);
}

/** Refuses a draft before anything is compiled or allocated for it. */
export function requireFit({ steps }: Draft, traits: Traits): void {
  const values = steps.flatMap((step) => (step.kind === 'upload' ? [step.buffer] : Object.values(step.args)));
  for (const value of values) if (value instanceof PlanBuffer) requireBufferFit(value, traits);
}

export function linkPlan({ steps: drafted, given, results }: Draft, programOf: (step: LaunchStep) => Program): Plan {
  const steps = drafted.map((step) =>
    step.kind === 'upload' ? { action: step, buffers: [step.buffer], finished: [] } : linkLaunch(step, programOf(step)),
  );
  const neededLater = new Set([...given.keys(), ...results]);
  for (const { buffers, finished } of (steps as Step[]).toReversed()) {
    for (const buffer of buffers) {
      if (!neededLater.has(buffer)) finished.push(buffer);
      neededLater.add(buffer);
    }
  }
  return { steps, given, results };
}

function linkLaunch({ args, groups }: LaunchStep, program: Program): Step {
  const { signature } = program;
  const buffers = signature.buffers.map(({ name }) => {
    const buffer = args[name];
    if (!(buffer instanceof PlanBuffer)) throw internalError(`${signature.name} needs the buffer ${name}`);
    return buffer;
  });
  const isAliased = signature.buffers.some(
    ({ writable }, at) => writable && buffers.filter((other) => other === buffers[at]).length > 1,
  );
  if (isAliased) throw internalError(`${signature.name} binds a buffer twice and writes it`);
  const numbers = encodeNumbers(signature, (name) => {
    const number = numberNamed(args, name);
    if (typeof number !== 'number') throw internalError(`${signature.name} needs the number ${name}`);
    return number;
  });
  // WebGPU's header takes the room of two more buffers.
  if (8 * (buffers.length + 2) + numbers.byteLength > MAX_LAUNCH_BYTES)
    throw internalError(`${signature.name} has too many arguments`);
  return { action: { kind: 'launch', program, groups, numbers }, buffers, finished: [] };
}

/** `taps#2` is a member of a list, and `source#byteLength` the size of a buffer. */
function numberNamed(args: LaunchArguments, name: string): unknown {
  if (name in args) return args[name];
  const [owner, member] = name.split('#');
  const value = args[owner];
  return value instanceof PlanBuffer ? value.bytes : (value as readonly number[] | undefined)?.[Number(member)];
}
