// From text to fields: XML, YAML (and with it JSON), `name=value` or `name: value` lines, INI, and ROS's ost.txt.

import { libraries } from '#parsers';
import { FovealError, messageOf } from '../../image/errors.js';
import { times } from '../../image/integers.js';
import { type Entries, errorIn, type Fields, fieldsOf, isRecord } from './fields.js';

const MIDDLEBURY_LINE = /^ *(cam[01]|doffs|baseline) *=/im;
const KITTI_LINE = /^ *([SKDRTP]_(rect_)?\d{2,6}|P[03]) *: *[-+.\d]+(e[-+]?\d+)? +[-+.\d]/im;
const ZED_LINE = /^ *\[ *(LEFT|RIGHT)_CAM_\w+ *\]/im;
const OST_LINE = /^ *(\[image\]|camera +matrix) *$/im;

/** A file holds one set of fields, or one for each camera or YAML document. */
export function readFields(source: string, saved: string): Fields[] {
  if (saved.includes('\0')) throw errorIn(source, 'is not UTF-8 text; save it as UTF-8');
  if (saved.trim() === '') throw errorIn(source, 'is empty');
  const text = saved
    .replaceAll('\ufeff', '')
    .replace(/\r\n?/g, '\n')
    .replace(/[\t\u00a0]/g, ' ')
    .replaceAll('\u2212', '-');
  return splitFields(source, text, /^ *\t/m.test(saved))
    .filter((entries) => entries.length > 0)
    .map((entries) => fieldsOf(source, entries));
}

function splitFields(source: string, text: string, hasTabs: boolean): Entries[] {
  if (text.trimStart().startsWith('<')) return [parsed(source, 'XML', () => xmlEntries(text))];
  const bare = text.replace(/(#|\/\/).*/g, '');
  if (ZED_LINE.test(bare)) return [iniEntries(bare)];
  if (MIDDLEBURY_LINE.test(bare)) return [lineEntries(bare, '=')];
  if (KITTI_LINE.test(bare)) return [lineEntries(bare, ':')];
  if (OST_LINE.test(bare)) return ostEntries(bare);
  return parsed(source, hasTabs ? 'YAML (which is indented with spaces, not tabs) or JSON' : 'YAML or JSON', () =>
    yamlEntries(standardYaml(text)),
  );
}

export function parsed<T>(source: string, syntax: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    const reason = messageOf(error).split('\n')[0].slice(0, 200);
    throw new FovealError('BAD_FILE', `${source}: is not valid ${syntax}: ${reason}`, { cause: error });
  }
}

function xmlEntries(text: string): Entries {
  const { XMLParser } = libraries.xml();
  const parser = new XMLParser({ parseTagValue: false, processEntities: false, ignorePiTags: true, trimValues: false });
  const { opencv_storage: storage } = parser.parse(text.trimStart(), true);
  if (storage === undefined) throw new Error('it has no <opencv_storage> element');
  return isRecord(storage) ? Object.entries(storage) : [];
}

/** Makes standard YAML, line for line, of OpenCV's dialect and of JSON with comments. */
function standardYaml(text: string): string {
  return text
    .replace(/^ *(%YAML|```|#|\/\/).*| \/\/[^"/\n]*$/gm, '')
    .replace(/^ +(?=(---|\.\.\.)\s)/gm, '')
    .replace(/^( *[\w.]+:)(?=[^\s:])/gm, '$1 ')
    .replace(/^ *(?=\]|[-+]?[\d.]+(e[-+]?\d+)? *(,|\]))/gim, ' '.repeat(16));
}

function yamlEntries(text: string): Entries[] {
  // The library's test for repeated keys, and its excerpt for each error, take quadratic time.
  const options = { uniqueKeys: false, prettyErrors: false, stringKeys: true, logLevel: 'error' } as const;
  return libraries
    .yaml()
    .parseAllDocuments(text, options)
    .map((document): Entries => {
      const [error] = document.errors;
      if (error) throw new Error(`at line ${text.slice(0, error.pos[0]).split('\n').length}: ${error.message}`);
      const { contents } = document;
      const data = document.toJS();
      if (!isRecord(data) || !contents || !('items' in contents)) return [];
      if (Object.keys(data).length === contents.items.length) return Object.entries(data);
      return contents.items.flatMap((pair) => ('key' in pair ? [[String(pair.key), pair.value?.toJSON()]] : []));
    });
}

/** A line without the separator continues the value before it if it holds only numbers, and is skipped otherwise. */
function lineEntries(text: string, separator: string): Entries {
  const entries: [string, string][] = [];
  let open: [string, string] | undefined;
  for (const line of text.split('\n')) {
    const at = line.indexOf(separator);
    if (at >= 0) {
      open = [line.slice(0, at).trim(), line.slice(at + 1)];
      entries.push(open);
    } else if (open && /^[-+.\de ,;[\]]*$/i.test(line)) open[1] += ` ${line}`;
    else open = undefined;
  }
  return entries;
}

/** Each section is a group. A key that it gives twice stays twice, so that a conflict shows. */
function iniEntries(text: string): Entries {
  const [, ...pieces] = text.replace(/;.*/g, '').split(/^ *\[([^\]\n]{1,80})\]/m);
  return times(pieces.length / 2, (at): Entries => {
    const section = pieces[2 * at].trim();
    const members = lineEntries(pieces[2 * at + 1], '=');
    return [[section, ''], ...members.map(([name, value]): Entries[0] => [`${section}.${name}`, value])];
  }).flat();
}

/** A heading is followed by lines of numbers. Each camera starts at an `[image]` section. */
function ostEntries(text: string): Entries[] {
  return text.split(/^ *\[image\]/im).map((camera) => {
    const entries: [string, string][] = [];
    for (const line of camera.split('\n').map((untrimmed) => untrimmed.trim())) {
      if (/^[a-z[]/i.test(line)) entries.push([line, '']);
      else if (entries.length > 0) entries[entries.length - 1][1] += ` ${line}`;
    }
    return entries;
  });
}
