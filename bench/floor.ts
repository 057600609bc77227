// The least time in which a GPU can move a row's bytes.

/** A device-to-device copy on the H100 that the targets are for, counting bytes read and bytes written. */
const H100_BYTES_PER_MILLISECOND = 2.96e9;

export function floorMilliseconds(bytes: number): number {
  return bytes / H100_BYTES_PER_MILLISECOND;
}
