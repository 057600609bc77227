// Finding and opening devices, and the shared ones that evaluations use when given none.

import { Checks } from '../image/checks.js';
import { FovealError, messageOf } from '../image/errors.js';
import type { AnyDeviceKind, DeviceKind, DeviceOptions } from './backend.js';
import { type Device, OpenDevice } from './device.js';
import { DEVICE_KINDS, gpuKindsToTry, KINDS } from './kinds.js';

/** A kind of device, or `auto` for the best one present. */
export type DeviceChoice = DeviceKind | 'auto';

/** `DeviceChoice` with every kind. */
export type AnyDeviceChoice = AnyDeviceKind | 'auto';

/** Whether a kind of device can be opened, and if not, why and what to install. */
export interface DeviceListing<Kind extends AnyDeviceKind = DeviceKind> {
  readonly kind: Kind;
  readonly name: string;
  readonly available: boolean;
  readonly reason?: string;
}

export const DEVICE_CHOICES: readonly AnyDeviceChoice[] = ['auto', ...DEVICE_KINDS];

const LISTED_BY_DEFAULT: readonly AnyDeviceKind[] = ['cuda', 'webgpu', 'wasm'] satisfies DeviceKind[];

const MAX_THREADS = 256;

async function openKind(kind: AnyDeviceKind, options: DeviceOptions): Promise<OpenDevice> {
  try {
    return new OpenDevice(await KINDS[kind].open(options));
  } catch (cause) {
    throw new FovealError('DEVICE_UNAVAILABLE', `${kind} is not available: ${messageOf(cause)}`, { cause });
  }
}

/** The first GPU that opens, or else WebAssembly, which beats software that stands in for one. */
async function best(
  open: (kind: AnyDeviceKind) => Promise<OpenDevice>,
  onPass: (device: Device) => unknown,
): Promise<OpenDevice> {
  for (const kind of gpuKindsToTry()) {
    const device = await open(kind).catch(() => undefined);
    if (device && !device.backend.isSoftware) return device;
    if (device) await onPass(device);
  }
  return open('wasm');
}

/**
 * Opens a device of the caller's own, to be closed. Evaluations need none: without one they share a default.
 * A kind that is missing rejects with `DEVICE_UNAVAILABLE`.
 */
// biome-ignore lint/suspicious/noExplicitAny: no other type both compares with 'opencl' and leaves this a `Device`
export function openDevice(kind: 'opencl', options?: DeviceOptions): Promise<Device & { readonly kind: any }>;
export function openDevice(kind?: AnyDeviceChoice, options?: DeviceOptions): Promise<Device>;
export async function openDevice(kind: AnyDeviceChoice = 'auto', options?: DeviceOptions): Promise<Device> {
  const check = new Checks('openDevice');
  check.choice('kind', kind, DEVICE_CHOICES);
  const { index, threads, gpuDevice } = check.options(options, ['index', 'threads', 'gpuDevice']);
  if (index !== undefined) check.integer('index', index, { min: 0 });
  if (threads !== undefined) check.integer('threads', threads, { min: 1, max: MAX_THREADS });
  if (gpuDevice !== undefined && !(gpuDevice as GPUDevice | null)?.createComputePipelineAsync) {
    throw check.invalid('gpuDevice', 'a GPUDevice', gpuDevice);
  }
  const open = (chosen: AnyDeviceKind): Promise<OpenDevice> => openKind(chosen, { index, threads, gpuDevice });
  if (kind !== 'auto') return open(kind);
  return gpuDevice ? open('webgpu') : best(open, (device) => device.close());
}

/** Tries each `DeviceKind`, and with `all` then each further kind. */
export function listDevices(options: { readonly all: boolean }): Promise<DeviceListing<AnyDeviceKind>[]>;
export function listDevices(): Promise<DeviceListing[]>;
export async function listDevices(options?: { readonly all: boolean }): Promise<DeviceListing<AnyDeviceKind>[]> {
  const listings: DeviceListing<AnyDeviceKind>[] = [];
  // As a callback, such as a click's, it gets arguments that are no options.
  for (const kind of new Set([...LISTED_BY_DEFAULT, ...(options?.all ? DEVICE_KINDS : [])])) {
    try {
      const backend = await KINDS[kind].open({});
      listings.push({ kind, name: backend.name, available: true });
      await backend.close();
    } catch (error) {
      listings.push({ kind, name: '', available: false, reason: messageOf(error) });
    }
  }
  return listings;
}

const sharedDevices = new Map<AnyDeviceChoice, Promise<OpenDevice>>();

/** Opens the device on first use, and again once it has been lost or closed. */
export async function sharedDevice(choice: AnyDeviceChoice): Promise<OpenDevice> {
  const opening =
    sharedDevices.get(choice) ?? (choice === 'auto' ? best(sharedDevice, () => {}) : openKind(choice, {}));
  sharedDevices.set(choice, opening);
  const forget = (): boolean => sharedDevices.get(choice) === opening && sharedDevices.delete(choice);
  const device = await opening.catch((error) => {
    forget();
    throw error;
  });
  if (!device.refusal) return device;
  forget();
  // Whoever used the device has been told of its failure; closing only gives its resources back.
  if (device.backend.failure) await device.close().catch(() => {});
  return sharedDevice(choice);
}
