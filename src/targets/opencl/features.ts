/** What one device's OpenCL C has beyond the least of version 1.2. */
export interface OpenClFeatures {
  /** Without both `double` and `long`, each is a pair of words. */
  readonly has64Bits: boolean;
  /** Of f32 quotients and square roots, which may otherwise be 3 ulp out. */
  readonly roundsCorrectly: boolean;
  /** Whether `fma` is an instruction for f32. */
  readonly fuses: boolean;
  /** The least size of a subgroup that can shuffle, or 0. */
  readonly subgroupSize: number;
  /** The compute capability, times ten, where the compiler takes inline PTX; else 0. */
  readonly capability: number;
  /** For all of a kernel's arguments. */
  readonly parameterBytes: number;
}
