// Times one CPU row as a program calls it, and prints the milliseconds. Each run is a new process, so nothing is warm.

import { openDevice } from 'foveal';
import { rowsOf } from './catalogue.js';
import { earlyMilliseconds, measure } from './measure.js';

const [family, name, threads] = process.argv.slice(2);
const [row] = (await rowsOf(family)).filter((one) => one.name === name && one.processor === 'cpu');
const device = await openDevice('wasm', { threads: threads ? Number(threads) : undefined });
console.log(await measure(row, await row.inputs(), device, earlyMilliseconds));
await device.close();
