// The demo as a visitor uses it. FOVEAL_TEST_SCREENSHOTS=FOLDER saves what they see.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { build, createServer, preview } from 'vite';
import { openPage } from './browser.js';
import { newFolder, ROOT } from './install.js';

const CONFIG = { root: join(ROOT, 'demo'), logLevel: 'error' };

/** The built files in a folder of a host that sends no isolation headers. */
export async function servePlainly() {
  const host = newFolder();
  await build({ ...CONFIG, build: { outDir: join(host, 'some/folder') } });
  const server = await preview({
    ...CONFIG,
    appType: 'mpa',
    build: { outDir: host },
    preview: { headers: {}, port: 0 },
  });
  return { url: `${server.resolvedUrls.local[0]}some/folder/`, close: () => server.close() };
}

/** As `npm run demo` does. */
export async function serveSources() {
  const server = await (await createServer(CONFIG)).listen();
  return { url: server.resolvedUrls.local[0], close: () => server.close() };
}

export const numbersIn = (text) => text.match(/-?\d+(\.\d+)?/g).map(Number);

export function assertNear(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

/** Each action resolves once the page is no longer busy. */
export async function visit(browser, url, options) {
  const { page, problems } = await openPage(browser, url, options);
  const settled = () => page.locator('body[aria-busy=false]').waitFor();
  const text = (selector) => page.locator(selector).innerText();
  const button = (name) => page.getByRole('button', { name }).first();

  /** Playwright's own `fill` adds to a field's text in Firefox. */
  const fill = (selector, value) =>
    page.locator(selector).evaluate((field, value) => {
      Object.assign(field, { value }).dispatchEvent(new Event('input', { bubbles: true }));
    }, value);

  /** Where a canvas shows one of its pixels. */
  const placeOf = (selector, x, y) =>
    page.locator(selector).evaluate(
      (canvas, [x, y]) => {
        canvas.scrollIntoView({ block: 'nearest' });
        const box = canvas.getBoundingClientRect();
        const scale = Math.min(box.width / canvas.width, box.height / canvas.height);
        return [
          box.x + box.width / 2 + (x + 0.5 - canvas.width / 2) * scale,
          box.y + box.height / 2 + (y + 0.5 - canvas.height / 2) * scale,
        ];
      },
      [x, y],
    );

  await settled();
  return {
    page,
    problems,
    settled,
    text,
    button,
    placeOf,
    says: async (selector, pattern) => assert.match(await text(selector), pattern),
    waitFor: (selector, hasText) => page.locator(selector, { hasText }).waitFor(),
    open: (files, input = '#files') => page.setInputFiles(input, files).then(settled),
    press: (name) => button(name).click().then(settled),
    showTab: (name) => page.getByRole('tab', { name }).click().then(settled),
    fill,
    set: (selector, value) => fill(selector, value).then(settled),
    choose: (selector, value) => page.selectOption(selector, value).then(settled),
    async readAt(x, y) {
      // Firefox reports no move to where the pointer already is.
      await page.mouse.move(0, 0);
      await page.mouse.move(...(await placeOf('#disparity', x, y)));
      return text('#reading');
    },
    async drag(selector, from, to) {
      await page.mouse.move(...(await placeOf(selector, ...from)));
      await page.mouse.down();
      await page.mouse.move(...(await placeOf(selector, ...to)));
      await page.mouse.up();
      await settled();
    },
    /** Gives the downloaded file's path. */
    async save(name) {
      const [download] = await Promise.all([page.waitForEvent('download'), button(name).click()]);
      const path = join(newFolder(), download.suggestedFilename());
      await download.saveAs(path);
      return path;
    },
    screenshot(name) {
      const folder = process.env.FOVEAL_TEST_SCREENSHOTS;
      return folder && page.screenshot({ path: join(folder, `${name}.png`) });
    },
  };
}
