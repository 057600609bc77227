// foveal find: every occurrence of a template in an image.

import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Device } from '../devices/device.js';
import { read } from '../engine/run/read.js';
import { encodePixels, formatOfPath } from '../files/save.js';
import { Checks } from '../image/checks.js';
import type { Image, Pixels } from '../image/image.js';
import { type FindTemplateOptions, findTemplate, type TemplateMatch } from '../ops/match/find/find-template.js';
import { DEFAULT_MIN_SCORE } from '../ops/match/find/search.js';
import { type CommonOptions, deviceFor, newCommand, numberOption, parseCount, parseShare } from './options.js';
import { requireSafeOutputs, writeOutputs } from './outputs.js';
import { asRgbBytes } from './pictures.js';
import { readingsOf } from './readings.js';
import { EXIT_NOTHING_FOUND, printResult } from './terminal.js';

interface FindOptions extends CommonOptions, Pick<FindTemplateOptions, 'scales' | 'minScore' | 'limit' | 'color'> {
  readonly preview?: string;
}

/** Magenta, with a white line inside it for magenta ground. Both lie inside the box, so that they show at the image's edge. */
const OUTLINE = [
  [255, 0, 255],
  [255, 0, 255],
  [255, 255, 255],
];

export function findCommand(): Command {
  return newCommand('find', 'find every occurrence of a template in an image')
    .argument('<image>', 'the image to search')
    .argument('<template>', 'what to look for; its transparent pixels match anything')
    .option(
      '--scales <list>',
      "occurrences' sizes relative to the template: a list such as 1,1.5, or a range such as 1..2",
      parseScales,
    )
    .option('--min-score <score>', 'from 0 to 1; lower finds look-alikes too', parseShare, DEFAULT_MIN_SCORE)
    .addOption(new Option('--color <rule>', 'ignore finds the same shape in any colour').choices(['match', 'ignore']))
    .option('--limit <count>', 'print only the best matches', parseCount)
    .option('--preview <file>', 'write the image with each match outlined')
    .action(runFind);
}

function parseScales(text: string): FindOptions['scales'] {
  const parse = numberOption('numbers above 0, as a list such as 1,1.5 or a range such as 1..2', (value) => value > 0);
  const ends = text.split('..');
  if (ends.length !== 2) return text.split(',').map(parse);
  const [min, max] = ends.map(parse);
  if (min > max) throw new InvalidArgumentError('The smaller scale must come first.');
  return { min, max };
}

async function runFind(imagePath: string, templatePath: string, options: FindOptions): Promise<void> {
  const check = new Checks('find');
  const { preview: path, scales, minScore, limit, color } = options;
  const preview =
    path === undefined
      ? undefined
      : { path, format: formatOfPath(check, '--preview', path, ['png', 'jpeg', 'webp', 'tiff', 'ppm']) };
  await requireSafeOutputs(check, preview ? [preview.path] : [], [imagePath, templatePath]);
  const readings = await readingsOf(imagePath, templatePath);
  const device = await deviceFor(options);
  const results = [];
  for (const [image, template] of readings) {
    results.push({
      image,
      template,
      matches: await findTemplate(image, template, { scales, minScore, limit, color, device }),
    });
  }
  const [{ image, template, matches }] = results.sort(
    (a, b) => (b.matches[0]?.score ?? 0) - (a.matches[0]?.score ?? 0),
  );
  if (preview) {
    const bytes = await encodePixels(await outlined(image, matches, device), preview.format);
    await writeOutputs(check, [{ path: preview.path, bytes }]);
  }
  printResult(options, { matches }, matches.map(describeMatch));
  if (matches.length > 0) return;
  const isLarger = template.width > image.width || template.height > image.height;
  console.error(`nothing found${isLarger ? '; the template is larger than the image' : ''}`);
  process.exitCode = EXIT_NOTHING_FOUND;
}

function describeMatch({ x, y, width, height, score, scale }: TemplateMatch): string {
  return `x ${x}  y ${y}  ${width}×${height}  score ${score.toFixed(3)}  scale ${Number(scale.toFixed(3))}`;
}

async function outlined(image: Image, matches: readonly TemplateMatch[], device: Device): Promise<Pixels> {
  const picture = await read(asRgbBytes(image), { device });
  for (const { x, y, width, height } of matches) {
    for (let row = 0; row < height; row++) {
      for (let column = 0; column < width; column++) {
        const color = OUTLINE[Math.min(row, column, height - 1 - row, width - 1 - column)];
        if (color) picture.data.set(color, 3 * ((y + row) * picture.width + x + column));
      }
    }
  }
  return picture;
}
