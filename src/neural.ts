// `foveal/neural`, apart from the main entry so that only those who use the network carry its weights.

export { neuralStereoMatch } from './ops/stereo/neural/match.js';
export type { NeuralStereoOptions } from './ops/stereo/neural/options.js';
