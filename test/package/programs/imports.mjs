import * as foveal from 'foveal';
import * as files from 'foveal/node';
import job from './job.cjs';

console.log(JSON.stringify(await job(foveal, files)));
