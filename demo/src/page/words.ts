export interface Size {
  readonly width: number;
  readonly height: number;
}

const LONGEST_LIST = 4;

export function describeSize({ width, height }: Size): string {
  return `${width}×${height}`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function namesOf(files: readonly { readonly name: string }[]): string {
  const names = files.slice(0, LONGEST_LIST).map(({ name }) => `“${name}”`);
  const rest = files.length - names.length;
  return new Intl.ListFormat('en-GB').format(rest > 0 ? [...names, `${rest} more`] : names);
}

/** Three figures, which is about what a stereo camera can tell. */
export function roughly(value: number): string {
  return Math.abs(value) >= 100 ? value.toFixed(0) : value.toPrecision(3);
}

/** One of the library's messages, without the name of the function that it comes from. */
export function asSentence(message: string): string {
  return message
    .replace(/^\w+: /, '')
    .replace(/^[a-z]/, (letter) => letter.toUpperCase())
    .replace(/[^.;]$/, '$&.');
}
