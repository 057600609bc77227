// A program that both imports and requires the package, as one with a CommonJS dependency does.

import * as foveal from 'foveal';
import files from './files.cjs';
import job from './job.cjs';

console.log(JSON.stringify(await job(foveal, files)));
