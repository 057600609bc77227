// Headless Chromium and Firefox, each found through CHROMIUM or FIREFOX, or else on PATH.

import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, firefox } from 'playwright-core';

export function onPath(...names) {
  const folders = process.env.PATH.split(delimiter);
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).find(existsSync);
}

/** The browser under test: `chromium` or `firefox`. `npm test` uses one, and CI repeats the browser tests in the other. */
export const BROWSER = process.env.FOVEAL_TEST_BROWSER ?? 'chromium';

const executablePath = {
  chromium: process.env.CHROMIUM ?? onPath('chromium', 'google-chrome'),
  firefox: process.env.FIREFOX ?? onPath('firefox', 'firefox-esr'),
}[BROWSER];

/** For a suite's options. CI must have a browser. */
export const NEEDS_BROWSER = { skip: !executablePath && !process.env.CI && `${BROWSER} was not found` };

const CHROMIUM_WEBGPU = [
  '--enable-unsafe-webgpu',
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-webgpu-adapter=swiftshader',
  '--use-angle=swiftshader',
];

const CHROMIUM_CAMERA = ['--use-fake-device-for-media-stream', '--use-fake-ui-for-media-stream'];

/** Playwright turns off updates, telemetry and background services. This stops what remains from finding a host. */
const CHROMIUM_OFFLINE = [
  '--disable-quic',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
];

function launchChromium({ webgpu, args }) {
  // The browser brings its own software Vulkan driver.
  const { VK_DRIVER_FILES: _, ...env } = process.env;
  const graphics = ['--enable-unsafe-swiftshader', ...(webgpu ? CHROMIUM_WEBGPU : [])];
  return chromium.launch({
    executablePath,
    env,
    args: [...CHROMIUM_OFFLINE, ...CHROMIUM_CAMERA, ...graphics, ...args],
  });
}

const FIREFOX_CAMERA = { 'media.navigator.streams.fake': true, 'media.navigator.permission.disabled': true };

const FIREFOX_OFFLINE = {
  'network.dns.disabled': true,
  'network.dns.localDomains': 'localhost',
  'network.captive-portal-service.enabled': false,
  'network.trr.mode': 5,
  'browser.region.network.url': '',
  'dom.push.connection.enabled': false,
  'toolkit.telemetry.enabled': false,
  'app.normandy.enabled': false,
};

/** Its WebGPU needs a Vulkan driver of the system's, such as lavapipe through VK_DRIVER_FILES. */
function launchFirefox({ webgpu, preferences }) {
  const graphics = { 'dom.webgpu.enabled': webgpu, 'gfx.webgpu.ignore-blocklist': webgpu };
  const firefoxUserPrefs = { ...FIREFOX_OFFLINE, ...FIREFOX_CAMERA, ...graphics, ...preferences };
  // This channel drives an ordinary Firefox, and not Playwright's own build.
  return firefox.launch({ channel: 'moz-firefox', executablePath, firefoxUserPrefs });
}

/** Both have a made-up camera, which needs no permission. `args` are Chromium's, and `preferences` Firefox's. */
export function launchBrowser({ webgpu = false, args = [], preferences = {} } = {}) {
  return BROWSER === 'firefox' ? launchFirefox({ webgpu, preferences }) : launchChromium({ webgpu, args });
}

/** A page whose uncaught errors and logged errors are collected in `problems`. `options` are those of `newPage`. */
export async function openPage(browser, url, options) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 900 }, ...options });
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  page.setDefaultTimeout(120_000);
  await page.goto(url);
  return { page, problems };
}
