// A compiled shader, and the bind groups made for it.

import { internalError, messageOf } from '../../image/errors.js';
import type { Compiled, Signature } from '../../kernel/signature.js';
import { uniformBytes } from '../../targets/wgsl/printer.js';
import type { Program } from '../backend.js';
import type { ErrorWatch } from './errors.js';

export interface WebGpuBuffer {
  readonly id: number;
  readonly handle: GPUBuffer;
}

const COMPUTE_STAGE = 4;

const MAX_BIND_GROUPS = 64;

export class Pipeline implements Program {
  readonly signature: Signature;
  readonly handle: GPUComputePipeline;
  private readonly layout: GPUBindGroupLayout;
  private readonly bindGroups = new Map<string, GPUBindGroup>();

  constructor(signature: Signature, handle: GPUComputePipeline, layout: GPUBindGroupLayout) {
    this.signature = signature;
    this.handle = handle;
    this.layout = layout;
  }

  /** The pool hands out the same buffers from frame to frame, so bind groups are worth keeping. */
  bindGroup(device: GPUDevice, uniforms: GPUBuffer, buffers: readonly WebGpuBuffer[]): GPUBindGroup {
    const key = buffers.map(({ id }) => id).join();
    let group = this.bindGroups.get(key);
    if (!group) {
      const resources = [
        { buffer: uniforms, size: uniformBytes(this.signature) },
        ...buffers.map(({ handle }) => ({ buffer: handle })),
      ];
      group = device.createBindGroup({
        layout: this.layout,
        entries: resources.map((resource, binding) => ({ binding, resource })),
      });
      if (this.bindGroups.size === MAX_BIND_GROUPS) this.bindGroups.clear();
      this.bindGroups.set(key, group);
    }
    return group;
  }
}

export async function createPipeline(
  device: GPUDevice,
  errors: ErrorWatch,
  { code, signature }: Compiled<string>,
): Promise<Pipeline> {
  const bindings: GPUBufferBindingLayout[] = [
    { type: 'uniform', hasDynamicOffset: true },
    ...signature.buffers.map(({ writable }) => ({ type: writable ? 'storage' : 'read-only-storage' }) as const),
  ];
  const [{ layout, building }, report] = errors.scoped('validation', () => {
    const entries = bindings.map((buffer, binding) => ({ binding, buffer, visibility: COMPUTE_STAGE }));
    const layout = device.createBindGroupLayout({ entries });
    const building = device.createComputePipelineAsync({
      label: signature.name,
      layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      compute: { module: device.createShaderModule({ label: signature.name, code }) },
    });
    return { layout, building };
  });
  const [error, built] = await errors.settle(Promise.all([report, building.catch(messageOf)]));
  if (error || typeof built === 'string')
    throw internalError(`WebGPU refused ${signature.name}: ${error?.message ?? built}`);
  return new Pipeline(signature, built, layout);
}
