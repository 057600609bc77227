// The binary format around one function.

/** 4 GiB, in pages of 64 KiB. */
export const MAX_PAGES = 0x10000;

export const VALUE_TYPES = { i32: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, v128: 0x7b };

const SECTIONS = { custom: 0, type: 1, import: 2, function: 3, global: 6, export: 7, code: 10 };

export function unsignedLeb(value: number): number[] {
  return value < 0x80 ? [value] : [0x80 | (value & 0x7f)].concat(unsignedLeb(value >>> 7));
}

export function signedLeb(value: bigint): number[] {
  const low = Number(value & 0x7fn);
  return value >= -64n && value < 64n ? [low] : [0x80 | low, ...signedLeb(value >> 7n)];
}

function sized(bytes: readonly number[]): number[] {
  return unsignedLeb(bytes.length).concat(bytes);
}

function text(name: string): number[] {
  return sized([...new TextEncoder().encode(name)]);
}

function section(id: number, content: readonly number[]): number[] {
  return [id].concat(sized(content));
}

/** A mutable v128 and a mutable i32. Each is its type, a constant of zeros, and `end`. */
const GLOBALS = [
  2,
  VALUE_TYPES.v128,
  1,
  0xfd,
  12,
  ...new Array<number>(16).fill(0),
  0x0b,
  VALUE_TYPES.i32,
  1,
  0x41,
  0,
  0x0b,
];

/** The name is for profiles and stack traces. */
export function encodeModule(name: string, body: readonly number[], sharedMemory: boolean): Uint8Array<ArrayBuffer> {
  const { i32 } = VALUE_TYPES;
  const header = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const [functionType, memoryKind, functionKind, functionNames] = [0x60, 2, 0, 1];
  const limits = [sharedMemory ? 3 : 1, 1, ...unsignedLeb(MAX_PAGES)];
  return new Uint8Array(
    header.concat(
      section(SECTIONS.type, [1, functionType, ...sized([i32, i32, i32]), 0]),
      section(SECTIONS.import, [1, ...text('env'), ...text('memory'), memoryKind, ...limits]),
      section(SECTIONS.function, [1, 0]),
      section(SECTIONS.global, GLOBALS),
      section(SECTIONS.export, [1, ...text('run'), functionKind, 0]),
      section(SECTIONS.code, [1].concat(sized(body))),
      section(SECTIONS.custom, [...text('name'), ...section(functionNames, [1, 0, ...text(name)])]),
    ),
  );
}
