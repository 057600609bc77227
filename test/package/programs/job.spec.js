const { expect, test } = require('@jest/globals');
const job = require('./job.cjs');

test('the main job', async () => {
  const result = await job(require('foveal'), require('foveal/node'));
  expect(result).toEqual(JSON.parse(process.env.EXPECTED));
}, 120_000);
