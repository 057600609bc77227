// A tile as a kernel sees it.

import type { DType } from '../../image/dtype.js';
import type { Memory, Value } from '../../kernel/index.js';
import type { BorderRule } from '../graph/pixel-function.js';
import type { PlacedPlane } from './layout.js';
import type { Machine } from './plane.js';
import type { Range } from './sweep.js';

/** Where a plane's top left element is, margins included. */
export interface Surface {
  readonly memory: Memory;
  readonly start: Value;
  readonly pitch: Value;
}

/** `x` counts elements, and `dtype` is the image's. */
export interface Tile {
  readonly x: Value;
  readonly y: Value;
  readonly batch: Value;
  readonly machine: Machine;
  readonly dtype: DType;
  readonly channels: number;
  readonly rule: BorderRule;
  readonly planes: readonly PlacedPlane[];
  /** No cell of the result reaches below the image. */
  readonly endsFlush?: boolean;
  surfaceOf(index: number): Surface;
}

/** The part of a plane that a group fills. */
export interface Cells {
  readonly columns: Range;
  readonly rows: Range;
}
