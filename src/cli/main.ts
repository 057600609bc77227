#!/usr/bin/env node
// The `foveal` command. It exits with 0 on success, 1 when `find` finds nothing, and 2 on an error.

import { closeDevices } from './options.js';
import { runProgram } from './program.js';
import { handleStreamErrors, reportError } from './terminal.js';

handleStreamErrors();
runProgram(process.argv.slice(2))
  .then(closeDevices)
  // After a command's own error, a lost device would only repeat it.
  .catch((error) => process.exitCode || reportError(error, {}));
