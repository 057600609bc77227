// npm run bench:accuracy: scores stereo matching on a folder of pairs with ground truth.

import { Command } from 'commander';
import { type AnyDeviceChoice, applyTable, type Image, multiply, openDevice, scoreDisparity } from 'foveal';
import { foveal, type Matcher, openCvMatchers } from './accuracy/matchers.js';
import { loadScenes, type Scene } from './accuracy/scenes.js';

const command = new Command('npm run bench:accuracy --')
  .argument('<folder>', 'holds a folder for each pair, with left.png, right.png, the truth and meta.json')
  .option('--device <kind>', 'where foveal computes', process.env.FOVEAL_DEVICE || 'auto')
  .option('--python <path>', "a Python with OpenCV, to score the best of nine settings of OpenCV's SGBM too")
  .option('--json', 'print one object for each matcher')
  .parse();
const options = command.opts<{ device: AnyDeviceChoice; python?: string; json?: boolean }>();

/** Percentages by column, for each scene by name. */
type Table = Record<string, Record<string, number>>;

/** Ways in which the right camera may differ from the left. */
const CAMERA_DIFFERENCES: Record<string, (image: Image) => Image> = {
  'gain 0.6': (image) => multiply(image, 0.6),
  'gain 1.3': (image) => multiply(image, 1.3),
  'gamma 0.7': (image) => withGamma(image, 0.7),
  'gamma 1.5': (image) => withGamma(image, 1.5),
};

const LEGEND = `All figures are percentages of the pixels with known truth, occluded ones included.
  score        unknown or off by more than 1 px (KITTI: 3 px and 5%), with the holes filled
  density      known, without filling
  bad known    off by as much among those
  gain, gamma  the score when the right camera differs so`;

function withGamma(image: Image, gamma: number): Image {
  const white = image.dtype === 'u8' ? 0xff : 0xffff;
  return applyTable(
    image,
    Array.from({ length: white + 1 }, (_, level) => Math.round(white * (level / white) ** gamma)),
  );
}

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value) / values.length;
}

function meanRow(rows: readonly Table[string][]): Table[string] {
  return Object.fromEntries(Object.keys(rows[0]).map((column) => [column, mean(rows.map((row) => row[column]))]));
}

async function scoreScene(matcher: Matcher, scene: Scene): Promise<Table[string]> {
  const { filled, unfilled } = await matcher.match(scene);
  const { bad, density } = await score(unfilled, scene);
  const row: Table[string] = {
    score: 100 * (await score(filled, scene)).bad,
    density: 100 * density,
    'bad known': 100 * (1 - (1 - bad) / density),
  };
  for (const [name, alter] of Object.entries(CAMERA_DIFFERENCES)) {
    row[name] = await filledScore(matcher, { ...scene, right: alter(scene.right) });
  }
  return row;
}

function score(map: Image, { truth, tolerance }: Scene) {
  return scoreDisparity(map, truth, { tolerance, device });
}

async function filledScore(matcher: Matcher, scene: Scene): Promise<number> {
  return 100 * (await score((await matcher.match(scene)).filled, scene)).bad;
}

/** One setting serves every scene, as foveal's defaults do. */
async function bestOf(matchers: readonly Matcher[]): Promise<Matcher> {
  const means: number[] = [];
  for (const matcher of matchers) {
    const scores: number[] = [];
    for (const scene of scenes) scores.push(await filledScore(matcher, scene));
    means.push(mean(scores));
    console.error(`${matcher.name} scores ${mean(scores).toFixed(2)}`);
  }
  return matchers[means.indexOf(Math.min(...means))];
}

async function report(matcher: Matcher): Promise<void> {
  const pairs: Table = {};
  for (const scene of scenes) pairs[scene.name] = await scoreScene(matcher, scene);
  const kitti = scenes.filter(({ tolerance }) => tolerance === 'kitti').map(({ name }) => pairs[name]);
  const means: Table = {
    ...(kitti.length > 0 && { 'KITTI mean': meanRow(kitti) }),
    mean: meanRow(Object.values(pairs)),
  };
  if (options.json) return console.log(JSON.stringify({ matcher: matcher.name, device: device.kind, pairs, ...means }));
  const line = (name: string, cells: string[]): string =>
    name.padEnd(22) + cells.map((cell) => cell.padStart(11)).join('');
  console.log(`\n${line(matcher.name, Object.keys(means.mean))}`);
  for (const [name, row] of [...Object.entries(pairs), ...Object.entries(means)]) {
    console.log(
      line(
        name,
        Object.values(row).map((value) => value.toFixed(2)),
      ),
    );
  }
}

const scenes = await loadScenes(command.processedArgs[0]);
const device = await openDevice(options.device);
if (!options.json) console.log(`${device.kind}: ${device.name}\n\n${LEGEND}`);
await report(foveal);
if (options.python) await report(await bestOf(openCvMatchers(options.python, device)));
await device.close();
