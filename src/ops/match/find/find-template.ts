import { EVALUATION_OPTIONS, type EvaluationOptions, withKept } from '../../../engine/index.js';
import { Checks } from '../../../image/checks.js';
import { isFloat } from '../../../image/dtype.js';
import type { Image } from '../../../image/image.js';
import { toGray } from '../../color/gray.js';
import { toRgb } from '../../color/rgb.js';
import { mergeChannels, splitChannels } from '../../layout/channels.js';
import { checkRectangle, crop, type Region } from '../../layout/crop.js';
import { searchScale } from './one-scale.js';
import { colorChannels, Pattern } from './pattern.js';
import { type ScaleRange, searchRange } from './scale-range.js';
import { type Candidate, DEFAULT_MIN_SCORE, mismatchOfScore, readOne, type Search, scoreOfMismatch } from './search.js';
import { apartFrom, suppressOverlaps } from './suppress.js';

/** Options of `findTemplate`. */
export interface FindTemplateOptions extends EvaluationOptions {
  /** From 0 to 1. The default, 0.8, accepts another display scale, and rejects another colour or label. */
  readonly minScore?: number;
  /** How large occurrences are, relative to the template: a list, or any scale in a range. `[1]` by default. */
  readonly scales?: readonly number[] | { readonly min: number; readonly max: number };
  /** `ignore` finds the same shapes in any colours, such as a button's while the pointer is over it. `match` by default. */
  readonly color?: 'match' | 'ignore';
  /** The most occurrences to give for each template. */
  readonly limit?: number;
  /** Only finds occurrences that lie wholly inside this rectangle of the image. */
  readonly region?: Region;
}

/** An occurrence of a template. */
export interface TemplateMatch {
  /** Its top left pixel, in the whole image. */
  x: number;
  y: number;
  width: number;
  height: number;
  /** From 0 to 1, which an exact copy scores. */
  score: number;
  /** Its size relative to the template. */
  scale: number;
}

const PICTURE = { channels: [1, 2, 3, 4], single: true };

type Scales = readonly number[] | ScaleRange;

function checkScales(check: Checks, scales: Scales): Scales {
  if (Array.isArray(scales) && scales.length > 0) {
    return [...new Set(Array.from(scales, (scale, at) => check.positive(`scales[${at}]`, scale)))];
  }
  if (typeof scales !== 'object' || scales === null || 'length' in scales) {
    throw check.invalid('scales', 'a list of one or more numbers, or { min, max }', scales);
  }
  const range = check.options(scales, ['min', 'max'], 'scales');
  const min = check.positive('scales.min', range.min);
  return { min, max: check.number('scales.max', range.max, { min }) };
}

/** Between these dtypes, white is known, and the template is converted. */
function checkDType(check: Checks, name: string, template: Image, image: Image): void {
  const converts = [template, image].every(({ dtype }) => dtype === 'u8' || dtype === 'u16' || isFloat(dtype));
  if (!converts && template.dtype !== image.dtype)
    throw check.invalid(name, `of the image's dtype, ${image.dtype}`, template);
}

function grayWithAlpha(template: Image): Image {
  if (template.channels % 2 === 1) return toGray(template);
  return mergeChannels([toGray(template), splitChannels(template)[template.channels - 1]]);
}

function matchOf({ x, y, width, height, mismatch, scale }: Candidate, left: number, top: number): TemplateMatch {
  return { x: x + left, y: y + top, width, height, score: scoreOfMismatch(mismatch), scale };
}

/** An occurrence can hide only so many of another scale, so only so many of each can come before the last that is wanted. */
function enoughFor(limit: number, scales: Scales): number {
  const all = 'min' in scales ? [scales.min, scales.max] : scales.toSorted((a, b) => a - b);
  return Math.max(limit, 1) * Math.ceil(4 * (all[all.length - 1] / all[0] + 2) ** 2);
}

async function findPattern(search: Search, pattern: Pattern, scales: Scales): Promise<Candidate[]> {
  const isRange = 'min' in scales;
  // Fine texture does not survive the reductions of a range's search, but can still be an exact copy.
  const listed = isRange ? [1].filter((scale) => scale >= scales.min && scale <= scales.max) : scales;
  const results = [{ found: isRange ? await searchRange(search, pattern, scales) : [], flawed: [] as Candidate[] }];
  for (const scale of listed) if (pattern.fits(scale)) results.push(await searchScale(search, pattern, scale));
  const [found, flawed] = (['found', 'flawed'] as const).map((kind) => results.flatMap((result) => result[kind]));
  // A flawed copy would pass at a slightly different scale, where more is tolerated.
  const passing = flawed.filter(({ mismatch }) => mismatch <= search.maxMismatch);
  return suppressOverlaps([...apartFrom(found, flawed), ...passing], pattern.isFlat);
}

/**
 * Finds every occurrence of a template in an image, once each, best first. It sees colour and brightness, takes the
 * template's alpha as its mask, and ignores the image's alpha. Scales at which the template does not fit are skipped.
 * An array of templates gives an array of results, and prepares the image once.
 */
export function findTemplate(image: Image, template: Image, options?: FindTemplateOptions): Promise<TemplateMatch[]>;
export function findTemplate(
  image: Image,
  templates: readonly Image[],
  options?: FindTemplateOptions,
): Promise<TemplateMatch[][]>;
export async function findTemplate(
  image: Image,
  subject: Image | readonly Image[],
  options?: FindTemplateOptions,
): Promise<TemplateMatch[] | TemplateMatch[][]> {
  const check = new Checks('findTemplate');
  check.image('image', image, PICTURE);
  const nameOf = (at: number): string => (Array.isArray(subject) ? `templates[${at}]` : 'template');
  const templates = Array.from(Array.isArray(subject) ? subject : [subject], (template, at) =>
    check.image(nameOf(at), template, PICTURE),
  );
  for (const [at, template] of templates.entries()) checkDType(check, nameOf(at), template, image);
  const known = ['minScore', 'scales', 'color', 'limit', 'region', ...EVALUATION_OPTIONS] as const;
  const {
    minScore = DEFAULT_MIN_SCORE,
    scales: givenScales = [1],
    color = 'match',
    limit = Number.POSITIVE_INFINITY,
    region = {},
    device,
    signal,
  } = check.options(options, known);
  const maxMismatch = mismatchOfScore(check.number('minScore', minScore, { min: 0, max: 1 }));
  const scales = checkScales(check, givenScales);
  const ignoresColor = check.choice('color', color, ['match', 'ignore']) === 'ignore';
  if (limit !== Number.POSITIVE_INFINITY) check.integer('limit', limit, { min: 0 });
  const enough = enoughFor(limit, scales);
  const rectangle = checkRectangle(check, image, region, 'region');
  const searched = crop(image, rectangle);
  const { x: left, y: top } = rectangle;

  // Where either side is grey, only brightness can be compared.
  const compared = templates.map((template) =>
    ignoresColor || colorChannels(image.channels) === 1 ? grayWithAlpha(template) : template,
  );
  const channelCounts = [...new Set(compared.map(({ channels }) => colorChannels(channels)))];
  const views = channelCounts.map((channels) => (channels === 1 ? toGray(searched) : toRgb(searched)));
  return withKept(check, [...views, ...compared], { device, signal }, async (kept) => {
    const results: TemplateMatch[][] = [];
    for (const [at, template] of kept.slice(views.length).entries()) {
      const view = kept[channelCounts.indexOf(colorChannels(template.channels))];
      const search = {
        check,
        image: view,
        evaluation: { signal, device: view.device },
        maxMismatch,
        ignoresColor,
        enough,
      };
      const pattern = new Pattern(search, await readOne(search, template), nameOf(at));
      const found = await findPattern(search, pattern, scales);
      results.push(found.slice(0, limit).map((candidate) => matchOf(candidate, left, top)));
    }
    return Array.isArray(subject) ? results : results[0];
  });
}
