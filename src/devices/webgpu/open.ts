// Getting a GPUDevice with the adapter's own limits, which are far above the defaults.

import { platform } from '#platform';
import type { Backend, DeviceOptions } from '../backend.js';
import { provenBackend } from '../probe.js';
import { WebGpuBackend } from './backend.js';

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
  // Deno lists no language features.
  const packedDot = gpu.wgslLanguageFeatures?.has('packed_4x8_integer_dot_product') ?? false;
  if (gpuDevice) return provenBackend(new WebGpuBackend(gpuDevice as GPUDevice, { packedDot, owned: false }));

  const adapter = await gpu.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) throw new Error(`no adapter was found; ${platform.adapterAdvice}`);
  const device = await adapter.requestDevice({
    requiredFeatures: adapter.features.has('subgroups') ? ['subgroups'] : [],
    requiredLimits: Object.fromEntries(LIMITS.map((limit) => [limit, adapter.limits[limit]])),
  });
  return provenBackend(new WebGpuBackend(device, { packedDot, owned: true }));
}
