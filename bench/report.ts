// A row's result, as JSON and as a line of a table.

import type { DeviceKind } from 'foveal';
import type { PeerTimes } from './peers.js';
import type { Row } from './row.js';

export interface Result {
  readonly row: string;
  readonly device: DeviceKind;
  readonly hardware: string;
  readonly milliseconds: number;
  readonly target?: number;
  /** The time that the row's bytes take at the device's copy speed, over the time measured. */
  readonly shareOfFloor?: number;
  readonly peers: PeerTimes;
}

export function targetOf({ targets = {} }: Row, kind: DeviceKind): number | undefined {
  return targets[kind] ?? (kind === 'webgpu' && targets.cuda ? 2 * targets.cuda : undefined);
}

function figure(milliseconds: number): string {
  return milliseconds >= 100 ? milliseconds.toFixed(0) : milliseconds.toPrecision(3);
}

function columns(row: string, device: string, time: string, target: string, floor: string, peers: string): string {
  return [row.padEnd(52), device.padEnd(6), time.padStart(8), target.padStart(12), floor.padStart(6), peers].join('  ');
}

export const HEADING = columns('row', 'device', 'ms', 'H100 target', 'floor', 'peers: ms (times as fast as the peer)');

export function formatResult({ row, device, milliseconds, target, shareOfFloor, peers }: Result): string {
  const against = Object.entries(peers).map(
    ([name, time]) => `${name} ${figure(time)} (${(time / milliseconds).toFixed(2)}×)`,
  );
  return columns(
    row,
    device,
    figure(milliseconds),
    target ? `${milliseconds > target ? 'MISS ' : ''}${target}` : '',
    shareOfFloor ? `${Math.round(100 * shareOfFloor)}%` : '',
    against.join(', '),
  );
}
