import calibration from '../../../samples/calib.txt?url';
import left from '../../../samples/left.png?url';
import right from '../../../samples/right.png?url';
import { VisitorError } from './explain.js';

const URLS = { 'left.png': left, 'right.png': right, 'calib.txt': calibration };

export async function sampleFile(name: keyof typeof URLS): Promise<File> {
  const response = await fetch(URLS[name]).catch(() => undefined);
  if (!response?.ok)
    throw new VisitorError('The sample could not be downloaded. Try again, or open your own pictures.');
  return new File([await response.blob()], name);
}
