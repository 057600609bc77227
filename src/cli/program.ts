// The commands, and the way from a command line to one of them.

import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { FovealError } from '../image/errors.js';
import { boardCommand } from './board.js';
import { calibrateCommand } from './calibrate/command.js';
import { devicesCommand } from './devices.js';
import { findCommand } from './find.js';
import { stereoCommand } from './stereo/command.js';
import { reportError } from './terminal.js';

const { version, description } = createRequire(import.meta.url)('foveal/package.json');

function newProgram(): Command {
  const program = new Command('foveal')
    .description(description)
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  for (const command of [stereoCommand(), calibrateCommand(), boardCommand(), findCommand(), devicesCommand()]) {
    program.addCommand(command.copyInheritedSettings(program));
  }
  return program;
}

function usageError({ code, message }: CommanderError): FovealError {
  const cause = code === 'commander.help' ? 'name one of the commands above' : message.replace(/^error: /, '');
  return new FovealError('INVALID_ARGUMENT', cause);
}

/** Never rejects: an error is printed, and sets the process's exit code. */
export async function runProgram(args: readonly string[]): Promise<void> {
  try {
    await newProgram().parseAsync(args, { from: 'user' });
  } catch (error) {
    // Looked for by hand, because the error may be that parsing failed.
    const json = args.includes('--json');
    if (!(error instanceof CommanderError)) reportError(error, { json });
    else if (error.exitCode !== 0) reportError(usageError(error), { json });
  }
}
