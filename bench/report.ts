// A row's result, as JSON and as a line of a table.

import type { AnyDeviceKind } from 'foveal';
import { MAIN_CASES } from './catalogue.js';
import type { PeerTimes } from './peers.js';
import type { Row } from './row.js';

export interface Timing {
  readonly milliseconds: number;
  readonly peers: PeerTimes;
}

/** Its own timing is the warm one. */
export interface Result extends Timing {
  readonly row: string;
  readonly device: AnyDeviceKind;
  readonly hardware: string;
  readonly target?: number;
  /** The time that the row's bytes take at the device's copy speed, over the time measured. */
  readonly shareOfFloor?: number;
  /** As programs call it. */
  readonly early?: Timing;
}

export function targetOf({ targets = {} }: Row, kind: AnyDeviceKind): number | undefined {
  return targets[kind] ?? (kind !== 'wasm' && targets.cuda ? 2 * targets.cuda : undefined);
}

function figure(milliseconds: number): string {
  return milliseconds >= 100 ? milliseconds.toFixed(0) : milliseconds.toPrecision(3);
}

function columns(row: string, device: string, time: string, target: string, floor: string, peers: string): string {
  return [row.padEnd(52), device.padEnd(6), time.padStart(8), target.padStart(12), floor.padStart(6), peers].join('  ');
}

export const HEADING = columns('row', 'device', 'ms', 'H100 target', 'floor', 'peers: ms (times as fast as the peer)');

function against({ milliseconds, peers }: Timing): string {
  return Object.entries(peers)
    .map(([name, time]) => `${name} ${figure(time)} (${(time / milliseconds).toFixed(2)}×)`)
    .join(', ');
}

export function formatResult(result: Result): string {
  const { row, device, milliseconds, target, shareOfFloor, early } = result;
  const warm = columns(
    row,
    device,
    figure(milliseconds),
    target ? `${milliseconds > target ? 'MISS ' : ''}${target}` : '',
    shareOfFloor ? `${Math.round(100 * shareOfFloor)}%` : '',
    against(result),
  );
  if (!early) return warm;
  return `${warm}\n${columns('  as programs call it', device, figure(early.milliseconds), '', '', against(early))}`;
}

/** Empty unless every main case ran beside native OpenCV. */
export function summarize(results: readonly Result[]): string {
  const main = results.filter(({ row, device }) => device === 'wasm' && MAIN_CASES.includes(row));
  const lineOf = (method: string, timings: readonly (Timing | undefined)[]): string[] => {
    const ratios = timings.flatMap((timing) =>
      timing?.peers.OpenCV ? [timing.peers.OpenCV / timing.milliseconds] : [],
    );
    if (ratios.length < MAIN_CASES.length) return [];
    const mean = ratios.reduce((product, ratio) => product * ratio) ** (1 / ratios.length);
    return [
      `Main cases, ${method}: ${mean.toFixed(2)}× OpenCV (geometric mean), ${Math.min(...ratios).toFixed(2)}× at least`,
    ];
  };
  return [
    ...lineOf(
      'as programs call them',
      main.map(({ early }) => early),
    ),
    ...lineOf('warm', main),
  ].join('\n');
}
