// The YAML, XML, zip and .npy parsers, for bundlers. The package's `#parsers` import gives Node `libraries-node.ts` instead.

import { XMLParser } from 'fast-xml-parser';
import { unzipSync } from 'fflate';
import { parse } from 'npyjs';
import { parseAllDocuments } from 'yaml';

export const libraries = {
  yaml: () => ({ parseAllDocuments }),
  xml: () => ({ XMLParser }),
  zip: () => ({ unzipSync }),
  npy: () => ({ parse }),
};
