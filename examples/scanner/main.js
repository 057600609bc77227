// node examples/scanner/main.js PHOTO PAGE: writes the sheet of paper in a photograph, flattened.

import { load, save } from 'foveal/node';
import { findPage, flatten } from './scan.js';

const [input, output] = process.argv.slice(2);
if (!output) throw new Error('give the path of a photograph, and one for the page');
const photo = await load(input, { dtype: 'u8', channels: 3 });
const corners = await findPage(photo);
if (!corners) throw new Error(`found no page in ${input}`);
await save(flatten(photo, corners), output);
