// A draft made ready to run: kernels compiled, numbers encoded, and each buffer's lifetime known.

import { MAX_LAUNCH_BYTES, type Program, type Traits } from '../../devices/backend.js';
import { FovealError, internalError } from '../../image/errors.js';
import { encodeNumbers } from '../../kernel/signature.js';
import type { LaunchArguments } from '../graph/pixel-function.js';
import { PlanBuffer } from './layout.js';
import type { Draft } from './planner.js';
import type { LaunchStep, UploadStep } from './steps.js';

type Action =
  | UploadStep
  | { readonly kind: 'launch'; readonly program: Program; readonly groups: number; readonly numbers: Uint32Array };

/** Buffers are known by their places, which count from 0. */
interface Step {
  readonly action: Action;
  readonly buffers: readonly { readonly place: number; readonly bytes: number }[];
  /** The buffers that no later step needs. */
  readonly finished: number[];
}

export interface Plan {
  readonly places: number;
  /** The first buffers are kept images. These are their nodes' indices. */
  readonly given: readonly number[];
  readonly steps: readonly Step[];
  readonly results: readonly number[];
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

export function linkPlan(draft: Draft, programOf: (step: LaunchStep) => Program): Plan {
  const places = new Map<PlanBuffer, number>();
  const placeOf = (buffer: PlanBuffer): number => {
    if (!places.has(buffer)) places.set(buffer, places.size);
    return places.get(buffer) as number;
  };
  const [given, results] = [[...draft.given.keys()].map(placeOf), draft.results.map(placeOf)];
  const steps = draft.steps.map((step): Step => {
    const { action, buffers } =
      step.kind === 'upload' ? { action: step, buffers: [step.buffer] } : linkLaunch(step, programOf(step));
    return {
      action,
      buffers: buffers.map((buffer) => ({ place: placeOf(buffer), bytes: buffer.bytes })),
      finished: [],
    };
  });
  const neededLater = new Set([...given, ...results]);
  for (const { buffers, finished } of steps.toReversed()) {
    for (const { place } of buffers) {
      if (!neededLater.has(place)) finished.push(place);
      neededLater.add(place);
    }
  }
  return { places: places.size, given: [...draft.given.values()], steps, results };
}

function linkLaunch({ args, groups }: LaunchStep, program: Program): { action: Action; buffers: PlanBuffer[] } {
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
  return { action: { kind: 'launch', program, groups, numbers }, buffers };
}

/** `taps#2` is a member of a list, and `source#byteLength` the size of a buffer. */
function numberNamed(args: LaunchArguments, name: string): unknown {
  if (name in args) return args[name];
  const [owner, member] = name.split('#');
  const value = args[owner];
  return value instanceof PlanBuffer ? value.bytes : (value as readonly number[] | undefined)?.[Number(member)];
}
