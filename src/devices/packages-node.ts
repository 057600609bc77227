// The native packages, in Node. Jest refuses `import()`, so only the one that is an ES module alone is loaded by it.

import { createRequire } from 'node:module';
import type { packages as bundled } from './packages.js';

export const packages: typeof bundled = {
  koffi: async () => createRequire(import.meta.url)('koffi'),
  sharp: async () => createRequire(import.meta.url)('sharp'),
  webgpu: () => import('webgpu'),
};
