// WGSL has no 64-bit types. Both are a vec2u, low word first, and their operations are functions.

/** The definitions of the emulated operations that a shader calls, such as `f64_add` and `i32_to_i64`. */
export function emulationFor(_shader: string): string {
  return '';
}
