import type { Checks } from '../../image/checks.js';

/** The order of a tensor's axes: a plane for each channel, as PyTorch has it, or channels last, as TensorFlow does. */
export type TensorLayout = 'nchw' | 'nhwc';

export function checkLayout(check: Checks, layout: unknown = 'nchw'): TensorLayout {
  return check.choice('layout', layout, ['nchw', 'nhwc']);
}
