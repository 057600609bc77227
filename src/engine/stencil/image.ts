import { wideStencilImage } from '../graph/images.js';
import { filterInStrips } from './filter.js';

/** A filter of one image. The result has its channels and batch, and the caller has checked its size. */
export const stencilImage: typeof wideStencilImage = (stencil, parts) =>
  wideStencilImage(stencil, parts, filterInStrips);
