// Which elements a pixel function is asked for: some channels of each of a few pixels.

import { interleave, laneIndices, repeatEach } from '../../kernel/lanes.js';
import { constant, type Operand, select, type Value } from '../../kernel/value.js';

/** An i32 for each pixel, or one for all of them. */
export interface Coordinates {
  readonly x: Value;
  readonly y: Value;
  readonly batch: Value;
}

/** A channel known when the kernel is built, or an i32 like a coordinate. */
export type Channel = number | Value;

export interface Block {
  readonly corner: Coordinates;
  /** None of it lies in padding, or below the image. */
  readonly isInside: boolean;
}

/** Where the pixels lie in any stored image of this size, which spares loads the coordinates and the bounds checks. */
export interface Address {
  readonly pixel: Value;
  /** Set while the lanes are consecutive elements of an image with this many channels. */
  readonly run?: { readonly first: Value; readonly channels: number };
  /** Set where the pixels are this row of a square block, whose other rows the same thread asks for too. */
  readonly block?: Block & { readonly row: number };
  /** Set in a stencil: each channel of one of the images in its tile, at these pixels moved by an offset. */
  readonly tile?: (image: number, dx: Operand, dy: Operand) => readonly Value[];
}

/**
 * A value at a position has a lane for each of `channels` in each pixel, channel varying fastest. Some pixels may lie in
 * padding, up to 15 past the end of a row or of the image: their results are dropped, and reading for them is safe.
 */
export class Position implements Coordinates {
  readonly x: Value;
  readonly y: Value;
  readonly batch: Value;
  readonly pixels: number;
  readonly channels: readonly Channel[];
  readonly lanes: number;
  readonly address: Address | undefined;

  constructor({ x, y, batch }: Coordinates, pixels: number, channels: readonly Channel[], address?: Address) {
    this.x = x;
    this.y = y;
    this.batch = batch;
    this.pixels = pixels;
    this.channels = channels;
    this.lanes = pixels * channels.length;
    this.address = address;
  }

  /** The same channels of other pixels. */
  move(to: Partial<Coordinates>): Position {
    return new Position({ x: this.x, y: this.y, batch: this.batch, ...to }, this.pixels, this.channels);
  }

  /** Other channels of the same pixels. */
  withChannels(channels: readonly Channel[]): Position {
    return new Position(this, this.pixels, channels, this.address && { ...this.address, run: undefined });
  }

  /** Widens a value for each pixel to a value for each lane. */
  spread(perPixel: Value): Value {
    return perPixel.lanes === 1 ? perPixel.splat(this.lanes) : repeatEach(perPixel, this.channels.length);
  }

  /** Each lane's channel. */
  channelIndex(): Value {
    return this.join((channel) => (typeof channel === 'number' ? constant(channel, 'i32') : channel));
  }

  /** Builds the lanes from a value for each pixel in each channel asked for. */
  join(compute: (channel: Channel) => Value): Value {
    return interleave(this.channels.map((channel) => compute(channel).splat(this.pixels)));
  }

  /** `join` from a list of all of an image's channels. A computed channel costs a selection for each, so keep it short. */
  pick(perChannel: readonly Value[]): Value {
    return this.join((channel) =>
      typeof channel === 'number'
        ? perChannel[channel]
        : perChannel.reduce((found, value, index) => select(channel.eq(index), value, found)),
    );
  }

  /** Equal for positions of the same elements. */
  get key(): string {
    const parts = [this.x, this.y, this.batch, ...this.channels];
    const names = parts.map((part) => (typeof part === 'number' ? part : `v${part.instruction.id}`));
    return `${this.pixels} ${names} ${this.address ? 'addressed' : ''}`;
  }
}

/** `[first, first + 1, …]`. */
export function consecutive(first: Value, count: number): Value {
  return laneIndices(count).add(first);
}
