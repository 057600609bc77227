// The YAML and XML parsers, for bundlers. The package's `#parsers` import gives Node `libraries-node.ts` instead.

import { XMLParser } from 'fast-xml-parser';
import { parseAllDocuments } from 'yaml';

export const libraries = {
  yaml: () => ({ parseAllDocuments }),
  xml: () => ({ XMLParser }),
};
