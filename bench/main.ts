// npm run bench: checks and times every row on each device present, beside the peers that are installed.

import { readdir } from 'node:fs/promises';
import { Command } from 'commander';
import type { Device } from 'foveal';
import { openDevices } from './devices.js';
import { floorMilliseconds } from './floor.js';
import { measure, median } from './measure.js';
import { NativePeers, type PeerTimes, prepareOpenCvJs } from './peers.js';
import { formatResult, HEADING, type Result, targetOf } from './report.js';
import type { Row } from './row.js';

const command = new Command('npm run bench --')
  .argument('[pattern]', 'run only the rows whose family and name match this regular expression', '')
  .option('--devices <kinds>', 'a list such as cuda,webgpu; by default all but software adapters')
  .option('--threads <count>', 'WebAssembly workers', Number)
  .option('--rounds <count>', 'time the peers and foveal in turn this often, and give the medians', Number, 1)
  .option('--python <path>', 'a Python with OpenCV, PyTorch or both, for the native peers', 'python3')
  .option('--no-peers', 'time foveal alone')
  .option('--json', 'print one object for each result')
  .parse();
const options = command.opts<{
  devices?: string;
  threads?: number;
  rounds: number;
  python: string;
  peers: boolean;
  json?: boolean;
}>();

async function findRows(pattern: RegExp): Promise<Row[]> {
  const folder = new URL('rows/', import.meta.url);
  const found: Row[] = [];
  for (const file of (await readdir(folder)).filter((name) => name.endsWith('.js'))) {
    const { rows }: { rows: Row[] } = await import(new URL(file, folder).href);
    found.push(...rows.filter(({ name }) => pattern.test(`${file.slice(0, -'.js'.length)} ${name}`)));
  }
  return found;
}

/** A machine's speed drifts, so each round has the peers' times beside foveal's. */
async function compare(row: Row, devices: readonly Device[], native: NativePeers | undefined): Promise<Result[]> {
  const inputs = await row.inputs();
  const opencvJs = native && (await prepareOpenCvJs(row, inputs));
  const rounds: { peers: PeerTimes; own: number[] }[] = [];
  while (rounds.length < options.rounds) {
    const peers = { ...(await native?.time(row, inputs)), ...(await opencvJs?.time()) };
    const own: number[] = [];
    for (const device of devices) own.push(await measure(row, inputs, device));
    rounds.push({ peers, own });
  }
  opencvJs?.release();
  const peers: PeerTimes = {};
  for (const name in rounds[0].peers) peers[name] = median(rounds.map((round) => round.peers[name]));
  if (row.baseline) peers[`${row.baseline.name} (stated)`] = row.baseline.milliseconds;
  return devices.map(({ kind, name: hardware }, at) => {
    const milliseconds = median(rounds.map(({ own }) => own[at]));
    const shareOfFloor = row.bytes && row.processor === 'gpu' ? floorMilliseconds(row.bytes) / milliseconds : undefined;
    return { row: row.name, device: kind, hardware, milliseconds, target: targetOf(row, kind), shareOfFloor, peers };
  });
}

if (!Number.isInteger(options.rounds) || options.rounds < 1) command.error('--rounds must be a whole number above 0');
const devices = await openDevices(options.devices, options.threads);
const native = options.peers ? new NativePeers(options.python) : undefined;
if (!options.json) console.log([...devices.map(({ kind, name }) => `${kind}: ${name}`), '', HEADING].join('\n'));

for (const row of await findRows(new RegExp(command.processedArgs[0]))) {
  const suited = devices.filter(({ kind }) => (kind === 'wasm') === (row.processor === 'cpu'));
  if (suited.length === 0) continue;
  try {
    for (const result of await compare(row, suited, native)) {
      console.log(options.json ? JSON.stringify(result) : formatResult(result));
    }
  } catch (error) {
    console.error(`${row.name} failed: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 1;
  }
}
native?.close();
await Promise.all(devices.map((device) => device.close()));
