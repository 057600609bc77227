// Has the driver assemble PTX: as a library on another thread, several at once, or else as a module on this one.

import { internalError } from '../../image/errors.js';
import type { Context } from './context.js';
import { SUCCESS } from './driver.js';

export interface LoadedModule {
  readonly handle: number;
  unload(): void;
}

/** `CU_JIT_ERROR_LOG_BUFFER`, and its size. */
const ERROR_LOG_OPTIONS = new Int32Array([5, 6]);

/** koffi refuses calls beyond 256 in flight. */
const MAX_ASSEMBLING = 64;

let assembling = 0;

export function cString(text: string): Buffer {
  return Buffer.from(`${text}\0`);
}

export function fromCString(bytes: Buffer): string {
  return bytes.toString('utf8', 0, bytes.indexOf(0));
}

/** A library that fails is tried again as a module, which gives the assembler's log. */
export async function loadModule(context: Context, name: string, ptx: string): Promise<LoadedModule> {
  return (await loadInBackground(context, ptx)) ?? loadHere(context, name, ptx);
}

async function loadInBackground(context: Context, ptx: string): Promise<LoadedModule | undefined> {
  const { loadLibrary } = context.driver;
  if (!loadLibrary || assembling >= MAX_ASSEMBLING) return undefined;
  assembling++;
  const library = await loadLibrary(cString(ptx)).finally(() => assembling--);
  if (library === undefined) return undefined;
  const module = new BigUint64Array(1);
  const unload = (): void => void context.attempt('cuLibraryUnload', library);
  if (context.attempt('cuLibraryGetModule', module, library) === SUCCESS) return { handle: Number(module[0]), unload };
  unload();
  return undefined;
}

function loadHere(context: Context, name: string, ptx: string): LoadedModule {
  const [module, log] = [new BigUint64Array(1), Buffer.alloc(4096)];
  const logValues = new BigUint64Array([context.driver.addressOf(log), BigInt(log.length)]);
  const status = context.attempt('cuModuleLoadDataEx', module, cString(ptx), 2, ERROR_LOG_OPTIONS, logValues);
  if (status !== SUCCESS && log[0]) throw internalError(`the driver refused ${name}: ${fromCString(log)}`);
  context.require('cuModuleLoadDataEx', status);
  const handle = Number(module[0]);
  return { handle, unload: () => void context.attempt('cuModuleUnload', handle) };
}
