// Makes from dist/modules, which bundlers take as it is, what Node, Deno and Bun load: a CommonJS bundle, because each
// module costs most of a millisecond to load. Each ES entry only names that bundle's exports, so that a program which
// both imports and requires the package has one copy of its state.

import { chmod, cp, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { build } from 'rolldown';
import { replacePlugin } from 'rolldown/plugins';

const FOR_NODE = { platform: 'node', external: /^[a-z@](?!:)/, resolve: { conditionNames: ['node'] } };
const COMMONJS = { format: 'cjs', strict: true, comments: false };

/** As text, a thread's script needs no help from a bundler. */
async function inlineThread(path) {
  const input = `./dist/modules/${path}.js`;
  const { output } = await build({ ...FOR_NODE, input, write: false, output: COMMONJS });
  await writeFile(`dist/modules/${path}-source.js`, `export default ${JSON.stringify(output[0].code)};\n`);
}

/** A minifier leaves the comments within a shader's text. */
async function dropShaderComments(folder) {
  for (const name of (await readdir(folder)).filter((file) => file.endsWith('.js'))) {
    const source = await readFile(`${folder}/${name}`, 'utf8');
    await writeFile(`${folder}/${name}`, source.replace(/^ *\/\/ .*\n/gm, ''));
  }
}

/** CommonJS declarations suit both kinds of program. ES ones would be refused where `require` cannot load ES modules. */
async function copyDeclarations() {
  const filter = async (path) => path.endsWith('.d.ts') || (await stat(path)).isDirectory();
  await cp('dist/modules', 'dist/types', { recursive: true, filter });
  await writeFile('dist/types/package.json', '{ "type": "commonjs" }\n');
}

/** Node would scan an imported bundle for its exports, which takes as long as running it. */
function requiring(path, before = '') {
  return `import { createRequire } from 'node:module';\nconst require = createRequire(import.meta.url);\n${before}require('${path}');\n`;
}

async function writeEsEntry({ name, exports }) {
  await writeFile(`dist/${name}.js`, requiring(`./${name}.cjs`, `export const { ${exports} } = `));
  await writeFile(`dist/${name}.d.ts`, `export * from './types/${name}.js';\n`);
}

const { exports } = JSON.parse(await readFile('package.json', 'utf8'));
const entries = Object.values(exports).flatMap(({ module }) => module?.match(/(\w+)\.js$/)[1] ?? []);

await inlineThread('files/video/thread');
await dropShaderComments('dist/modules/targets/wgsl/emulation');
await copyDeclarations();
const { output } = await build({
  ...FOR_NODE,
  // Tools that gather a deployment's files follow only a plain `require`.
  plugins: [replacePlugin({ 'createRequire(import.meta.url)(': 'require(' }, { delimiters: ['', ''] })],
  input: Object.fromEntries([...entries, 'cli/main'].map((name) => [name, `./dist/modules/${name}.js`])),
  output: { ...COMMONJS, dir: 'dist', entryFileNames: '[name].cjs', chunkFileNames: 'chunks/[name].cjs' },
});
await Promise.all(output.filter(({ isEntry, name }) => isEntry && entries.includes(name)).map(writeEsEntry));
await writeFile('dist/cli/main.js', `#!/usr/bin/env node\n${requiring('./main.cjs')}`);
await chmod('dist/cli/main.js', 0o755);
