// A tile as a kernel sees it.

import type { Memory } from '../../kernel/memory.js';
import type { Value } from '../../kernel/value.js';
import type { BorderRule } from '../graph/pixel-function.js';
import type { Coordinates } from '../graph/position.js';
import type { Machine } from '../plan/machine.js';
import type { ImageView } from '../plan/param.js';
import type { Reader } from '../plan/reader.js';
import type { PlacedPlane } from './layout.js';
import type { Range } from './sweep.js';

/** Where a plane's top left element is, margins included. */
export interface Surface {
  readonly memory: Memory;
  readonly start: Value;
  readonly pitch: Value;
}

export interface BorderedImage {
  readonly image: Reader;
  readonly rule: BorderRule;
  readonly fill: Value;
}

/** `x` counts elements, of which `channels` make a pixel. */
export interface Tile extends Coordinates {
  readonly machine: Machine;
  readonly channels: number;
  readonly sources: readonly BorderedImage[];
  readonly target: ImageView;
  readonly planes: readonly PlacedPlane[];
  /** No cell of the result reaches below the image. */
  readonly endsFlush?: boolean;
  surfaceOf(index: number, layer?: number): Surface;
}

/** The part of a plane that a group fills. */
export interface Cells {
  readonly columns: Range;
  readonly rows: Range;
}
