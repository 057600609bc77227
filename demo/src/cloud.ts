// A point cloud that turns about its middle, in WebGL 2 so that it needs no WebGPU.

import type { PointCloud } from 'foveal';

const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 color;
uniform float distance, zoom;
uniform vec2 turn, viewport;
out vec3 tint;

mat2 rotation(float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)); }

void main() {
  vec3 point = position / distance - vec3(0, 0, 1);
  point.xz = rotation(turn.x) * point.xz;
  point.yz = rotation(turn.y) * point.yz;
  float depth = point.z + 1.2;
  gl_Position = vec4(zoom * point.xy * vec2(viewport.y / viewport.x, -1), depth - 0.1, depth);
  gl_PointSize = max(1.0, 0.0011 * zoom * viewport.y / depth);
  tint = color;
}`;

const FRAGMENT_SHADER = `#version 300 es
precision mediump float;
in vec3 tint;
out vec4 painted;
void main() { painted = vec4(tint, 1); }`;

const RADIANS_PER_PIXEL = 0.006;

function medianDepth(positions: Float32Array): number {
  const depths = positions.filter((_, at) => at % 303 === 2).sort();
  return depths[depths.length >> 1] ?? 1;
}

export class CloudView {
  private readonly canvas: HTMLCanvasElement;
  private readonly gl: WebGL2RenderingContext | null;
  private readonly program: WebGLProgram | undefined;
  private readonly buffers: (WebGLBuffer | undefined)[];
  private turn = [-0.45, 0.15];
  private zoom = 4;
  private count = 0;
  private frame = 0;

  constructor(canvas: HTMLCanvasElement) {
    const gl = canvas.getContext('webgl2');
    this.canvas = canvas;
    this.gl = gl;
    this.program = gl ? link(gl) : undefined;
    this.buffers = [gl?.createBuffer(), gl?.createBuffer()];
    canvas.addEventListener('pointerdown', ({ pointerId }) => canvas.setPointerCapture(pointerId));
    canvas.addEventListener('pointermove', ({ buttons, movementX, movementY }) => {
      if (buttons === 0) return;
      this.turn = [movementX, movementY].map((moved, axis) => this.turn[axis] + moved * RADIANS_PER_PIXEL);
      this.repaint();
    });
    canvas.addEventListener('wheel', (event) => {
      event.preventDefault();
      this.zoom *= 0.999 ** event.deltaY;
      this.repaint();
    });
    new ResizeObserver(() => this.repaint()).observe(canvas);
  }

  show({ positions, colors }: PointCloud): void {
    const { gl, program } = this;
    if (!gl || !program || !colors) return;
    for (const [location, data] of [positions, colors].entries()) {
      gl.bindBuffer(gl.ARRAY_BUFFER, this.buffers[location] as WebGLBuffer);
      gl.bufferData(gl.ARRAY_BUFFER, data, gl.STATIC_DRAW);
      gl.vertexAttribPointer(location, 3, data === colors ? gl.UNSIGNED_BYTE : gl.FLOAT, true, 0, 0);
      gl.enableVertexAttribArray(location);
    }
    gl.uniform1f(gl.getUniformLocation(program, 'distance'), medianDepth(positions));
    this.count = positions.length / 3;
    this.repaint();
  }

  private repaint(): void {
    const { gl, program, canvas } = this;
    if (!gl || !program) return;
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => {
      const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((length) =>
        Math.round(length * devicePixelRatio),
      );
      Object.assign(canvas, { width, height });
      gl.viewport(0, 0, width, height);
      gl.uniform2f(gl.getUniformLocation(program, 'viewport'), width, height);
      gl.uniform2fv(gl.getUniformLocation(program, 'turn'), this.turn);
      gl.uniform1f(gl.getUniformLocation(program, 'zoom'), this.zoom);
      gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
      gl.drawArrays(gl.POINTS, 0, this.count);
    });
  }
}

function link(gl: WebGL2RenderingContext): WebGLProgram {
  const program = gl.createProgram();
  for (const [kind, source] of [
    [gl.VERTEX_SHADER, VERTEX_SHADER],
    [gl.FRAGMENT_SHADER, FRAGMENT_SHADER],
  ] as const) {
    const shader = gl.createShader(kind) as WebGLShader;
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.enable(gl.DEPTH_TEST);
  return program;
}
