// The devices that a benchmark runs on.

import { type AnyDeviceKind, type Device, listDevices, openDevice } from 'foveal';

/** From a list such as `cuda,webgpu`. Without one, all that are present but software adapters. */
export async function openDevices(list: string | undefined, threads?: number): Promise<Device[]> {
  const present = async (): Promise<string[]> =>
    (await listDevices({ all: true }))
      .filter(({ available, name }) => available && !name.endsWith('(software)'))
      .map(({ kind }) => kind);
  const kinds = (list?.split(',') ?? (await present())) as AnyDeviceKind[];
  return Promise.all(kinds.map((kind) => openDevice(kind, { threads })));
}
