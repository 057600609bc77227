import type { DeviceChoice } from 'foveal';
import { startDepth } from './depth/tab.js';
import { startFind } from './find/tab.js';
import { startOperation } from './operation/tab.js';
import { offerDevices, useDevice } from './page/device.js';
import { element, labelSliders } from './page/dom.js';
import { currentTab, onTabChange } from './page/tabs.js';
import { enqueue } from './page/tasks.js';

/** A tab starts when it is first shown on a device, and keeps the visitor's pictures and settings. */
const STARTS: Record<string, () => unknown> = { depth: startDepth, find: startFind, operation: startOperation };

const chooser = element<HTMLSelectElement>('#device');
const started = new Set<string>();

async function startTab(): Promise<void> {
  const name = currentTab();
  if (started.has(name)) return;
  started.add(name);
  await STARTS[name]();
}

async function startOn(choice: DeviceChoice): Promise<void> {
  await useDevice(choice);
  started.clear();
  await startTab();
}

labelSliders();
addEventListener('submit', (event) => event.preventDefault());
onTabChange(() => enqueue('Starting', startTab));
chooser.addEventListener('change', () => {
  const choice = chooser.value as DeviceChoice;
  enqueue('Starting', () => startOn(choice));
});

enqueue('Starting', async () => {
  await offerDevices();
  await startOn('auto');
});
