// The Depth tab, built and on a plain host. The scenes are a wall at a known disparity.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, before, describe, it } from 'node:test';
import { resize } from 'foveal';
import { load, loadCalibration, loadDisparity, save } from 'foveal/node';
import { cameraOf, chance, poseAfter, posesFor, renderBoard, turnBy } from '../support/boards.js';
import { BROWSER, launchBrowser, NEEDS_BROWSER } from '../support/browser.js';
import { assertNear, numbersIn, servePlainly, visit } from '../support/demo.js';
import { saveFilm, withFfmpeg } from '../support/films.js';
import { newFolder } from '../support/install.js';
import { medianOf, SIZE, savePair, savePixels, stereoPicture } from '../support/pair-files.js';
import { imageOf, makePixels } from '../support/pixels.js';

const folder = newFolder();
const at = (name) => join(folder, name);
const written = (name, text) => {
  writeFileSync(at(name), text);
  return at(name);
};
const saved = (name, pixels) => save(imageOf(pixels), at(name), { device: 'wasm' }).then(() => at(name));

const PAIR = ['wall_L.png', 'wall_R.png'].map(at);
const RECTIFIED = { ...SIZE, focal: 240, baseline: 0.1 };
const RIG = written('rig.json', JSON.stringify({ rectified: RECTIFIED, unit: 'm' }));
const STRAY = written('<b>notes.txt', 'taken on Tuesday');

const BOARD = { columns: 7, rows: 4, square: 0.03 };
const [left, right] = [300, 304].map((focal) => cameraOf(320, 240, focal, { distortion: [-0.1] }));
const link = { turn: turnBy(0.01, -0.02, 0.01), shift: [-0.06, 0, 0] };
const boardPairs = posesFor({ left, right, link }, BOARD, 10, chance(3)).map((pose) => [
  renderBoard(left, BOARD, pose),
  renderBoard(right, BOARD, poseAfter(link, pose)),
]);
const joined = (pair) =>
  makePixels({ width: 640, height: 240 }, (x, y) => pair[Math.floor(x / 320)].data[y * 320 + (x % 320)]);

describe("the demo's Depth tab", NEEDS_BROWSER, () => {
  let [server, browser, demo] = [];
  const disparityShown = async () => Number((await demo.readAt(100, 40)).match(/(-?[\d.]+) px/)[1]);
  const untilShown = async (disparity) => {
    await disparityShown();
    await demo.waitFor('#reading', new RegExp(`\\b(${disparity}\\.[0-2]|${disparity - 1}\\.[7-9])\\d px`));
  };

  before(async () => {
    await savePair(...PAIR, 12);
    await savePair(at('b.png'), at('a.png'), 12);
    await savePixels(at('bright.png'), {}, () => 200);
    const hasCameraFile = !withFfmpeg.skip;
    if (hasCameraFile) saveFilm(at('camera.y4m'), [stereoPicture(9)], '-pix_fmt yuv420p');
    server = await servePlainly();
    const camera = hasCameraFile ? [`--use-file-for-fake-video-capture=${at('camera.y4m')}`] : [];
    // Clouds are slow to draw in software, and page.js covers them.
    browser = await launchBrowser({ args: ['--disable-webgl2', ...camera] });
    demo = await visit(browser, server.url);
  });
  afterEach(() => assert.deepEqual(demo.problems.splice(0), []));
  after(() => Promise.all([browser.close(), server.close()]));

  it("reads the sample's depth without isolation", async () => {
    assert.equal(await demo.page.evaluate(() => crossOriginIsolated), false);
    const [metres, disparity] = numbersIn(await demo.readAt(420, 180));
    // The sample's truth on the fuel tank, and its calibration.
    assertNear(disparity, 53.3, 1);
    assertNear(metres, (994.978 * 0.193001) / (53.3 + 31.086), 0.05);
    await demo.says('#depth .timing', /^[\d.]+ ms\s+741×500, \d+ disparities, on wasm/);
    await demo.says('#depth-key', /^4\.\d+ m\s+\S+ m\s+2\.\d+ m$/);
    await demo.says('#advice', /^$/);
    await demo.says('#cloud-help', /cannot draw the cloud/);
    await demo.screenshot('depth');
  });

  it("takes a pair among stray files, fits its range, and drops the sample's calibration", async () => {
    await demo.open([STRAY, at('bright.png'), ...PAIR]);
    await demo.says('#intake', /^Not used: “<b>notes.txt” and “bright.png”\.$/);
    await demo.says('#reading', /^Point or tap/);
    await demo.says('#depth .timing', /192×96, (16|32) disparities/);
    assert.match(await demo.readAt(100, 40), /^1[12]\.\d+ px .* need a calibration$/);
    assert.ok(await demo.button('depth.pfm').isDisabled());
  });

  it('takes a calibration afterwards, measures, and saves', async () => {
    await demo.open([RIG, STRAY], '#rig-files');
    await demo.drag('#left', [40, 20], [160, 70]);
    assertNear(numbersIn(await demo.text('#length'))[0], (130 * 2) / 240, 0.03);
    assertNear(await medianOf(loadDisparity(await demo.save('disparity.pfm'))), 12, 0.1);
    assertNear(await medianOf(load(await demo.save('depth.pfm'))), 2, 0.02);
    assertNear(await medianOf(load(await demo.save('depth.png'))), 2000, 20);
    assert.ok((await medianOf(load(await demo.save('confidence.pfm')))) > 0.5);
    assert.equal((await load(await demo.save('map.png'))).width, SIZE.width);
    assert.match(readFileSync(await demo.save('cloud.ply'), 'latin1'), /^ply\n.*\nelement vertex 18\d\d\d\n/);
    assert.match(readFileSync(await demo.save('mesh.ply'), 'latin1'), /\nelement face 3\d{4}\n/);
    for (const name of ['calibration.json', 'calibration.yml'])
      assertNear((await loadCalibration(await demo.save(name))).rectified.baseline, 0.1, 1e-9);
  });

  it('says that it is busy, and follows its settings', async () => {
    const status = await demo.page.locator('[name=quality]').evaluate(async (select) => {
      select.value = 'fast';
      select.dispatchEvent(new Event('input', { bubbles: true }));
      await new Promise(requestAnimationFrame);
      return document.querySelector('#busy').textContent;
    });
    assert.equal(status, 'Matching…');
    await demo.set('[name=minConfidence]', '0.5');
    assert.equal(await demo.readAt(2, 40), 'Unknown here');
    await demo.set('[name=minConfidence]', '0');
    await demo.page.getByText('Range and tuning').click();
    await demo.set('[name=disparities]', '2000');
    await demo.says('#problem', /^Disparities: .*1024/);
    await demo.set('[name=disparities]', '1');
    await demo.press('Fit the range');
    assertNear(await disparityShown(), 12, 0.3);
  });

  it('loads the network only when it is chosen', async () => {
    const isLoaded = () =>
      demo.page.evaluate(() => performance.getEntries().some(({ name }) => name.includes('neural')));
    assert.equal(await isLoaded(), false);
    await demo.choose('[name=quality]', 'best');
    assert.equal(await isLoaded(), true);
    await demo.says('#problem', /^$/);
    assert.ok(await demo.page.locator('[name=fill]').isDisabled());
    assertNear(await disparityShown(), 12, 0.3);
    await demo.choose('[name=quality]', 'standard');
  });

  it('never calls an unknown unit metres', async () => {
    await demo.open(written('mm.json', JSON.stringify({ rectified: { ...RECTIFIED, baseline: 100 } })));
    assert.match(await demo.readAt(100, 40), /^\d{4} units away/);
    assert.ok(await demo.button('depth.png').isDisabled());
    await demo.press('Millimetres');
    assert.match(await demo.readAt(100, 40), /^(1\.9|2\.0)\d m away/);
  });

  it('names a bad file, and keeps what it had', async () => {
    await savePixels(at('small.png'), { width: 50 }, (x) => x);
    for (const [files, message] of [
      [[written('cut.png', 'PNG')], /^“cut.png” cannot be opened/],
      [[written('cut.mp4', 'film')], /^This browser cannot play “cut.mp4”/],
      [[STRAY], /^“<b>notes.txt” holds no calibration/],
    ]) {
      await demo.open(files);
      await demo.says('#problem', message);
    }
    await demo.press('Remove');
    await demo.open([at('small.png'), at('bright.png')]);
    await demo.says('#problem', /“bright.png” and “small.png” are 192×96 and 50×96/);
    assertNear(await disparityShown(), 12, 0.3);
  });

  it('offers to swap views, also when the same files are chosen again', async () => {
    for (let time = 0; time < 2; time++) {
      await demo.open([at('a.png'), at('b.png')]);
      await demo.says('#advice', /seem to be swapped/);
      await demo.press('Swap them');
    }
    await demo.says('#advice', /^$/);
    assertNear(await disparityShown(), 12, 0.3);
  });

  it('warns of blank views, and of one picture given twice', async () => {
    await savePixels(at('dull.png'), {}, () => 190);
    await demo.open([at('bright.png'), at('dull.png')]);
    await demo.says('#advice', /^Little matches/);
    await demo.open([at('a.png'), PAIR[1]]);
    await demo.says('#advice', /the same picture/);
  });

  it('offers to line up rows', async () => {
    await savePair(at('im0.png'), at('im1.png'), 12, { drop: 2 });
    await demo.open([at('im0.png'), at('im1.png')]);
    assertNear(numbersIn(await demo.text('#advice'))[0], 2, 0.2);
    await demo.press('Line up the rows');
    await demo.says('#advice', /^$/);
    assert.match(await demo.readAt(100, 40), /^1[12]\.\d+ px · confidence/);
  });

  it('splits one picture either way, or asks for its partner', async () => {
    await demo.open(await saved('both.png', stereoPicture(7)));
    assertNear(await disparityShown(), 7, 0.3);
    await demo.open(await saved('stacked.png', stereoPicture(10, 'top-bottom')));
    await demo.press('Split it the other way');
    assertNear(await disparityShown(), 10, 0.3);
    await demo.open(PAIR[1]);
    await demo.says('#advice', /Add the other view/);
    await demo.open(PAIR[0], '#other-view');
    assertNear(await disparityShown(), 12, 0.3);
  });

  it('shrinks a large pair, and scales its calibration to other pictures only when told to', async () => {
    const large = ['left', 'right'].map((side) => at(`large-${side}.png`));
    for (const [side, path] of large.entries())
      await save(resize(await load(PAIR[side]), { scale: 8 }), path, { device: 'wasm' });
    const rectified = { width: 1536, height: 768, focal: 8 * 240, baseline: 0.1 };
    await demo.open([...large, written('large.json', JSON.stringify({ rectified, unit: 'm' }))]);
    await demo.says('#advice', /^The views were shrunk from 1536×768/);
    await demo.says('#depth .timing', /1414×707/);
    assertNear(numbersIn(await demo.readAt(700, 300))[0], 2, 0.05);
    await demo.open(PAIR);
    await demo.says('#advice', /for views of 1536×768, and these are 192×96, so it is not in use/);
    await demo.press('Scale it');
    assertNear(numbersIn(await demo.readAt(100, 40))[0], 2, 0.05);
  });

  it('makes a calibration from chessboards', async () => {
    const files = [[], []];
    for (const [index, pair] of boardPairs.slice(1).entries())
      for (const side of [0, 1])
        files[side].push({
          name: `${index}.png`,
          mimeType: 'image/png',
          buffer: readFileSync(await saved('board.png', pair[side])),
        });
    await demo.press('Make one');
    await demo.open([await saved('joined.png', joined(boardPairs[0])), at('both.png')], '#board-files');
    await demo.open(files[0], '#left-boards');
    await demo.says('#board-notes', /Waiting for the other camera's/);
    await demo.open(files[1], '#right-boards');
    await demo.says('#tally', /in 10 pairs of 11/);
    await demo.screenshot('boards');
    await demo.press('Calibrate');
    await demo.says('#problem', /Measure one square/);
    await demo.set('[name=square]', '30');
    await demo.press('Calibrate');
    await demo.says('#intake', /^Calibrated from 10 pairs/);
    const { raw, unit } = await loadCalibration(await demo.save('Save the calibration'));
    assertNear(raw.translation[0], -0.06, 0.001);
    assertNear(raw.left.fx, 300, 3);
    assert.equal(unit, 'm');
    await demo.press('Remove');
  });

  it('follows a film', withFfmpeg, async () => {
    const frames = [6, 11].flatMap((disparity) => Array(10).fill(stereoPicture(disparity)));
    saveFilm(at('film.webm'), frames, '-c:v libvpx -crf 4 -b:v 9M');
    await demo.open(at('film.webm'));
    await untilShown(11);
    for (const [currentTime, disparity] of [
      [0.5, 6],
      [1.5, 11],
    ]) {
      await demo.page
        .locator('video')
        .evaluate((video, currentTime) => Object.assign(video, { currentTime }).pause(), currentTime);
      await untilShown(disparity);
    }
  });

  it("captures each of a film's still boards once", withFfmpeg, async () => {
    saveFilm(
      at('boards.webm'),
      boardPairs.slice(0, 2).flatMap((pair) => Array(10).fill(joined(pair))),
      '-c:v libvpx -crf 4 -b:v 9M',
    );
    await demo.press('Make one');
    await demo.press('Remove all');
    await demo.open(at('boards.webm'));
    await demo.waitFor('#tally', 'in 2 pairs of 2');
    await demo.press('Capture now');
    await demo.says('#tally', /in 3 pairs of 3/);
    await demo.press('Close');
  });

  it('explains a camera that is blocked', async () => {
    await demo.page.evaluate(() => {
      navigator.mediaDevices.getUserMedia = () => {
        delete navigator.mediaDevices.getUserMedia;
        return Promise.reject(new DOMException('Permission denied', 'NotAllowedError'));
      };
    });
    await demo.press('Camera');
    await demo.says('#problem', /^The camera is blocked/);
  });

  it('follows a camera, and turns it off', withFfmpeg, async () => {
    await demo.press('Camera');
    // Firefox's made-up camera shows plain colours.
    if (BROWSER === 'chromium') await untilShown(9);
    else await demo.says('#advice', /Depth needs two views/);
    await demo.screenshot('camera');
    const track = await demo.page.locator('video').evaluateHandle((video) => video.srcObject.getTracks()[0]);
    await demo.open(PAIR);
    assert.equal(await track.evaluate(({ readyState }) => readyState), 'ended');
  });
});
