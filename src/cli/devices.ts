// foveal devices: what can compute here, and what to install for the rest.

import type { Command } from 'commander';
import type { AnyDeviceKind } from '../devices/backend.js';
import { DEVICE_KINDS, gpuKindsToTry } from '../devices/kinds.js';
import { type DeviceListing, listDevices } from '../devices/open.js';
import { FovealError } from '../image/errors.js';
import { type CommonOptions, deviceChoice, newCommand } from './options.js';
import { printResult } from './terminal.js';

export function devicesCommand(): Command {
  return newCommand('devices', 'list the devices, and say why any is missing').action(showDevices);
}

async function showDevices(options: CommonOptions): Promise<void> {
  const choice = deviceChoice(options);
  const devices = await listDevices({ all: true });
  const inOrder = devices.toSorted((a, b) => DEVICE_KINDS.indexOf(a.kind) - DEVICE_KINDS.indexOf(b.kind));
  const chosen = inOrder.find((listing) => (choice === 'auto' ? suitsAuto(listing) : listing.kind === choice));
  if (options.device && chosen?.available === false) {
    throw new FovealError('DEVICE_UNAVAILABLE', `${chosen.kind} is not available: ${chosen.reason}`);
  }
  const lines = inOrder.map((listing) => {
    const { kind, name, available, reason } = listing;
    return `${kind.padEnd(8)}${available ? name : `not available: ${reason}`}${listing === chosen ? '  (selected)' : ''}`;
  });
  printResult(options, { devices }, lines);
}

function suitsAuto({ kind, available, name }: DeviceListing<AnyDeviceKind>): boolean {
  return available && !name.endsWith('(software)') && [...gpuKindsToTry(), 'wasm'].includes(kind);
}
