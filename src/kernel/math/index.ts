// Elementary functions of f32 and f64 values, at any number of lanes. They are written over the IR because WGSL's own
// are too loose, and PTX and Wasm have none of full precision.

export { atan2 } from './arctangent.js';
export { exp, log, pow } from './exponential.js';
export { type AngleUnit, HALF_TURN, hypot } from './floats.js';
export { cos, sin } from './sine.js';
