// Fails on an import that the layers forbid, and on any circle between files or between folders of operations.
// Type imports and dynamic ones count. An argument names another package's folder to check.

import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { parseSync } from 'rolldown/utils';

type Graph = ReadonlyMap<string, ReadonlySet<string>>;

const UNDER_ENGINE = ['image/', 'kernel/', 'targets/', 'devices/'];
const LIBRARY = [...UNDER_ENGINE, 'engine/', 'camera/', 'formats/', 'ops/'];

/** What each part of src/ may import, besides itself. */
const ALLOWED: Readonly<Record<string, readonly string[]>> = {
  'image/': [],
  'kernel/': ['image/'],
  'targets/': ['image/', 'kernel/'],
  'devices/': ['image/', 'kernel/', 'targets/'],
  'engine/': UNDER_ENGINE,
  'camera/': ['image/'],
  'formats/': ['image/', 'camera/'],
  'ops/': ['image/', 'camera/', 'kernel/index.ts', 'kernel/math/', 'engine/index.ts'],
  'files/': LIBRARY,
  'cli/': [...LIBRARY, 'files/'],
  'index.ts': LIBRARY,
  'neural.ts': LIBRARY,
  'node.ts': [...LIBRARY, 'files/'],
};

const root = process.argv[2] ?? '.';
const { imports: aliases = {} } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

function specifiersIn(file: string): string[] {
  const text = readFileSync(join(root, 'src', file), 'utf8');
  const { staticImports, staticExports, dynamicImports } = parseSync(file, text).module;
  const requests = [...staticImports, ...staticExports.flatMap(({ entries }) => entries)];
  return [
    ...requests.flatMap(({ moduleRequest }) => moduleRequest?.value ?? []),
    ...dynamicImports.map(({ moduleRequest: { start, end } }) => text.slice(start + 1, end - 1)),
  ];
}

/** An alias such as `#platform` stands for one file on each platform. */
function filesNamed(specifier: string, importer: string): string[] {
  if (specifier.startsWith('.')) return [posix.join(posix.dirname(importer), specifier)];
  return Object.values<string>(aliases[specifier] ?? {}).map((path) => posix.relative('dist/modules', path));
}

function importsOf(file: string): Set<string> {
  const built = specifiersIn(file).flatMap((specifier) => filesNamed(specifier, file));
  return new Set(built.map((path) => path.replace(/\.js$/, '.ts')));
}

function forbiddenImports(file: string, imports: ReadonlySet<string>): string[] {
  const part = Object.keys(ALLOWED).find((prefix) => file.startsWith(prefix));
  if (!part) return [`${file} is in no layer`];
  const allowed = [part, ...ALLOWED[part]];
  return [...imports]
    .filter((target) => !allowed.some((prefix) => target.startsWith(prefix)))
    .map((target) => `${file} imports ${target}, but may import only ${allowed.join(', ')}`);
}

function circlesIn(graph: Graph): string[] {
  const circles: string[] = [];
  const finished = new Set<string>();
  const visit = (name: string, path: readonly string[]): void => {
    if (path.includes(name)) circles.push(`circle: ${[...path.slice(path.indexOf(name)), name].join(' → ')}`);
    else if (!finished.has(name)) {
      for (const next of graph.get(name) ?? []) visit(next, [...path, name]);
      finished.add(name);
    }
  };
  for (const name of graph.keys()) visit(name, []);
  return circles;
}

function operationFolders(files: Graph): Graph {
  const folderOf = (file: string): string | undefined => file.match(/^ops\/[^/]+\//)?.[0];
  const folders = new Map<string, Set<string>>();
  for (const [file, imports] of files) {
    const from = folderOf(file);
    for (const to of [...imports].map(folderOf)) {
      if (from && to && from !== to) folders.set(from, (folders.get(from) ?? new Set<string>()).add(to));
    }
  }
  return folders;
}

const files: Graph = new Map(
  readdirSync(join(root, 'src'), { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.ts'))
    .map((path) => path.replaceAll(sep, '/'))
    .sort()
    .map((file) => [file, importsOf(file)]),
);

const faults = [
  ...[...files].flatMap(([file, imports]) => forbiddenImports(file, imports)),
  ...circlesIn(files),
  ...circlesIn(operationFolders(files)),
];
for (const fault of faults) console.error(fault);
if (faults.length > 0) process.exitCode = 1;
