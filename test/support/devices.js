// Runs a suite on each device. FOVEAL_TEST_DEVICES lists the devices to use, and makes a missing one a failure.

import { after, describe, it } from 'node:test';
import { openDevice } from 'foveal';
import { KINDS } from '../../dist/modules/devices/kinds.js';
import { savePtx } from './ptx.js';
import { slowDawnPolls } from './software-driver.js';

const required = process.env.FOVEAL_TEST_DEVICES?.split(',');

/** The least that an OpenCL device may have. */
export const BARE_OPENCL = {
  has64Bits: false,
  roundsCorrectly: false,
  fuses: false,
  subgroupSize: 0,
  capability: 0,
  parameterBytes: 256,
};

/** A device of the test's own, to be closed. FOVEAL_TEST_CAPABILITY=75 runs an older GPU's code on a newer one. */
export async function openTestDevice(kind, options) {
  const device = await openDevice(kind, options);
  const { FOVEAL_TEST_PTX: folder, FOVEAL_TEST_CAPABILITY: capability } = process.env;
  if (folder) savePtx(device, folder);
  if (kind === 'webgpu' && device.backend.isSoftware) slowDawnPolls();
  if (kind === 'cuda' && capability) device.backend.capability = Number(capability);
  if (kind === 'opencl' && process.env.FOVEAL_TEST_BARE_OPENCL) device.backend.forgo(BARE_OPENCL);
  return device;
}

/** OpenCL on a CPU takes about a second for each kernel, so it runs every suite only when it is asked for. */
async function openUnasked(kind) {
  if (kind === 'opencl' && !KINDS.opencl.isWorthTrying()) throw new Error('there is no GPU');
  const device = await openTestDevice(kind);
  if (kind !== 'opencl' || !device.backend.isSoftware) return device;
  await device.close();
  throw new Error(`${device.name} runs the suites only if FOVEAL_TEST_DEVICES lists opencl`);
}

export const devices = [];
for (const kind of required ?? Object.keys(KINDS)) {
  try {
    devices.push(await (required ? openTestDevice : openUnasked)(kind));
  } catch (error) {
    if (required) throw error;
    it(`on ${kind}`, { skip: error.message }, () => {});
  }
}

after(() => Promise.all(devices.map((device) => device.close())));

export function onEachDevice(name, suite) {
  for (const device of devices) describe(`${name} on ${device.kind}`, () => suite(device));
}

/** How often the task launched and compiled kernels on the device. */
export async function countWork({ backend }, task) {
  const counts = { launch: 0, compile: 0 };
  const originals = Object.keys(counts).map((method) => [method, backend[method]]);
  for (const [method, original] of originals) {
    backend[method] = (...args) => {
      counts[method]++;
      return original.apply(backend, args);
    };
  }
  try {
    await task();
  } finally {
    Object.assign(backend, Object.fromEntries(originals));
  }
  return { launches: counts.launch, compiles: counts.compile };
}

/** Runs the task on a new device of the same kind that claims other traits, such as less memory. */
export async function withTraits({ kind }, traits, task) {
  const device = await openTestDevice(kind);
  Object.assign(device.backend.traits, traits);
  try {
    return await task(device);
  } finally {
    await device.close();
  }
}
