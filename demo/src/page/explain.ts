// Errors in the visitor's terms.

import { type ErrorCode, FovealError } from 'foveal';
import { asSentence } from './words.js';

/** An error whose message was written for the visitor. */
export class VisitorError extends Error {}

const TOO_LARGE = 'That is too much for this device. Try a smaller size or picture, or another device.';
const DEVICE_GONE = 'The device has stopped working. Start it again, or choose another.';

const BY_CODE: Partial<Record<ErrorCode, string>> = {
  OUT_OF_MEMORY: TOO_LARGE,
  LIMIT_EXCEEDED: TOO_LARGE,
  DEVICE_LOST: DEVICE_GONE,
  DEVICE_UNAVAILABLE: 'This browser cannot start that device. Choose another.',
};

export function explain(error: unknown): string {
  if (error instanceof VisitorError) return error.message;
  if (error instanceof FovealError) return BY_CODE[error.code] ?? asSentence(error.message);
  return `Something unexpected went wrong: ${error instanceof Error ? error.message : error}`;
}

/** Undefined where the library refuses, for questions that only trying can answer. */
export function unlessRefused<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch (error) {
    if (!(error instanceof FovealError)) throw error;
  }
}
