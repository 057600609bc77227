// In Node the parsers load on first use: they take longer to import than all of foveal.

import { createRequire } from 'node:module';
import type { libraries as bundled } from './libraries.js';

export const libraries: typeof bundled = {
  yaml: () => createRequire(import.meta.url)('yaml'),
  xml: () => createRequire(import.meta.url)('fast-xml-parser'),
  zip: () => createRequire(import.meta.url)('fflate'),
  npy: () => createRequire(import.meta.url)('npyjs'),
};
