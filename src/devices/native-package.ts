// Why one of the optional native packages did not load. Installing it again helps only if it is missing.

import { messageOf } from '../image/errors.js';

function adviceFor(name: string, message: string): string {
  const version = /\b(GLIBC|GLIBCXX|CXXABI)_([\d.]+)' not found/.exec(message);
  if (version) {
    const library = version[1] === 'GLIBC' ? `glibc ${version[2]}` : `a libstdc++ with ${version[1]}_${version[2]}`;
    return `it needs ${library} or later, so use a newer system or another device`;
  }
  if (/ld-linux|Error relocating/.test(message)) return 'it needs glibc, which Alpine lacks, so use another device';
  const missing = /(lib[\w+.-]+): cannot open shared object file/.exec(message);
  if (missing) return `install the system's ${missing[1]}`;
  if (/built for macOS .* newer than/.test(message)) return 'it needs a newer macOS, so use another device';
  if (/Cannot find module '.*\.node'/.test(message)) {
    return `it has no build for ${process.platform} on ${process.arch}, so use another device`;
  }
  if (message.includes('--experimental-vm-modules')) return 'Jest needs that flag to load it, or use another device';
  return `run npm install ${name}`;
}

export function loadFailure(name: string, error: unknown): Error {
  const message = messageOf(error);
  return new Error(`the ${name} package did not load (${message.split('\n')[0]}); ${adviceFor(name, message)}`);
}
