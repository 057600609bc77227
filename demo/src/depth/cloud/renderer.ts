// Draws points in WebGL 2, so that it needs no WebGPU.

import type { PointCloud } from 'foveal';

export interface Viewpoint {
  /** The point that the cloud turns about. */
  readonly centre: readonly number[];
  /** In radians, about the vertical and then the horizontal. */
  readonly turn: readonly number[];
  /** The focal length, in the canvas's pixels. */
  readonly focal: number;
  readonly pointSize: number;
}

const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 color;
uniform vec3 centre;
uniform vec2 turn, scale;
uniform float pointSize;
out vec3 tint;

mat2 rotation(float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)); }

void main() {
  vec3 point = (position - centre) / centre.z;
  point.xz = rotation(turn.x) * point.xz;
  point.yz = rotation(turn.y) * point.yz;
  float depth = point.z + 1.0;
  gl_Position = vec4(point.xy * scale, depth - 0.1, depth);
  gl_PointSize = max(1.0, pointSize * position.z / centre.z / depth);
  tint = color;
}`;

const FRAGMENT_SHADER = `#version 300 es
precision mediump float;
in vec3 tint;
out vec4 painted;
void main() { painted = vec4(tint, 1); }`;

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
  return program;
}

export class PointRenderer {
  readonly #gl: WebGL2RenderingContext;
  readonly #program: WebGLProgram;
  readonly #buffers: readonly WebGLBuffer[];
  #count = 0;

  constructor(gl: WebGL2RenderingContext) {
    this.#gl = gl;
    this.#program = link(gl);
    this.#buffers = [gl.createBuffer(), gl.createBuffer()];
    gl.useProgram(this.#program);
    gl.enable(gl.DEPTH_TEST);
  }

  load({ positions, colors = new Uint8Array(positions.length) }: PointCloud): void {
    const gl = this.#gl;
    for (const [location, data] of [positions, colors].entries()) {
      gl.bindBuffer(gl.ARRAY_BUFFER, this.#buffers[location]);
      gl.bufferData(gl.ARRAY_BUFFER, data, gl.STATIC_DRAW);
      gl.vertexAttribPointer(location, 3, data === colors ? gl.UNSIGNED_BYTE : gl.FLOAT, true, 0, 0);
      gl.enableVertexAttribArray(location);
    }
    this.#count = positions.length / 3;
  }

  paint({ centre, turn, focal, pointSize }: Viewpoint): void {
    const gl = this.#gl;
    const { width, height } = gl.canvas;
    const uniform = (name: string): WebGLUniformLocation | null => gl.getUniformLocation(this.#program, name);
    gl.viewport(0, 0, width, height);
    gl.uniform3fv(uniform('centre'), [...centre]);
    gl.uniform2fv(uniform('turn'), [...turn]);
    gl.uniform2f(uniform('scale'), (2 * focal) / width, (-2 * focal) / height);
    gl.uniform1f(uniform('pointSize'), pointSize);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.drawArrays(gl.POINTS, 0, this.#count);
  }
}
