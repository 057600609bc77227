// npm run bench: checks and times every row on each device present, beside the peers that are installed.

import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import type { Device, Pixels } from 'foveal';
import { type Entry, findRows } from './catalogue.js';
import { openDevices } from './devices.js';
import { floorMilliseconds } from './floor.js';
import { measure, median } from './measure.js';
import { NativePeers, type PeerTimes, prepareOpenCvJs } from './peers.js';
import { formatResult, HEADING, type Result, summarize, type Timing, targetOf } from './report.js';

const command = new Command('npm run bench --')
  .argument('[pattern]', 'run only the rows whose family and name match this regular expression', '')
  .option('--devices <kinds>', 'a list such as cuda,webgpu; by default all but software adapters')
  .option('--threads <count>', 'WebAssembly workers', Number)
  .option('--rounds <count>', 'time the peers and foveal in turn this often, and give the medians', Number, 1)
  .option('--python <path>', 'a Python with OpenCV, PyTorch or both, for the native peers', 'python3')
  .option('--no-peers', 'time foveal alone')
  .option('--no-early', "leave out the CPU's early calls, which take a new process each")
  .option('--json', 'print one object for each result')
  .parse();
const options = command.opts<{
  devices?: string;
  threads?: number;
  rounds: number;
  python: string;
  peers: boolean;
  early: boolean;
  json?: boolean;
}>();

const medianTimes = (rounds: readonly PeerTimes[]): PeerTimes =>
  Object.fromEntries(Object.keys(rounds[0]).map((name) => [name, median(rounds.map((round) => round[name]))]));

async function compareEarly({ family, row }: Entry, inputs: Pixels[], native?: NativePeers): Promise<Timing> {
  const args = [fileURLToPath(new URL('early.js', import.meta.url)), family, row.name, `${options.threads ?? ''}`];
  const [peers, own]: [PeerTimes[], number[]] = [[], []];
  while (own.length < options.rounds) {
    peers.push((await native?.time(row, inputs, 'early')) ?? {});
    own.push(Number(execFileSync(process.execPath, args, { encoding: 'utf8' })));
  }
  return { milliseconds: median(own), peers: medianTimes(peers) };
}

/** A machine's speed drifts, so each round has the peers' times beside foveal's. */
async function compare(entry: Entry, devices: readonly Device[], native?: NativePeers): Promise<Result[]> {
  const { row } = entry;
  const inputs = await row.inputs();
  const early = options.early && row.processor === 'cpu' ? await compareEarly(entry, inputs, native) : undefined;
  const opencvJs = native && (await prepareOpenCvJs(row, inputs));
  const rounds: { peers: PeerTimes; own: number[] }[] = [];
  while (rounds.length < options.rounds) {
    const peers = { ...(await native?.time(row, inputs, 'warm')), ...(await opencvJs?.time()) };
    const own: number[] = [];
    for (const device of devices) own.push(await measure(row, inputs, device));
    rounds.push({ peers, own });
  }
  opencvJs?.release();
  const peers = medianTimes(rounds.map((round) => round.peers));
  if (row.baseline) peers[`${row.baseline.name} (stated)`] = row.baseline.milliseconds;
  return devices.map(({ kind, name: hardware }, at) => {
    const milliseconds = median(rounds.map(({ own }) => own[at]));
    const shareOfFloor = row.bytes && row.processor === 'gpu' ? floorMilliseconds(row.bytes) / milliseconds : undefined;
    const target = targetOf(row, kind);
    return { row: row.name, device: kind, hardware, milliseconds, target, shareOfFloor, peers, early };
  });
}

if (!Number.isInteger(options.rounds) || options.rounds < 1) command.error('--rounds must be a whole number above 0');
const devices = await openDevices(options.devices, options.threads);
const native = options.peers ? new NativePeers(options.python) : undefined;
if (!options.json) console.log([...devices.map(({ kind, name }) => `${kind}: ${name}`), '', HEADING].join('\n'));

const results: Result[] = [];
for (const entry of await findRows(new RegExp(command.processedArgs[0]))) {
  const { row } = entry;
  const suited = devices.filter(({ kind }) => (kind === 'wasm') === (row.processor === 'cpu'));
  if (suited.length === 0) continue;
  try {
    for (const result of await compare(entry, suited, native)) {
      results.push(result);
      console.log(options.json ? JSON.stringify(result) : formatResult(result));
    }
  } catch (error) {
    console.error(`${row.name} failed: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 1;
  }
}
if (!options.json) console.log(summarize(results));
native?.close();
await Promise.all(devices.map((device) => device.close()));
