// Moves pictures between the browser and buffers without leaving the GPU.

import { ceilDivide } from '../../image/integers.js';
import type { Backend } from '../backend.js';
import type { WebGpuBackend } from './backend.js';
import type { WebGpuBuffer } from './pipeline.js';

/** Of RGBA pixels in a buffer. */
export interface PictureLayout {
  readonly width: number;
  readonly height: number;
  readonly rowPixels: number;
}

const TILE = 16;

const SHADER = `
@group(0) @binding(0) var<uniform> rowPixels: u32;
@group(0) @binding(1) var<storage, read_write> written: array<u32>;
@group(0) @binding(2) var picture: texture_2d<f32>;
@group(0) @binding(3) var<storage, read> shown: array<u32>;

@compute @workgroup_size(${TILE}, ${TILE}) fn copyIn(@builtin(global_invocation_id) at: vec3u) {
  if all(at.xy < textureDimensions(picture)) {
    written[at.y * rowPixels + at.x] = pack4x8unorm(textureLoad(picture, at.xy, 0));
  }
}

@vertex fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
  return vec4f(f32(corner & 1) * 4 - 1, f32(corner >> 1) * 4 - 1, 0, 1);
}

@fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
  let color = unpack4x8unorm(shown[u32(at.y) * rowPixels + u32(at.x)]);
  return vec4f(color.rgb * color.a, color.a);
}`;

const FORMAT = 'rgba8unorm';

/** Both calls join the queue. */
class Pictures {
  private readonly backend: WebGpuBackend;
  private readonly rowPixels: GPUBuffer;
  private readonly copyIn: GPUComputePipeline;
  private readonly paint: GPURenderPipeline;
  private readonly canvas = new OffscreenCanvas(1, 1);
  private readonly context = this.canvas.getContext('webgpu') as GPUCanvasContext;

  constructor(backend: WebGpuBackend) {
    const { device } = backend;
    const module = device.createShaderModule({ code: SHADER });
    this.backend = backend;
    this.rowPixels = device.createBuffer({ size: 4, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
    this.copyIn = device.createComputePipeline({ layout: 'auto', compute: { module } });
    this.paint = device.createRenderPipeline({
      layout: 'auto',
      vertex: { module },
      fragment: { module, targets: [{ format: FORMAT }] },
    });
    this.context.configure({ device, format: FORMAT, alphaMode: 'premultiplied' });
  }

  /** Says whether it could. Firefox copies no video to a texture. */
  take(source: CanvasImageSource, buffer: unknown, layout: PictureLayout): boolean {
    try {
      this.copy(source, buffer as WebGpuBuffer, layout);
      return true;
    } catch (error) {
      if (error instanceof TypeError) return false;
      throw error;
    }
  }

  private copy(source: CanvasImageSource, { handle }: WebGpuBuffer, layout: PictureLayout): void {
    const { device, errors } = this.backend;
    const size = [layout.width, layout.height];
    const usage = GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING;
    errors.watch(() => {
      const texture = device.createTexture({ size, format: FORMAT, usage });
      try {
        device.queue.copyExternalImageToTexture({ source: source as GPUCopyExternalImageSource }, { texture }, size);
        this.backend.submit((encoder) => {
          const pass = encoder.beginComputePass();
          pass.setPipeline(this.copyIn);
          pass.setBindGroup(0, this.bind(this.copyIn, layout, { 1: { buffer: handle }, 2: texture.createView() }));
          pass.dispatchWorkgroups(ceilDivide(layout.width, TILE), ceilDivide(layout.height, TILE));
          pass.end();
        });
      } finally {
        texture.destroy();
      }
    });
  }

  /** The picture lasts until the next await. */
  show(buffer: unknown, layout: PictureLayout): CanvasImageSource {
    const { handle } = buffer as WebGpuBuffer;
    const { canvas } = this;
    if (canvas.width !== layout.width || canvas.height !== layout.height)
      Object.assign(canvas, { width: layout.width, height: layout.height });
    this.backend.submit((encoder) => {
      const view = this.context.getCurrentTexture().createView();
      const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }] });
      pass.setPipeline(this.paint);
      pass.setBindGroup(0, this.bind(this.paint, layout, { 3: { buffer: handle } }));
      pass.draw(3);
      pass.end();
    });
    return canvas;
  }

  private bind(
    pipeline: GPUPipelineBase,
    layout: PictureLayout,
    resources: Record<number, GPUBindingResource>,
  ): GPUBindGroup {
    const { device } = this.backend;
    device.queue.writeBuffer(this.rowPixels, 0, Uint32Array.of(layout.rowPixels));
    const all = Object.entries({ 0: { buffer: this.rowPixels }, ...resources });
    const entries = all.map(([binding, resource]) => ({ binding: Number(binding), resource }));
    return device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  }
}

const made = new WeakMap<Backend, Pictures>();

/** Nothing, unless the device is WebGPU and a texture can be that large. */
export function picturesOf(backend: Backend, { width, height }: PictureLayout): Pictures | undefined {
  if (backend.kind !== 'webgpu') return undefined;
  const webgpu = backend as WebGpuBackend;
  if (Math.max(width, height) > webgpu.device.limits.maxTextureDimension2D) return undefined;
  if (!made.has(backend)) made.set(backend, new Pictures(webgpu));
  return made.get(backend);
}
