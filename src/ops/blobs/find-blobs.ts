import { EVALUATION_OPTIONS, type EvaluationOptions, readImages, withKept } from '../../engine/index.js';
import { Checks } from '../../image/checks.js';
import type { Image } from '../../image/image.js';
import { ceilDivide, nextPowerOfTwo } from '../../image/integers.js';
import { crop } from '../layout/crop.js';
import { checkConnectivity, type LabelOptions, maskBytes } from './label.js';
import { blobsIn, type FoundBlob, measureMask } from './measure.js';

/** Options of `findBlobs`. */
export interface FindBlobsOptions extends LabelOptions, EvaluationOptions {
  /** Leaves out blobs of fewer pixels. */
  readonly minArea?: number;
}

/** The count is not known beforehand. This many records come back with it. */
const FIRST_RECORDS = 256;

/** The table has room for a blob in every so many pixels. A mask with more is measured again. */
const PIXELS_PER_RECORD = 64;

/**
 * The connected blobs of a one-channel mask, in the order that `label` numbers them. Any value but 0 is set.
 * All the work is done on the device, and only the list comes back.
 */
export async function findBlobs(mask: Image, options?: FindBlobsOptions): Promise<FoundBlob[]> {
  const check = new Checks('findBlobs');
  check.image('mask', mask, { channels: [1], single: true });
  const known = check.options(options, ['connectivity', 'minArea', ...EVALUATION_OPTIONS]);
  const { connectivity, minArea = 0, device, signal } = known;
  const rule = {
    connectivity: checkConnectivity(check, connectivity),
    minArea: Math.min(Math.ceil(check.number('minArea', minArea, { min: 0 })), 0xffffffff),
  };
  const bytes = maskBytes(mask);
  const capacity = Math.max(FIRST_RECORDS, ceilDivide(mask.width * mask.height, PIXELS_PER_RECORD));
  const images = [bytes, ...measureMask(bytes, rule, capacity)];
  return withKept(check, images, { device, signal }, async ([keptMask, table, keptCount]) => {
    const firstRecords = (count: number): Image => crop(table, { height: Math.min(count, capacity) });
    const [start, { data: counts }] = await readImages(check, [firstRecords(FIRST_RECORDS), keptCount], { signal });
    const [count] = counts;
    if (count <= FIRST_RECORDS) return blobsIn(start.data as Uint32Array, count);
    // A rounded length lets the frames of a video share a plan.
    const all = count <= capacity ? firstRecords(nextPowerOfTwo(count)) : measureMask(keptMask, rule, count)[0];
    return blobsIn((await readImages(check, [all], { signal }))[0].data as Uint32Array, count);
  });
}
