import { type Device, type DeviceKind, listDevices, openDevice } from 'foveal';
import { findTab } from './find.js';
import { element, enqueue, type Tab } from './page.js';
import { stereoTab } from './stereo.js';

const TABS: Record<string, Tab> = { stereo: stereoTab, find: findTab };

const buttons = [...document.querySelectorAll('[role=tab]')];
const chooser = element<HTMLSelectElement>('#device');
const started = new Set<string>();
let device: Device;

async function showTab(name: string): Promise<void> {
  for (const button of buttons) {
    const panel = button.getAttribute('aria-controls');
    button.ariaSelected = String(panel === name);
    element(`#${panel}`).hidden = panel !== name;
  }
  if (started.has(name)) return;
  started.add(name);
  await TABS[name](device);
}

async function useDevice(kind: DeviceKind | 'auto'): Promise<void> {
  const previous = device;
  device = await openDevice(kind);
  chooser.value = device.kind;
  started.clear();
  await previous?.close();
  await showTab(element('main:not([hidden])').id);
}

for (const button of buttons) {
  button.addEventListener('click', () => enqueue(() => showTab(button.getAttribute('aria-controls') as string)));
}
chooser.addEventListener('change', () => enqueue(() => useDevice(chooser.value as DeviceKind)));

enqueue(async () => {
  for (const { kind, name, available } of await listDevices()) {
    if (available) chooser.add(new Option(kind === 'webgpu' ? `WebGPU, ${name}` : name, kind));
  }
  await useDevice('auto');
});
