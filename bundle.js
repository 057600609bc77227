// Node takes most of a millisecond to load each module, so it gets a bundle. Browsers' bundlers and TypeScript get
// dist/modules, where unused operations are easy to drop.

import { chmod } from 'node:fs/promises';
import { build } from 'rolldown';

const PUBLIC = ['index', 'node', 'cli/main'];

/** The tests import these beside `foveal`, and must get the same classes. The package does not export them. */
const TESTED = [
  'cli/overlap',
  'cli/progress',
  'devices/platform-node',
  'engine/cache',
  'engine/graph',
  'engine/index',
  'engine/planner',
  'formats/signature',
  'image/checks',
  'image/image',
  'kernel/index',
  'kernel/lower/simd-splitter',
  'kernel/lower/split',
  'ops/border',
  'ops/match/match-template',
  'ops/stereo/diagnose',
  'ops/stereo/speckles',
  'targets/ptx/index',
  'targets/wasm/rule',
  'targets/wgsl/index',
];

/** Everything else is needed at import. */
const LOADED_LATER =
  /\/modules\/(index\.js|node\.js|cli\/|files\/|targets\/|kernel\/lower\/|devices\/\w+\/|formats\/[\w-]+\.js)/;

await build({
  input: Object.fromEntries([...PUBLIC, ...TESTED].map((name) => [name, `./dist/modules/${name}.js`])),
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
