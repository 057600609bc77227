// Headless Chromium, found on PATH or through CHROMIUM.

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const candidates = process.env.PATH.split(delimiter).flatMap((folder) =>
  ['chromium', 'google-chrome'].map((name) => join(folder, name)),
);
const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);

/** For a suite's options. CI must have a browser. */
export const NEEDS_BROWSER = { skip: !executablePath && !process.env.CI && 'Chromium was not found' };

const WITH_WEBGPU = [
  '--enable-unsafe-webgpu',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-webgpu-adapter=swiftshader',
  '--use-angle=swiftshader',
];

export function launchBrowser({ webgpu }) {
  // The browser brings its own software Vulkan driver.
  const { VK_DRIVER_FILES: _, ...env } = process.env;
  const args = ['--disable-quic', '--enable-unsafe-swiftshader', ...(webgpu ? WITH_WEBGPU : [])];
  return chromium.launch({ executablePath, args, env });
}

/** A page whose uncaught errors and logged errors are collected in `problems`. */
export async function openPage(browser, url) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 900 } });
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  page.setDefaultTimeout(120_000);
  await page.goto(url);
  return { page, problems };
}
