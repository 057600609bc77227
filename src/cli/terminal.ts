// What commands print: results on stdout, and everything else on stderr.

import { FovealError, messageOf } from '../image/errors.js';

export const EXIT_NOTHING_FOUND = 1;
const EXIT_ERROR = 2;

export interface OutputStyle {
  readonly json?: boolean;
}

/** One line of JSON, in which NaN becomes null, or else the lines for people. */
export function printResult({ json }: OutputStyle, result: object, lines: readonly string[]): void {
  if (json) console.log(JSON.stringify(result));
  else if (lines.length > 0) console.log(lines.join('\n'));
}

/** Removes a progress bar, so that the next line starts clean. */
export function eraseLine(stream: NodeJS.WriteStream): void {
  if (stream.isTTY) stream.write('\r\x1b[K');
}

/** Says what the command decided by itself. */
export function note(message: string): void {
  eraseLine(process.stderr);
  console.error(`foveal: ${message}`);
}

export function warn(message: string): void {
  note(`warning: ${message}`);
}

/** On one line. The name of the library function that failed means nothing to someone who did not call it. */
export function causeOf(error: unknown): string {
  return messageOf(error)
    .replace(/^[a-z]\w*: /, '')
    .replace(/\s*\n\s*/g, ' ');
}

/** Prints one line, and makes the command fail in the end. `frame` names the files of one pair among many. */
export function reportError(error: unknown, style: OutputStyle, frame?: { left: string; right: string }): void {
  const code = error instanceof FovealError ? error.code : 'INTERNAL';
  const message = causeOf(error);
  const subject = frame && !message.includes(frame.left) && !message.includes(frame.right) ? `${frame.left}: ` : '';
  console.error(`foveal: ${subject}${message}`);
  printResult(style, { ...frame, error: { code, message } }, []);
  process.exitCode = EXIT_ERROR;
}

let isStdoutOpen = true;

export function canPrint(): boolean {
  return isStdoutOpen;
}

/** A reader that stops early, as `head` does, is no error, and the output files are still wanted. */
export function handleStreamErrors(): void {
  process.stdout.on('error', ({ code, message }: NodeJS.ErrnoException) => {
    isStdoutOpen = false;
    if (code !== 'EPIPE') reportError(new FovealError('BAD_FILE', `cannot write the results: ${message}`), {});
  });
  // There is nowhere left to report this one.
  process.stderr.on('error', () => {});
}
