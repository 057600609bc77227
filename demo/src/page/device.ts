// The one device that the page computes on.

import { type Device, type DeviceChoice, listDevices, openDevice } from 'foveal';
import { element } from './dom.js';

const chooser = element<HTMLSelectElement>('#device');

export let device: Device;

export async function useDevice(choice: DeviceChoice): Promise<void> {
  const previous: Device | undefined = device;
  try {
    device = await openDevice(choice);
  } finally {
    chooser.value = device?.kind;
  }
  await previous?.close();
}

export async function offerDevices(): Promise<void> {
  for (const { kind, name, available } of await listDevices()) {
    if (available) chooser.add(new Option(kind === 'webgpu' ? `WebGPU, ${name}` : name, kind));
  }
}
