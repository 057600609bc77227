// Prints docs/reference.md from the doc comments in the built declarations.

import { readFileSync } from 'node:fs';

interface Entry {
  readonly name: string;
  readonly section: string;
  readonly isType: boolean;
  readonly comment: string;
  readonly code: string;
}

const ENTRY_POINTS = { foveal: 'index.d.ts', 'foveal/node': 'node.d.ts', 'foveal/neural': 'neural.d.ts' };

const DECLARATIONS = new URL('../modules/', import.meta.url);

/** By the folder that an export comes from, in the order of the page. */
const SECTIONS: Record<string, string> = {
  'engine|image|devices|ops/border': 'Images and evaluation',
  'ops/arithmetic': 'Per element',
  'ops/(layout|color|frames|canvas)': 'Layout, colour, frames and canvases',
  'ops/(reduce|scan)': 'Reductions and scans',
  'ops/(filter|morphology)': 'Filters',
  'ops/(geometry|blobs)': 'Geometry and blobs',
  'ops/(edges|contrast)': 'Edges and contrast',
  'ops/(shapes|draw)': 'Contours, polygons and drawing',
  'ops/tensors': 'Tensors',
  'ops/custom': 'Your own operations',
  'ops/match': 'Template matching',
  'ops/chessboard|camera/solver': 'Calibrating cameras',
  'ops/stereo|camera|formats/calibration': 'Stereo',
  'files|formats': 'Files',
};

function sectionOf(path: string): string {
  const found = Object.entries(SECTIONS).find(([folders]) => new RegExp(`^\\./(${folders})`).test(path));
  if (!found) throw new Error(`${path} has no section`);
  return found[1];
}

/** The compiler starts each top-level statement, and its comment, in the first column. */
function declarationsIn(path: string, name: string): { comment: string; code: string }[] {
  const text = readFileSync(new URL(path.replace(/\.js$/, '.d.ts'), DECLARATIONS), 'utf8');
  const start = `^export (?:declare )?(?:abstract )?((?:function|class|interface|type|const) ${name}\\b.*\\n(?:[ }\\]].*\\n)*)`;
  const pattern = new RegExp(`(?:^/\\*\\*((?:(?!\\*/)[^])*)\\*/\\n)?${start}`, 'gm');
  return [...text.matchAll(pattern)].map(([, comment = '', code]) => ({
    comment: comment.replace(/^ \* ?/gm, '').trim(),
    code: code
      .replace(/^ +(?:\/\*\*.*\*\/\n +)?(?:protected|private|#private).*\n/gm, '')
      .replaceAll('    ', '  ')
      .trimEnd(),
  }));
}

function entriesOf(file: string): Entry[] {
  const text = readFileSync(new URL(file, DECLARATIONS), 'utf8');
  return [...text.matchAll(/export (?:type )?\{([^}]*)\} from '(.*)'/g)].flatMap(([, list, path]) =>
    (list.match(/\w+(?=\s*(,|$))/g) ?? []).map((name) => {
      const overloads = declarationsIn(path, name);
      const comment = overloads
        .map((overload) => overload.comment)
        .filter(Boolean)
        .join('\n\n');
      if (overloads.length === 0) throw new Error(`${name} is not declared in ${path}`);
      const code = overloads.map((overload) => overload.code).join('\n');
      const isType = /^(interface|type) /.test(code);
      if (!comment && !isType) throw new Error(`${name} has no doc comment`);
      return { name, section: sectionOf(path), isType, comment, code };
    }),
  );
}

const fenced = (code: string): string => `\`\`\`ts\n${code}\n\`\`\``;

const page = ['# Reference', 'Generated from the doc comments by `npm run docs`.'];
for (const [specifier, file] of Object.entries(ENTRY_POINTS)) {
  const entries = entriesOf(file);
  for (const section of Object.values(SECTIONS)) {
    const members = entries.filter((entry) => entry.section === section);
    if (members.length > 0) page.push(`## ${section} (\`${specifier}\`)`);
    for (const { name, comment, code } of members.filter(({ isType }) => !isType))
      page.push(`### ${name}`, comment, fenced(code));
    const types = members
      .filter(({ isType }) => isType)
      .map(({ comment, code }) => (comment ? `/** ${comment.replaceAll('\n', ' ')} */\n${code}` : code));
    if (types.length > 0) page.push('### Types', fenced(types.join('\n\n')));
  }
}
console.log(page.join('\n\n'));
