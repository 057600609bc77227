// In Node the library loads on first use, which spares most programs the time.

import { createRequire } from 'node:module';
import type { matrices as bundled } from './matrices.js';

let library: ReturnType<typeof bundled> | undefined;

export const matrices: typeof bundled = () => {
  library ??= createRequire(import.meta.url)('ml-matrix') as ReturnType<typeof bundled>;
  return library;
};
