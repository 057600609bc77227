// The network that ships.

import { remembering } from '../../../image/remember.js';
import { OUTPUTS } from './choice.js';
import { FEATURES } from './features.js';
import { unet } from './network/layers.js';
import { decodeLayers } from './network/weights.js';
import { TRAINED } from './trained.js';

export const trainedLayers = remembering(() => {
  const text = atob(TRAINED);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  return decodeLayers(unet(OUTPUTS.count), FEATURES, bytes);
});
