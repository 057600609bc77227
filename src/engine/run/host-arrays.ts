// A program's own array can be transferred or shrunk at any await, and a copy then moves nothing or throws.

import { FovealError } from '../../image/errors.js';

/** No image is empty, and a view of a fixed length becomes empty when its bytes are gone. */
export function requireInPlace(bytes: Uint8Array, name: string): void {
  if (bytes.length === 0) throw movedError(name);
}

export function movedError(name: string): FovealError {
  return new FovealError('INVALID_ARGUMENT', `${name} must stay in place, but its buffer was detached or resized`);
}
