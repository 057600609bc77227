// The network's shape: a U-Net over six sizes. The trainer builds its own from this list.

/**
 * How a layer reads a source: `point` is the same pixel, `around` is 3×3, `down` is 3×3 at every second pixel of a source
 * twice the size, and `up` is the one pixel that covers it in a source half the size. Where `down` would pass the end
 * of an odd length, it steps back by one, since training has only even lengths.
 */
export type Reading = 'point' | 'around' | 'down' | 'up';

export interface Source {
  /** A tensor's number. Tensor 0 is the network's input, and tensor n + 1 is layer n's result. */
  readonly tensor: number;
  readonly reading: Reading;
}

export interface TensorShape {
  /** A multiple of 32. */
  readonly channels: number;
  /** How many times the image's size has been halved. */
  readonly level: number;
}

/** Each is a convolution. All but the last clamp their results to 0..127, and the last to −128..127. */
export interface Layer extends TensorShape {
  readonly sources: readonly Source[];
}

export function sideOf(reading: Reading): 1 | 3 {
  return reading === 'around' || reading === 'down' ? 3 : 1;
}

const STRIDES = { point: 1, around: 1, down: 2, up: 0.5 };

/** Along an axis of a source, coordinate c of a result is centred on c times the stride, rounded down, or on `last`. */
export function centresOf(reading: Reading, length: number): { stride: number; last: number } {
  return { stride: STRIDES[reading], last: Math.max(length - Math.ceil(STRIDES[reading]), 0) };
}

const CHANNELS = [32, 32, 64, 64, 64, 96];

export function unet(outputs: number): Layer[] {
  const layers: Layer[] = [];
  const add = (level: number, sources: Source[], channels = CHANNELS[level]): number =>
    layers.push({ level, channels, sources });
  const refined = (level: number, tensor: number): number => add(level, [{ tensor, reading: 'around' }]);
  const withContext = (level: number, tensor: number): number => {
    if (level === CHANNELS.length - 1) return tensor;
    const smaller = withContext(level + 1, refined(level + 1, add(level + 1, [{ tensor, reading: 'down' }])));
    return refined(
      level,
      add(level, [
        { tensor, reading: 'point' },
        { tensor: smaller, reading: 'up' },
      ]),
    );
  };
  const stem = add(0, [{ tensor: 0, reading: 'point' }]);
  const last = withContext(0, stem);
  add(
    0,
    [
      { tensor: last, reading: 'point' },
      { tensor: stem, reading: 'point' },
    ],
    outputs,
  );
  return layers;
}
