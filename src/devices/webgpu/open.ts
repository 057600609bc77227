// Getting a GPUDevice with the adapter's own limits, which are far above the defaults.

import { platform } from '#platform';
import { messageOf } from '../../image/errors.js';
import type { Backend, DeviceOptions } from '../backend.js';
import { type BackendOptions, WebGpuBackend } from './backend.js';
import { teamsAreInOrder } from './probe.js';

const LIMITS = [
  'maxBufferSize',
  'maxStorageBufferBindingSize',
  'maxStorageBuffersPerShaderStage',
  'maxComputeWorkgroupStorageSize',
  'maxComputeInvocationsPerWorkgroup',
  'maxComputeWorkgroupSizeX',
] as const;

export async function openWebGpu({ gpuDevice }: DeviceOptions): Promise<Backend> {
  const gpu = await platform.gpu();
  const packedDot = gpu.wgslLanguageFeatures.has('packed_4x8_integer_dot_product');
  if (gpuDevice) return provenBackend(gpuDevice as GPUDevice, { packedDot, owned: false });

  const adapter = await gpu.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) throw new Error(`no adapter was found; ${platform.adapterAdvice}`);
  const device = await adapter.requestDevice({
    requiredFeatures: adapter.features.has('subgroups') ? ['subgroups'] : [],
    requiredLimits: Object.fromEntries(LIMITS.map((limit) => [limit, adapter.limits[limit]])),
  });
  return provenBackend(device, { packedDot, owned: true });
}

/** Where subgroups mix threads up, teams work through shared memory instead. */
async function provenBackend(device: GPUDevice, options: BackendOptions): Promise<Backend> {
  const backend = new WebGpuBackend(device, options);
  try {
    if (await teamsAreInOrder(backend)) return backend;
    backend.forgoSubgroups();
    if (await teamsAreInOrder(backend)) return backend;
    throw new Error('it gave wrong values');
  } catch (error) {
    await backend.close();
    throw new Error(`${backend.name} could not run a first kernel (${messageOf(error)}); update the GPU's driver`);
  }
}
