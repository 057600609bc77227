// The demo's other tabs, and the whole page by keyboard and on a phone.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, afterEach, before, describe, it } from 'node:test';
import { load } from 'foveal/node';
import { BROWSER, launchBrowser, NEEDS_BROWSER } from '../support/browser.js';
import { assertNear, numbersIn, serveSources, visit } from '../support/demo.js';
import { newFolder } from '../support/install.js';
import { pixelsOf, savePair, savePixels } from '../support/pair-files.js';

const folder = newFolder();
const [LEFT, RIGHT, GREY] = ['left.png', 'right.png', 'grey.png'].map((name) => join(folder, name));
const file = (name, text) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });
const RIG = file('rig.json', JSON.stringify({ rectified: { focal: 240, baseline: 0.1 }, unit: 'm' }));

/** Playwright sends no touches to Firefox, which may also lack WebGL when it is headless. */
const IN_CHROMIUM = { skip: BROWSER !== 'chromium' };

describe("the demo's page", NEEDS_BROWSER, () => {
  let [server, browser, demo] = [];
  const cloud = () => demo.page.locator('#cloud').screenshot();
  const keys = async (...names) => {
    for (const name of names) await demo.page.keyboard.press(name);
  };

  before(async () => {
    await savePair(LEFT, RIGHT, 12);
    await savePixels(GREY, {}, () => 100);
    [server, browser] = await Promise.all([serveSources(), launchBrowser()]);
    demo = await visit(browser, server.url, { viewport: { width: 390, height: 760 }, hasTouch: true });
  });
  afterEach(() => assert.deepEqual(demo.problems.splice(0), []));
  after(() => Promise.all([browser.close(), server.close()]));

  it('fits 390 px, and shows an error wherever it is scrolled to', async () => {
    await demo.screenshot('phone');
    await demo.open([LEFT, RIGHT]);
    await demo.open(RIG);
    await demo.button('mesh.ply').scrollIntoViewIfNeeded();
    await demo.open(file('a-very-long-name'.repeat(5), 'nothing'), '#rig-files');
    const { y, height } = await demo.page.locator('#problem').boundingBox();
    assert.ok(height > 0 && y >= 0 && y + height <= 760);
    assert.equal(await demo.page.locator('html').evaluate((root) => root.scrollWidth - root.clientWidth), 0);
    await demo.screenshot('phone-error');
    await demo.press('Dismiss');
  });

  it('reads and measures by taps', IN_CHROMIUM, async () => {
    await demo.page.touchscreen.tap(...(await demo.placeOf('#disparity', 40, 40)));
    assertNear(numbersIn(await demo.text('#reading'))[0], 2, 0.05);
    await demo.page.touchscreen.tap(...(await demo.placeOf('#disparity', 160, 40)));
    assertNear(numbersIn(await demo.text('#length'))[0], 1, 0.03);
  });

  it('pinches the cloud, and scrolls from on top of pictures', IN_CHROMIUM, async () => {
    const session = await demo.page.context().newCDPSession(demo.page);
    const gesture = async (fingersAt) => {
      for (let step = 0; step < 4; step++) {
        const type = step === 0 ? 'touchStart' : 'touchMove';
        await session.send('Input.dispatchTouchEvent', { type, touchPoints: fingersAt(step) });
      }
      await session.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    };
    const home = await cloud();
    const [x, y] = await demo.placeOf('#cloud', 180, 120);
    await gesture((step) => [-1, 1].map((side) => ({ x: x + side * (20 + 20 * step), y })));
    assert.notDeepEqual(await cloud(), home);
    await demo.press('Reset view');
    assert.deepEqual(await cloud(), home);
    for (const selector of ['#cloud', '#left']) {
      const [x, y] = await demo.placeOf(selector, 90, 80);
      const start = await demo.page.evaluate(() => scrollY);
      await gesture((step) => [{ x, y: y - 15 * step }]);
      await demo.page.waitForFunction((start) => scrollY > start, start);
    }
  });

  it('measures by keyboard', async () => {
    await demo.page.setViewportSize({ width: 1360, height: 900 });
    await demo.button('Sample').focus();
    await keys('Tab', 'Escape', 'Enter', ...Array(6).fill('Shift+ArrowRight'), 'Enter');
    assertNear(numbersIn(await demo.text('#length'))[0], 0.5, 0.02);
  });

  it('turns the cloud by keyboard', IN_CHROMIUM, async () => {
    await keys('Tab', 'Tab');
    const home = await cloud();
    await keys('ArrowLeft', '+');
    assert.notDeepEqual(await cloud(), home);
    await keys('0');
    assert.deepEqual(await cloud(), home);
  });

  it('changes tabs by keyboard', async () => {
    await demo.page.getByRole('tab', { name: 'Depth' }).press('ArrowRight');
    await demo.settled();
    await demo.says('#find .timing', /\b8 found/);
  });

  it('finds the copies of a box, but not of a tiny or blank one, nor in the next picture', async () => {
    await demo.drag('#scene', [4, 4], [56, 56]);
    await demo.says('#find .timing', /\b11 found in 960×660/);
    await demo.screenshot('find');
    await demo.drag('#scene', [30, 30], [32, 50]);
    await demo.says('#find .timing', /too small/);
    await demo.drag('#scene', [53, 53], [67, 67]);
    await demo.says('#find .timing', /blank/);
    await demo.open(LEFT, '#find [type=file]');
    await demo.says('#find .timing', /Mark a box/);
    assert.ok(await demo.page.locator('#template').isHidden());
  });

  it('runs an operation as it is typed, and outlives its mistakes', async () => {
    const type = (code) => demo.fill('[name=code]', code);
    await demo.showTab('Your operation');
    await demo.screenshot('operation');
    await demo.open(GREY, '#operation [type=file]');
    for (const index of [1, 2, 3]) {
      await demo.choose('[name=example]', { index });
      await demo.says('#operation .timing', /ms\s+192×96/);
    }
    for (const [code, message] of [
      ['defineOperation((pixel', /SyntaxError/],
      ['defineOperation((pixel) => pixel + 1)', /\badd\b/],
      ['1', /must end with a call of defineOperation/],
      ['for (;;);', /did not finish/],
    ]) {
      await type(code);
      await demo.waitFor('#mistake', message);
    }
    await type('defineOperation((pixel, amount) => pixel.add(amount.mul(100)))');
    await demo.page.locator('#mistake:empty').waitFor({ state: 'attached' });
    await demo.set('[name=amount]', '0.25');
    assert.equal((await pixelsOf(load(await demo.save('Save the result')))).data[0], 125);
  });
});
