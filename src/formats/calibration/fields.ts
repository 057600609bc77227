// The named values of calibration files, whatever their syntax. Names match without regard to case or punctuation.

import { describeValue } from '../../image/checks.js';
import { FovealError } from '../../image/errors.js';

export interface Field {
  /** As the file spells it. */
  readonly name: string;
  /** Text, a list, or a matrix with `data`. */
  readonly value: unknown;
  /** The file's name, for messages. */
  readonly source: string;
}

/** What a field may be called. Messages use the first. */
export type Names = readonly string[];

export type Entries = [name: string, value: unknown][];

export const DECIMAL_COMMAS = 'seems to have decimal commas; write 0.5, not 0,5';

const NUMBER = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;

/** A matrix holds data, which holds rows, which hold numbers. An alias can make YAML nest without end. */
const MAX_DEPTH = 4;

export function errorIn(source: string, message: string): FovealError {
  return new FovealError('BAD_FILE', `${source}: ${message}`);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function keyOf(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9]/g, '');
}

/** A group's members are also fields of their own, so that `left: { K }` reads like `LEFT.K`. */
export function fieldsOf(source: string, entries: Entries): Fields {
  const all = entries.flatMap(([name, value]) => {
    const members = isRecord(value) && !('data' in value) ? Object.entries(value) : [];
    const named: Entries = members.map(([member, inner]) => [`${name.slice(0, 80)}.${member}`, inner]);
    return [[name, value] as const, ...named];
  });
  return new Fields(
    source,
    all.map(([name, value]) => ({ name, value, source })),
  );
}

export class Fields {
  readonly source: string;
  readonly all: readonly Field[];
  private readonly byKey = new Map<string, Field[]>();

  constructor(source: string, all: readonly Field[]) {
    this.source = source;
    this.all = all;
    for (const field of all) {
      const key = keyOf(field.name);
      const namesakes = this.byKey.get(key) ?? [];
      namesakes.push(field);
      this.byKey.set(key, namesakes);
    }
  }

  error(message: string): FovealError {
    return errorIn(this.source, message);
  }

  has(names: Names): boolean {
    return this.find(names).length > 0;
  }

  value(names: Names): unknown {
    return this.find(names)[0]?.value;
  }

  /** The members of a required group. */
  group(name: string): Fields {
    const groups = this.find([name]);
    const entries = groups.flatMap(({ value }) => (isRecord(value) ? Object.entries(value) : []));
    if (entries.length === 0) throw this.error(`${name} is missing`);
    return fieldsOf(`${groups[0].source}: ${name}`, entries);
  }

  /** Whether a list stands as a matrix of one column. */
  isColumn(names: Names): boolean {
    const value = this.value(names);
    if (isRecord(value)) return String(value.cols).trim() === '1';
    return Array.isArray(value) && value.every((row) => Array.isArray(row) && row.length === 1);
  }

  text(names: Names): string | undefined {
    const value = this.value(names);
    return value === undefined || typeof value === 'object' ? undefined : String(value).trim();
  }

  /** A required field's numbers, row by row. There must be one of `counts` of them. */
  numbers(names: Names, ...counts: number[]): number[] {
    const [field, ...repeats] = this.find(names);
    if (!field) throw this.error(`${names[0]} is missing`);
    const numbers = numbersIn(field, field.value, 0);
    if (!counts.includes(numbers.length)) {
      const expected = `${counts.join(' or ')} ${counts.at(-1) === 1 ? 'number' : 'numbers'}`;
      const isSplit =
        numbers.length > Math.min(...counts) && typeof field.value === 'string' && /\d,\d/.test(field.value);
      const hint = isSplit ? `: it ${DECIMAL_COMMAS}` : '';
      throw errorIn(field.source, `${field.name} must hold ${expected}, but holds ${numbers.length}${hint}`);
    }
    if (repeats.some((repeat) => String(numbersIn(repeat, repeat.value, 0)) !== String(numbers))) {
      throw this.error(`${field.name} is given twice, with different values`);
    }
    return numbers;
  }

  number(names: Names): number {
    return this.numbers(names, 1)[0];
  }

  numberOr(names: Names, fallback: number): number {
    return this.has(names) ? this.number(names) : fallback;
  }

  /** An error about a field that is present, under the name that its file uses. */
  invalid(names: Names, problem: string): FovealError {
    const [{ source, name }] = this.find(names);
    return errorIn(source, `${name} ${problem}`);
  }

  private find(names: Names): Field[] {
    return names.map((name) => this.byKey.get(keyOf(name))).find(Boolean) ?? [];
  }
}

function numbersIn(field: Field, value: unknown, depth: number): number[] {
  if (depth < MAX_DEPTH && Array.isArray(value)) return value.flatMap((item) => numbersIn(field, item, depth + 1));
  if (depth < MAX_DEPTH && isRecord(value) && 'data' in value) return numbersIn(field, value.data, depth + 1);
  if (value === null) return [];
  if (typeof value === 'string' && hasDecimalCommas(value))
    throw errorIn(field.source, `${field.name} ${DECIMAL_COMMAS}`);
  const words = typeof value === 'object' ? [value] : String(value).match(/[^\s,;[\]()]+/g);
  return (words ?? []).map((word) => {
    if (typeof word === 'string' && NUMBER.test(word) && Number.isFinite(Number(word))) return Number(word);
    throw errorIn(field.source, `${field.name} must hold finite numbers, but holds ${describeValue(word)}`);
  });
}

/** As in `0,28; 0,07`: something else parts the numbers, none has a point, and none has two commas. */
function hasDecimalCommas(text: string): boolean {
  const words = text.match(/[^\s;[\]()]+/g) ?? [];
  const isNumber = (word: string): boolean => /^[-+]?\d+(,\d+)?(e[-+]?\d+)?$/i.test(word);
  return words.length > 1 && text.includes(',') && words.every(isNumber);
}
