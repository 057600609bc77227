// The options that every command takes, and parsers for option values.

import { Command, InvalidArgumentError, Option } from 'commander';
import type { Device } from '../devices/device.js';
import { type AnyDeviceChoice, DEVICE_CHOICES, openDevice } from '../devices/open.js';
import { Checks } from '../image/checks.js';
import type { OutputStyle } from './terminal.js';

export interface CommonOptions extends OutputStyle {
  readonly device?: AnyDeviceChoice;
}

/** A command with `--device`, `--json` and `--help`. */
export function newCommand(name: string, description: string): Command {
  const device = new Option('--device <kind>', 'where to compute; by default FOVEAL_DEVICE, else the best present');
  return new Command(name)
    .description(description)
    .addOption(device.choices(DEVICE_CHOICES))
    .option('--json', 'print each result as one line of JSON');
}

export function deviceChoice({ device }: CommonOptions): AnyDeviceChoice {
  return device ?? new Checks('foveal').choice('FOVEAL_DEVICE', process.env.FOVEAL_DEVICE || 'auto', DEVICE_CHOICES);
}

const opened = new Map<AnyDeviceChoice, Device>();

/** Opening a GPU takes time, so check the arguments and read the inputs first. */
export async function deviceFor(options: CommonOptions): Promise<Device> {
  const choice = deviceChoice(options);
  const device = opened.get(choice) ?? (await openDevice(choice));
  opened.set(choice, device);
  return device;
}

export async function closeDevices(): Promise<void> {
  for (const device of opened.values()) await device.close();
}

/** A parser for a decimal number that must pass a test, which `expected` puts into words. */
export function numberOption(expected: string, isValid: (value: number) => boolean): (text: string) => number {
  return (text) => {
    const value = /^[+-]?[\d.]+(e[+-]?\d+)?$/i.test(text.trim()) ? Number(text) : Number.NaN;
    if (!Number.isFinite(value) || !isValid(value)) throw new InvalidArgumentError(`It must be ${expected}.`);
    return value;
  };
}

export const parseCount = numberOption('a whole number above 0', (value) => Number.isSafeInteger(value) && value > 0);
export const parsePositive = numberOption('a number above 0', (value) => value > 0);
export const parseShare = numberOption('from 0 to 1, such as 0.5', (value) => value >= 0 && value <= 1);

/** A parser for an option that may be given several times. */
export function repeatable(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}
