// A made-up video: boxes that cross a textured scene, each in its own lane, under sensor noise.

import { frameLayout } from 'foveal';

/** Lengths are shares of the frame's height, and speeds are in lengths for each frame. */
const MOVERS = [
  { lane: 0.1, length: 0.12, height: 0.1, speed: 0.125, contrast: 70 },
  { lane: 0.35, length: 0.2, height: 0.15, speed: 0.17, contrast: -70 },
  { lane: 0.65, length: 0.1, height: 0.25, speed: 0.14, contrast: 60 },
];

const NOISE_FRAMES = 5;

export class Scene {
  #width;
  #height;
  #empty;

  constructor({ width, height }) {
    this.#width = width;
    this.#height = height;
    let state = 1;
    const noise = () => {
      state = (Math.imul(state, 1664525) + 1013904223) | 0;
      return state >> 28;
    };
    this.#empty = Array.from({ length: NOISE_FRAMES }, () => {
      const bytes = new Uint8Array(frameLayout('nv12', { width, height }).byteLength).fill(128);
      for (let at = 0; at < width * height; at++) bytes[at] += noise() + (((at % width) ^ (at / width)) & 63) - 32;
      return bytes;
    });
  }

  /** Where the movers are in a frame. None has entered in frame 0. */
  boxes(index) {
    return MOVERS.map((mover) => {
      const [y, length, height] = [mover.lane, mover.length, mover.height].map((share) =>
        Math.round(share * this.#height),
      );
      const front = Math.round(index * mover.speed * length) % (this.#width + length);
      const x = Math.max(front - length, 0);
      return { x, y, width: Math.min(front, this.#width) - x, height };
    });
  }

  /** A frame's NV12 bytes. */
  frame(index, into = new Uint8Array(this.#empty[0].length)) {
    into.set(this.#empty[index % NOISE_FRAMES]);
    for (const [mover, { x, y, width, height }] of this.boxes(index).entries()) {
      for (let row = y; row < y + height; row++) {
        const start = row * this.#width + x;
        for (let at = start; at < start + width; at++) into[at] += MOVERS[mover].contrast;
      }
    }
    return into;
  }
}
