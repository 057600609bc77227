// The dtype that load gives. This file is compiled, never run.

import type { Image } from 'foveal';
import { type LoadOptions, load, loadDisparity } from 'foveal/node';

export const bytes: Image<'u8'> = await load('a.png', { dtype: 'u8', channels: 3, colorProfile: 'srgb' });

// @ts-expect-error: without a dtype, the file decides.
export const unknown: Image<'u8'> = await load('a.png', { channels: 3 });

const perhaps: LoadOptions<'u8'> = {};
// @ts-expect-error: so it does where the dtype may be missing.
export const unsure: Image<'u8'> = await load('a.png', perhaps);

// @ts-expect-error: there is no such conversion.
await load('a.png', { channels: 5 });
// @ts-expect-error: a disparity map is always f32.
await loadDisparity('a.png', { dtype: 'u8' });
