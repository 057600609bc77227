// npm run bench:startup: what a fresh process waits for before its first stereo result.

import { execFileSync } from 'node:child_process';
import { listDevices } from 'foveal';

const RUNS = 3;

const STAGES = [
  'import',
  'open the device',
  'first add',
  'first stereoMatch',
  'second stereoMatch',
  '1000 small calls',
];

const PROGRAM = `
const times = [];
async function timed(stage) {
  const start = performance.now();
  const result = await stage();
  times.push(performance.now() - start);
  return result;
}
const { add, fromPixels, keep, openDevice, read, stereoMatch } = await timed(() => import('foveal'));
const device = await timed(() => openDevice(process.argv[1]));
const view = fromPixels(new Uint8Array(1242 * 375).map((_, at) => (at * at) >> 7), { width: 1242, height: 375 });
await timed(() => read(add(view, 1), { device }));
for (const _ of [1, 2]) await timed(() => read(stereoMatch(view, view), { device }));
const small = await keep(fromPixels(new Uint8Array(64 * 64), { width: 64, height: 64 }), { device });
await read(add(small, 1));
await timed(async () => {
  for (let call = 0; call < 1000; call++) (await keep(add(small, 1))).dispose();
  await device.finish();
});
console.log(JSON.stringify(times));
`;

function line(label: string, cells: readonly string[]): string {
  return label.padEnd(8) + cells.map((cell) => cell.padStart(20)).join('');
}

console.log("Milliseconds. Each device's first run may find the driver's shader cache empty.\n");
console.log(line('device', STAGES));
for (const { kind, name, available } of await listDevices({ all: true })) {
  if (!available || name.endsWith('(software)')) continue;
  for (let run = 0; run < RUNS; run++) {
    const output = execFileSync(process.execPath, ['--input-type=module', '-e', PROGRAM, kind], {
      encoding: 'utf8',
      stdio: 'pipe',
    });
    console.log(
      line(
        kind,
        (JSON.parse(output) as number[]).map((time) => time.toFixed(1)),
      ),
    );
  }
}
