// The demo on WebGPU. A software adapter takes minutes to compile its kernels, so only `npm run test:browser` runs this.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { it } from 'node:test';
import { launchBrowser, NEEDS_BROWSER } from '../support/browser.js';
import { assertNear, numbersIn, servePlainly, visit } from '../support/demo.js';
import { newFolder } from '../support/install.js';
import { savePair } from '../support/pair-files.js';

it("the demo's tabs keep their pictures when the device changes to WebGPU", NEEDS_BROWSER, async (t) => {
  const pair = ['left.png', 'right.png'].map((name) => join(newFolder(), name));
  await savePair(...pair, 12);
  const [server, browser] = await Promise.all([servePlainly(), launchBrowser({ webgpu: true })]);
  t.after(() => Promise.all([browser.close(), server.close()]));
  const demo = await visit(browser, server.url);
  demo.page.setDefaultTimeout(600_000);

  await demo.open(pair);
  await demo.choose('#device', 'webgpu');
  await demo.says('#depth .timing', /192×96.* on webgpu/);
  assertNear(numbersIn(await demo.readAt(100, 40))[0], 12, 0.3);
  await demo.showTab('Find');
  await demo.says('#find .timing', /\b8 found in 960×660 on webgpu/);
  await demo.showTab('Your operation');
  await demo.says('#operation .timing', /741×500 on webgpu/);
  assert.deepEqual(demo.problems, []);
});
