/** What went wrong, for programs to act on. The message says it for people. */
export type ErrorCode =
  | 'INVALID_ARGUMENT'
  | 'SHAPE_MISMATCH'
  | 'LIMIT_EXCEEDED'
  | 'OUT_OF_MEMORY'
  | 'DEVICE_UNAVAILABLE'
  | 'DEVICE_LOST'
  | 'DISPOSED'
  | 'BAD_FILE'
  | 'INTERNAL';

/** Every error that foveal throws or rejects with, apart from an abort signal's own reason. */
export class FovealError extends Error {
  override readonly name = 'FovealError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

/** A broken rule inside foveal, which no input should be able to cause. */
export function internalError(message: string): FovealError {
  return new FovealError('INTERNAL', `${message} (this is a bug in foveal)`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
