// What one operation may ask for.

/** Of a kernel's code, in simple operations. Compile time grows with it. */
export const MAX_SIZE = 8192;

/** Up to this size, a WebGPU driver is kept from regrouping sums. With thousands so kept, NVIDIA's compiles for a minute. */
export const MAX_ORDERED_SIZE = 1024;

/** Stops a runaway function while it is traced. Unused steps count too. */
export const MAX_STEPS = 8 * MAX_SIZE;

/** Of all loops together, for one pixel. A GPU's driver ends a kernel that runs for seconds. */
export const MAX_TURNS = 65535;

/** A loop's body may be traced again for each enclosing loop. */
export const MAX_NESTING = 4;

export const MAX_OFFSET = 4096;

/** They travel as a launch's arguments. */
export const MAX_NUMBERS = 128;

/** Of an array inside the function. Beyond four channels, each element computes them all and keeps one. */
export const MAX_JOINED_CHANNELS = 64;
