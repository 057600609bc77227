// Node takes most of a millisecond to load each module, so it gets a bundle. Browsers' bundlers and TypeScript get
// dist/modules, where unused operations are easy to drop.

import { chmod } from 'node:fs/promises';
import { build } from 'rolldown';

const ENTRIES = ['index', 'node', 'cli/main'];

/** Everything else is needed at import. */
const LOADED_LATER =
  /\/modules\/(index\.js|node\.js|cli\/|files\/|targets\/|kernel\/lower\/|devices\/\w+\/|formats\/(netpbm\/|tiff\/|[\w-]+\.js))/;

await build({
  input: Object.fromEntries(ENTRIES.map((name) => [name, `./dist/modules/${name}.js`])),
  platform: 'node',
  external: /^[a-z@](?!:)/,
  output: {
    dir: 'dist',
    chunkFileNames: 'chunks/[name].js',
    comments: false,
    codeSplitting: { groups: [{ name: 'core', test: (id) => !LOADED_LATER.test(id) }] },
  },
});
await chmod('dist/cli/main.js', 0o755);
