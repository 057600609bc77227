#!/usr/bin/env node
// The `foveal` command. It exits with 0 on success, 1 when `find` finds nothing, and 2 on an error.

import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { FovealError } from '../image/errors.js';
import { boardCommand } from './board.js';
import { calibrateCommand } from './calibrate/command.js';
import { devicesCommand } from './devices.js';
import { findCommand } from './find.js';
import { stereoCommand } from './stereo/command.js';
import { handleStreamErrors, reportError } from './terminal.js';

const { version, description } = createRequire(import.meta.url)('foveal/package.json');

const program = new Command('foveal')
  .description(description)
  .version(version)
  .exitOverride()
  .configureOutput({ outputError: () => {} });

for (const command of [stereoCommand(), calibrateCommand(), boardCommand(), findCommand(), devicesCommand()]) {
  program.addCommand(command.copyInheritedSettings(program));
}

function usageError({ code, message }: CommanderError): FovealError {
  const cause = code === 'commander.help' ? 'name one of the commands above' : message.replace(/^error: /, '');
  return new FovealError('INVALID_ARGUMENT', cause);
}

handleStreamErrors();
program.parseAsync().catch((error) => {
  // Looked for by hand, because the error may be that parsing failed.
  const json = process.argv.includes('--json');
  if (!(error instanceof CommanderError)) reportError(error, { json });
  else if (error.exitCode !== 0) reportError(usageError(error), { json });
});
