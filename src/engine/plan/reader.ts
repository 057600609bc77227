// Emits an expression's code inside a kernel.

import { bytesOf, type DType, isFloat } from '../../image/dtype.js';
import { internalError } from '../../image/errors.js';
import { times } from '../../image/integers.js';
import { builder } from '../../kernel/builder.js';
import { Divisor } from '../../kernel/divisor.js';
import { argument } from '../../kernel/kernel.js';
import { laneRange } from '../../kernel/lane-pattern.js';
import { deinterleave, shuffle } from '../../kernel/lanes.js';
import { input } from '../../kernel/memory.js';
import { constant, type Operand, type Value } from '../../kernel/value.js';
import { sampleAnywhere, sampleWithBorder } from '../graph/border.js';
import type { Extent, Input, Neighbourhood, Source } from '../graph/pixel-function.js';
import { type Address, type Coordinates, consecutive, Position } from '../graph/position.js';
import type { Computation, Edge, Expression, Term } from './expression.js';
import { PIXEL_ALIGNMENT } from './layout.js';

/** An expression's result. Runs are numbered as the image would be stored, and must end within `storedPixels`. */
export interface Reader extends Source {
  readonly expression: Expression;
  /** From one row to the next. */
  readonly rowPixels: Value;
  /** The result's siblings, which take the same positions, and then the result. */
  readonly results: readonly Source[];
  /** Every channel of `count` consecutive pixels. It is fastest where `count` divides 16 and `first` is a multiple of it. */
  pixelRun(first: Value, count: number): Position;
  /** `count` consecutive elements, for any number of channels. */
  elementRun(first: Value, count: number): Position;
  /** `pixelRun` of a padded image, from coordinates. `count` divides 16, and x is a multiple of it. */
  rowRun(start: Coordinates, count: number, more?: Pick<Address, 'block' | 'tile'>): Position;
  /** The same for elements, which x then counts. */
  rowElements(start: Coordinates, count: number, more?: Pick<Address, 'tile'>): Position;
}

/** Names a term's arguments. */
type Namer = (field: string) => string;

function openTerm(term: Term, earlier: readonly Source[], terms: readonly Term[], name: Namer): Source {
  const { dtype, channels, computed, tiled } = term;
  const [width, height, batch] = ['width', 'height', 'batch'].map((field) => argument(name(field)));
  const extent = { dtype, channels, width, height, batch };
  if (computed) return sourceOf(extent, remembered(computeWith(computed, extent, earlier, terms, name)));
  if (tiled !== undefined) return sourceOf(extent, (at) => fromTile(tiled, at, 0, 0));
  const source = sourceOf(extent, remembered(loadFrom(term, extent, name)));
  return { ...source, ...storedReads(term, source, name) };
}

export function openExpression(expression: Expression, prefix: string): Reader {
  const { terms, result } = expression;
  const sources: Source[] = [];
  for (const [index, term] of terms.entries()) {
    sources.push(openTerm(term, sources, terms, (field) => `${prefix}.${index}.${field}`));
  }
  const image = sources[sources.length - 1];
  const [byRow, byHeight, byChannels] = ['byRow', 'byHeight', 'byChannels'].map(
    (name) => new Divisor(times(4, (at) => argument(`${prefix}.${name}.${at}`, 'u32'))),
  );
  const rowPixels = byRow.value.assumeMultipleOf(result.padded ? PIXEL_ALIGNMENT : 1);

  const locate = (pixel: Value): Coordinates => {
    const { quotient: row, remainder: x } = byRow.divide(pixel);
    const { quotient: batch, remainder: y } = byHeight.divide(row);
    return { x, y, batch };
  };

  const pixelRun = (first: Value, count: number): Position => {
    const pixel = consecutive(first, count);
    const inOneRow = result.padded && PIXEL_ALIGNMENT % count === 0 && first.instruction.multiple % count === 0;
    const start = locate(inOneRow ? first : pixel);
    const coordinates = inOneRow ? { ...start, x: consecutive(start.x.assumeMultipleOf(count), count) } : start;
    return new Position(coordinates, count, allChannels(result), { pixel });
  };

  const elementRun = (first: Value, count: number): Position => {
    const { channels } = result;
    if (channels === 1) return pixelRun(first, count);
    const { quotient: pixel, remainder: channel } = byChannels.divide(consecutive(first, count));
    return new Position(locate(pixel), count, [channel], { pixel, run: { first, channels } });
  };

  const rowRun: Reader['rowRun'] = (start, count, more) => {
    const first = start.batch.mul(image.height).add(start.y).mul(rowPixels).add(start.x);
    const address = { pixel: consecutive(first, count), ...more };
    return new Position({ ...start, x: consecutive(start.x, count) }, count, allChannels(result), address);
  };

  const rowElements: Reader['rowElements'] = (start, count, more) => {
    const { channels } = result;
    const rowStart = start.batch.mul(image.height).add(start.y).mul(rowPixels);
    const { quotient: x, remainder: channel } = byChannels.divide(consecutive(start.x, count));
    const run = { first: rowStart.mul(channels).add(start.x), channels };
    return new Position({ ...start, x }, count, [channel], { pixel: rowStart.add(x), run, ...more });
  };

  const results = expression.results.map((term) => sources[term]);
  return { ...image, expression, rowPixels, results, pixelRun, elementRun, rowRun, rowElements };
}

type Read = (at: Position) => Value;

function allChannels({ channels }: { channels: number }): number[] {
  return times(channels, (channel) => channel);
}

function sourceOf(extent: Extent, read: Read): Source {
  const at: Read = (position) => {
    if (extent.channels > 1 || (position.channels.length === 1 && position.channels[0] === 0)) return read(position);
    return position.spread(read(position.withChannels([0])));
  };
  const pixel = (position: Position): Value[] =>
    deinterleave(at(position.withChannels(allChannels(extent))), extent.channels);
  const neighbours: Source['neighbours'] = (position, count) =>
    times(count, (step) => at(position.move({ x: position.x.add(step) })));
  return { ...extent, at, within: at, pixel, neighbours };
}

/** Without this, a chain of diamonds would take exponential time to emit. */
function remembered(read: Read): Read {
  const known = new Map<string, Value>();
  return (at) => {
    const earlier = known.get(at.key);
    const value = earlier && builder().isVisible(earlier.instruction) ? earlier : read(at);
    known.set(at.key, value);
    return value;
  };
}

function pixelIndex(at: Position, { padded }: Term, { height }: Extent, name: Namer): Value {
  const rowPixels = argument(name('rowPixels')).assumeMultipleOf(padded ? PIXEL_ALIGNMENT : 1);
  return at.batch.mul(height).add(at.y).mul(rowPixels).add(at.x);
}

function wantsWholePixels(at: Position, channels: number): boolean {
  return at.channels.length === channels && at.channels.every((channel, index) => channel === index);
}

function storedReads(term: Term, source: Source, name: Namer): Pick<Source, 'neighbours' | 'within'> {
  const within: Read = (at) => {
    const address = { pixel: pixelIndex(at, term, source, name).splat(at.pixels) };
    return source.at(new Position(at, at.pixels, at.channels, address));
  };
  return { within, neighbours: loadNeighbours(term, source, name) };
}

function loadNeighbours(term: Term, source: Source, name: Namer): Source['neighbours'] {
  const { channels } = source;
  return (at, count) => {
    if (count === 1 || !wantsWholePixels(at, channels)) return source.neighbours(at, count);
    const length = count * channels;
    const first = pixelIndex(at, term, source, name).splat(at.pixels).mul(channels);
    const runs = input(name('buffer'), source.dtype).gatherRuns(first, length);
    const placeOf = (step: number, lane: number): number =>
      Math.floor(lane / channels) * (runs.lanes / at.pixels) + step * channels + (lane % channels);
    return times(count, (step) =>
      shuffle(
        [runs],
        times(at.lanes, (lane) => placeOf(step, lane)),
      ),
    );
  };
}

function loadFrom(term: Term, extent: Extent, name: Namer): Read {
  const { dtype, channels } = extent;
  return (at) => {
    const memory = input(name('buffer'), dtype);
    const { address } = at;
    if (address?.run?.channels === channels) return memory.load(address.run.first, at.lanes);
    const elementsOf = (pixel: Value): Value => at.spread(pixel.mul(channels)).add(at.channelIndex());
    if (address) return memory.gather(elementsOf(address.pixel));

    const pixel = pixelIndex(at, term, extent, name);
    const pixelBytes = channels * bytesOf(dtype);
    if (channels === 1 || !wantsWholePixels(at, channels) || (pixelBytes !== 2 && pixelBytes !== 4)) {
      return memory.gatherLoosely(elementsOf(pixel));
    }
    return memory
      .as(pixelBytes === 2 ? 'u16' : 'u32')
      .gatherLoosely(pixel.splat(at.pixels))
      .bitcast(dtype);
  };
}

function fromTile(image: number, at: Position, dx: Operand, dy: Operand): Value {
  const tile = at.address?.tile;
  if (!tile) throw internalError('a tile is read away from the pixels asked for');
  return at.pick(tile(image, dx, dy));
}

/** Where no tile holds the input, as for a narrow image or a vast neighbourhood, each read finds the border itself. */
function nearIn(source: Source, { tiled }: Term, { rule }: Neighbourhood, fill: () => Value): Input['near'] {
  if (tiled !== undefined) return (at, dx, dy) => fromTile(tiled, at, dx, dy);
  return (at, dx, dy) => {
    const moved = at.move({ x: at.x.add(dx), y: at.y.add(dy) });
    return (laneRange(at.x) && at.pixels > 1 ? sampleWithBorder : sampleAnywhere)(source, moved, rule, fill());
  };
}

function computeWith(
  computation: Computation,
  result: Extent,
  sources: readonly Source[],
  terms: readonly Term[],
  name: Namer,
): Read {
  const { pixelFunction, variant, listLengths } = computation;
  const number = (key: string, dtype: DType): Value => argument(name(`number.${key}`), dtype);
  const numberList = (key: string, dtype: DType): Value[] =>
    times(listLengths[key], (at) => number(`${key}.${at}`, dtype));
  const inputs = computation.inputs.map((edge, index): Input => {
    const [source, reads] = [sources[edge.term], computation.reads[index]];
    const seen = sourceOf(source, (at) => source.at(across(edge, at)));
    const near: Input['near'] = (...offset) => {
      if (typeof reads === 'string') throw internalError(`${pixelFunction.name} declares no neighbourhood`);
      const fill = (): Value => (reads.fill ? number(reads.fill, source.dtype) : constant(0, source.dtype));
      return nearIn(source, terms[edge.term], reads, fill)(...offset);
    };
    if (edge.broadcast) return { ...seen, near };
    return { ...seen, near, neighbours: source.neighbours, within: source.within, padded: terms[edge.term].padded };
  });
  return (at) => {
    const value = pixelFunction.compute({ at, inputs, result, variant, number, numberList });
    if (value.element !== result.dtype)
      throw internalError(`${pixelFunction.name} gave ${value.element} for ${result.dtype}`);
    // As if it had been stored.
    return (isFloat(value.element) ? value.pin() : value).splat(at.lanes);
  };
}

/** A position as the input sees it. Its address holds only in an image of the same size. */
function across({ broadcast }: Edge, at: Position): Position {
  if (broadcast?.length === 0) return at;
  return at.move(Object.fromEntries((broadcast ?? []).map((axis) => [axis, constant(0, 'i32')])));
}
