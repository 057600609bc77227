// npm run bench:accuracy: scores stereo matching on a folder of pairs with ground truth.

import { Command, Option } from 'commander';
import { type AnyDeviceChoice, keep, openDevice } from 'foveal';
import { CONDITIONS } from './accuracy/conditions.js';
import { LEGEND, percentBad, trustFigures } from './accuracy/figures.js';
import { type Matcher, openCvMatchers, QUALITIES } from './accuracy/matchers.js';
import { loadScenes } from './accuracy/scenes.js';

function someOf(flag: string, description: string, table: object): Option {
  return new Option(`${flag} <names...>`, description).choices(Object.keys(table)).default(Object.keys(table), 'all');
}

const command = new Command('npm run bench:accuracy --')
  .argument('<folder>', 'holds a folder for each pair, with left.png, right.png, the truth and meta.json')
  .addOption(someOf('--qualities', "foveal's ways of matching", QUALITIES))
  .addOption(someOf('--conditions', 'what is done to the pairs first', CONDITIONS))
  .option('--device <kind>', 'where foveal computes', process.env.FOVEAL_DEVICE || 'auto')
  .option('--python <path>', "a Python with OpenCV, to score the best of nine settings of OpenCV's SGBM too")
  .option('--json', 'print one object for each matcher')
  .parse();
const options = command.opts<{
  qualities: string[];
  conditions: string[];
  device: AnyDeviceChoice;
  python?: string;
  json?: boolean;
}>();

/** Percentages by column, for each scene by name. */
type Table = Record<string, Record<string, number>>;

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value) / values.length;
}

function meanRow(rows: readonly Table[string][]): Table[string] {
  return Object.fromEntries(Object.keys(rows[0]).map((column) => [column, mean(rows.map((row) => row[column]))]));
}

/** One setting serves every scene and condition, as foveal's defaults do. */
async function bestOf(matchers: readonly Matcher[]): Promise<Matcher> {
  const means: number[] = [];
  for (const matcher of matchers) {
    const scores: number[] = [];
    for (const scene of scenes)
      scores.push(await percentBad((await matcher.match(scene, device)).filled, scene, device));
    means.push(mean(scores));
    console.error(`${matcher.name} scores ${mean(scores).toFixed(2)}`);
  }
  return matchers[means.indexOf(Math.min(...means))];
}

async function scoreAll(matchers: readonly Matcher[]): Promise<Table[]> {
  const tables = matchers.map((): Table => ({}));
  for (const scene of scenes) {
    for (const condition of options.conditions) {
      using views = await keep(await CONDITIONS[condition].apply([scene.left, scene.right], device), { device });
      for (const [at, matcher] of matchers.entries()) {
        const maps = await matcher.match({ ...scene, left: views[0], right: views[1] }, device);
        tables[at][scene.name] = {
          ...tables[at][scene.name],
          [condition]: await percentBad(maps.filled, scene, device),
          ...(condition === 'clean' && (await trustFigures(maps, scene, device))),
        };
      }
    }
  }
  return tables;
}

function report({ name: matcher }: Matcher, pairs: Table): void {
  const kitti = scenes.filter(({ tolerance }) => tolerance === 'kitti').map(({ name }) => pairs[name]);
  const means: Table = {
    ...(kitti.length > 0 && { 'KITTI mean': meanRow(kitti) }),
    mean: meanRow(Object.values(pairs)),
  };
  const line = (name: string, cells: string[]): string =>
    name.padEnd(22) + cells.map((cell) => cell.padStart(10)).join('');
  const rows = Object.entries({ ...pairs, ...means }).map(([name, row]) =>
    line(
      name,
      Object.values(row).map((value) => value.toFixed(2)),
    ),
  );
  const table = ['', line(matcher, Object.keys(means.mean)), ...rows].join('\n');
  console.log(options.json ? JSON.stringify({ matcher, device: device.kind, pairs, ...means }) : table);
}

function printLegend(): void {
  const conditions = options.conditions.map((name) => [name, CONDITIONS[name].meaning]);
  console.log(`${device.kind}: ${device.name}

All figures are percentages of the pixels with known truth, occluded ones included. Under each condition stand those that
are unknown or off by more than 1 px (KITTI: 3 px and 5%), with the holes filled.`);
  for (const [name, meaning] of [...conditions, ...Object.entries(LEGEND)])
    console.log(`  ${name.padEnd(11)}${meaning}`);
}

const scenes = await loadScenes(command.processedArgs[0]);
const device = await openDevice(options.device);
if (!options.json) printLegend();
const matchers = options.qualities.map((quality) => ({ name: `foveal ${quality}`, match: QUALITIES[quality] }));
if (options.python) matchers.push(await bestOf(openCvMatchers(options.python)));
for (const [at, table] of (await scoreAll(matchers)).entries()) report(matchers[at], table);
await device.close();
