// Emits an expression's code inside a kernel.

import { bytesOf, type DType, isFloat } from '../../image/dtype.js';
import { internalError } from '../../image/errors.js';
import { times } from '../../image/integers.js';
import { builder } from '../../kernel/builder.js';
import { Divisor } from '../../kernel/divisor.js';
import { argument, argumentList } from '../../kernel/kernel.js';
import { deinterleave, shuffle } from '../../kernel/lanes.js';
import { input } from '../../kernel/memory.js';
import { constant, type Value } from '../../kernel/value.js';
import type { Extent, Source } from '../graph/pixel-function.js';
import { type Coordinates, consecutive, type Place, Position } from '../graph/position.js';
import type { Edge, Expression, Term } from './expression.js';
import { PIXEL_ALIGNMENT } from './layout.js';

/** An expression's result. Runs are numbered as the image would be stored, and must end within `storedPixels`. */
export interface Reader extends Source {
  /** The result's siblings, which take the same positions, and then the result. */
  readonly results: readonly Source[];
  /** Every channel of `count` consecutive pixels. It is fastest where `count` divides 16 and `first` is a multiple of it. */
  pixelRun(first: Value, count: number): Position;
  /** `count` consecutive elements, for any number of channels. */
  elementRun(first: Value, count: number): Position;
  /** `pixelRun` of a padded image, from coordinates. `count` divides 16, and x is a multiple of it. */
  rowRun(start: Coordinates, count: number, block?: Place['block']): Position;
}

export function openExpression(expression: Expression): Reader {
  const sources: Source[] = [];
  for (const [index, term] of expression.terms.entries()) {
    const name = (field: string): string => expression.argumentName(index, field);
    const [width, height, batch] = ['width', 'height', 'batch'].map((field) => argument(name(field)));
    const extent = { dtype: term.dtype, channels: term.channels, width, height, batch };
    const read = term.computed ? computeWith(term.computed, extent, sources, name) : loadFrom(term, extent, name);
    const source = sourceOf(extent, remembered(read));
    sources.push(term.computed ? source : { ...source, ...storedReads(term, source, name) });
  }

  const { prefix, result } = expression;
  const locate = (pixel: Value): Coordinates => {
    const { quotient: row, remainder: x } = new Divisor(`${prefix}byRow`).divide(pixel);
    const { quotient: batch, remainder: y } = new Divisor(`${prefix}byHeight`).divide(row);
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
    const { quotient: pixel, remainder: channel } = new Divisor(`${prefix}byChannels`).divide(
      consecutive(first, count),
    );
    return new Position(locate(pixel), count, [channel], { pixel, run: { first, channels } });
  };

  const image = sources[sources.length - 1];
  const rowRun = (start: Coordinates, count: number, block?: Place['block']): Position => {
    const rowPixels = new Divisor(`${prefix}byRow`).value.assumeMultipleOf(PIXEL_ALIGNMENT);
    const first = start.batch.mul(image.height).add(start.y).mul(rowPixels).add(start.x);
    const place = { pixel: consecutive(first, count), block };
    return new Position({ ...start, x: consecutive(start.x, count) }, count, allChannels(result), place);
  };

  return { ...image, results: expression.results.map((term) => sources[term]), pixelRun, elementRun, rowRun };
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

function pixelIndex(at: Position, { padded }: Term, { height }: Extent, name: (field: string) => string): Value {
  const rowPixels = argument(name('rowPixels')).assumeMultipleOf(padded ? PIXEL_ALIGNMENT : 1);
  return at.batch.mul(height).add(at.y).mul(rowPixels).add(at.x);
}

function wantsWholePixels(at: Position, channels: number): boolean {
  return at.channels.length === channels && at.channels.every((channel, index) => channel === index);
}

function storedReads(
  term: Term,
  source: Source,
  name: (field: string) => string,
): Pick<Source, 'neighbours' | 'within'> {
  const within: Read = (at) => {
    const place = { pixel: pixelIndex(at, term, source, name).splat(at.pixels) };
    return source.at(new Position(at, at.pixels, at.channels, place));
  };
  return { within, neighbours: loadNeighbours(term, source, name) };
}

function loadNeighbours(term: Term, source: Source, name: (field: string) => string): Source['neighbours'] {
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

function loadFrom(term: Term, extent: Extent, name: (field: string) => string): Read {
  const { dtype, channels } = extent;
  return (at) => {
    const memory = input(name('buffer'), dtype);
    const { place } = at;
    if (place?.run?.channels === channels) return memory.load(place.run.first, at.lanes);
    const elementsOf = (pixel: Value): Value => at.spread(pixel.mul(channels)).add(at.channelIndex());
    if (place) return memory.gather(elementsOf(place.pixel));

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

function computeWith(
  { pixelFunction, variant, listLengths, inputs: edges }: Required<Term>['computed'],
  result: Extent,
  sources: readonly Source[],
  name: (field: string) => string,
): Read {
  const inputs = edges.map((edge): Source => {
    const source = sources[edge.term];
    const seen = sourceOf(source, (at) => source.at(across(edge, at)));
    return edge.broadcast ? seen : { ...seen, neighbours: source.neighbours, within: source.within };
  });
  const number = (key: string, dtype: DType): Value => argument(name(`number.${key}`), dtype);
  const numberList = (key: string, dtype: DType): Value[] =>
    argumentList(name(`number.${key}`), listLengths[key], dtype);
  return (at) => {
    const value = pixelFunction.compute({ at, inputs, result, variant, number, numberList });
    if (value.element !== result.dtype)
      throw internalError(`${pixelFunction.name} gave ${value.element} for ${result.dtype}`);
    // As if it had been stored.
    return (isFloat(value.element) ? value.pin() : value).splat(at.lanes);
  };
}

/** A position as the input sees it. Its place holds only in an image of the same size. */
function across({ broadcast }: Edge, at: Position): Position {
  if (broadcast?.length === 0) return at;
  return at.move(Object.fromEntries((broadcast ?? []).map((axis) => [axis, constant(0, 'i32')])));
}
