// The demo as a visitor uses it. FOVEAL_TEST_SCREENSHOTS=FOLDER saves what they see.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { createServer } from 'vite';
import { launchBrowser, NEEDS_BROWSER, openPage } from '../support/browser.js';
import { ROOT } from '../support/install.js';

const TRUTH = 53.3;

for (const device of ['webgpu', 'wasm']) {
  describe(`the demo on ${device}`, NEEDS_BROWSER, () => {
    let [server, browser, page, problems] = [];
    const textOf = (selector) => page.locator(selector).textContent();
    const waitFor = (selector, hasText) => page.locator(selector, { hasText }).waitFor();
    const screenshot = (name) => {
      const folder = process.env.FOVEAL_TEST_SCREENSHOTS;
      return folder && page.screenshot({ path: join(folder, `${name}-${device}.png`) });
    };

    /** Where a canvas shows one of its pixels. */
    const placeOf = async (selector, x, y) => {
      const { width, height } = await page.locator(selector).evaluate(({ width, height }) => ({ width, height }));
      const box = await page.locator(selector).boundingBox();
      const scale = Math.min(box.width / width, box.height / height);
      return [
        box.x + box.width / 2 + (x + 0.5 - width / 2) * scale,
        box.y + box.height / 2 + (y + 0.5 - height / 2) * scale,
      ];
    };

    const drag = async (from, to) => {
      await page.mouse.move(...from);
      await page.mouse.down();
      await page.mouse.move(...to);
      await page.mouse.up();
    };

    before(async () => {
      server = await (await createServer({ root: join(ROOT, 'demo'), logLevel: 'error' })).listen();
      browser = await launchBrowser({ webgpu: device === 'webgpu' });
      ({ page, problems } = await openPage(browser, server.resolvedUrls.local[0]));
      await waitFor('#stereo [name=summary]', 'on wasm');
      // The default passes over a software adapter.
      if (device === 'webgpu') await page.selectOption('#device', device);
      else assert.equal(await page.locator('#device option').count(), 1);
      await waitFor('#stereo [name=summary]', `741×500 on ${device}`);
    });
    after(async () => {
      await Promise.all([browser.close(), server.close()]);
      assert.deepEqual(problems, []);
    });

    it('tells the depth under the pointer', async () => {
      await page.mouse.move(...(await placeOf('#disparity', 420, 180)));
      const [disparity, metres] = (await textOf('#depth')).match(/[\d.]+/g).map(Number);
      // The sample's truth on the fuel tank, and its calibration.
      assert.ok(Math.abs(disparity - TRUTH) < 1, `${disparity} px`);
      assert.ok(Math.abs(metres - (994.978 * 0.193001) / (TRUTH + 31.086)) < 0.05, `${metres} m`);
      assert.match(await textOf('#stereo [name=time]'), /^[\d.]+ ms$/);
      await screenshot('depth');
    });

    it('turns the point cloud', async () => {
      const before = await page.locator('#cloud').screenshot();
      await drag(await placeOf('#cloud', 300, 100), await placeOf('#cloud', 400, 120));
      assert.notDeepEqual(await page.locator('#cloud').screenshot(), before);
    });

    it('finds the copies of a dragged box', async () => {
      await page.getByRole('tab', { name: 'Find' }).click();
      await waitFor('#find [name=summary]', /^8 found/);
      await drag(await placeOf('#boxes', 4, 4), await placeOf('#boxes', 56, 56));
      await waitFor('#find [name=summary]', new RegExp(`^11 found in 960×660 on ${device}`));
      await screenshot('find');
    });

    if (device === 'webgpu') return;

    it('follows its settings, takes a pair of files, and says what is wrong with one file', async () => {
      await page.getByRole('tab', { name: 'Depth' }).click();
      await page.locator('[name=disparities]').fill('16');
      await page.setInputFiles('#stereo [type=file]', join(ROOT, 'samples/left.png'));
      await waitFor('#problem', 'Choose two pictures');
      await page.setInputFiles(
        '#stereo [type=file]',
        ['right', 'left'].map((name) => join(ROOT, `samples/${name}.png`)),
      );
      await page.locator('#problem:empty').waitFor({ state: 'attached' });
      await page.mouse.move(...(await placeOf('#disparity', 420, 180)));
      const [, disparity] = (await textOf('#depth')).match(/^([\d.]+) px, add a calibration/);
      assert.ok(disparity < 16);
    });
  });
}
