// The largest or smallest element under a structuring element.

import {
  type Area,
  boundsOf,
  comparedAs,
  defineStencil,
  fewestLanes,
  type Given,
  type Machine,
  mapped,
  type Plane,
  param,
  type Seen,
  type StencilPlan,
} from '../../engine/index.js';
import { type DType, isFloat, rangeOf } from '../../image/dtype.js';
import { ceilDivide, times } from '../../image/integers.js';
import { constant, forRange, maxSkipNan, minSkipNan, select, type Value, variable } from '../../kernel/index.js';
import { type Fold, foldedPlane, partsOf, passAreas } from '../filter/sliding.js';

export type Extreme = 'max' | 'min';

/** An element is covered by windows of this span where its runs are as long, and by single pixels elsewhere. */
interface Cover {
  readonly span: number;
  readonly bounds: Area;
}

type ExtremePass = { readonly extreme: Extreme } & ({ readonly areas: readonly Area[] } | { readonly cover: Cover });

/** A cover's offsets, x then y: first those of the windows, and then those of the single pixels. */
const OFFSETS = param.group({ table: param.input('i32'), windowCount: param.i32, count: param.i32 });

type Offsets = () => Seen<typeof OFFSETS>;

/** Elements of up to this many taps are unrolled. */
const MAX_UNROLLED_TAPS = 64;

/** What never wins, and so stands for the pixels outside the image. */
function neutral(extreme: Extreme, dtype: DType): number {
  return isFloat(dtype) ? NaN : rangeOf(dtype)[extreme === 'max' ? 'min' : 'max'];
}

function coveredPlane(source: Plane, { span, bounds }: Cover, fold: Fold, start: number, offsets: Offsets): Plane {
  const windows = foldedPlane(partsOf(source, { x: 0, y: 0, width: span, height: 1 }, fold), fold);
  const [lanes, rows] = [fewestLanes([source.dtype], fold.machine), 8];
  return {
    dtype: source.dtype,
    lanes,
    rows,
    reads: [
      { plane: windows, area: { ...bounds, width: bounds.width - span + 1 }, as: fold.work },
      { plane: source, area: bounds, as: fold.work },
    ],
    compute(planes) {
      const best = times(rows, () => variable(constant(start, fold.work).splat(lanes)));
      const { table, windowCount, count } = offsets();
      const ends = [0, windowCount, count];
      for (const [at, window] of planes.entries()) {
        forRange(ends[at], ends[at + 1], (entry) => {
          const moved = window.moved(table.load(entry.mul(2)), table.load(entry.mul(2).add(1)));
          for (const [row, value] of best.entries()) value.update((known) => fold.combine(known, moved.at(0, row)));
        });
      }
      return best.map((value) => value.get());
    },
    finish: (value) => value.fitTo(source.dtype),
  };
}

function extremePlane(source: Plane, pass: ExtremePass, machine: Machine, offsets: Offsets): Plane {
  const { dtype } = source;
  const combine = pass.extreme === 'max' ? maxSkipNan : minSkipNan;
  const fold: Fold = { machine, stored: dtype, work: comparedAs(dtype, machine), overlaps: true, combine };
  if ('cover' in pass) return coveredPlane(source, pass.cover, fold, neutral(pass.extreme, dtype), offsets);
  const { areas } = pass;
  const parts = areas.length === 1 ? partsOf(source, areas[0], fold) : areas.map((area) => ({ plane: source, area }));
  return foldedPlane(parts, fold);
}

/** Between the bits of an f32 and an i32 that sorts the same way, in either direction. The ends of i32 are NaNs. */
function reorder(bits: Value): Value {
  return bits.xor(bits.shr(31).and(0x7fffffff));
}

function readsWith(span: number, element: readonly Area[]): number {
  return element.reduce(
    (total, { width, height }) => total + height * (width < span ? width : ceilDivide(width, span)),
    0,
  );
}

/** The power of two that covers the element in the fewest reads, counting those that make the windows. */
function bestSpan(element: readonly Area[], { width }: Area): number {
  const spans = times(Math.floor(Math.log2(width)) + 1, (power) => 2 ** power);
  const costOf = (span: number): number => readsWith(span, element) + 3 * Math.log2(span);
  return spans.reduce((best, span) => (costOf(span) < costOf(best) ? span : best));
}

function offsetsFor(plan: StencilPlan<undefined>, element: readonly Area[], span: number): Given<typeof OFFSETS> {
  const offsetsOf = ({ x, y, width, height }: Area, step: number): number[] =>
    times(height, (row) =>
      times(ceilDivide(width, step), (at) => [x + Math.min(at * step, width - step), y + row]),
    ).flat(2);
  const windows = element.flatMap((area) => (area.width < span ? [] : offsetsOf(area, span)));
  const offsets = Int32Array.from(
    [windows, element.flatMap((area) => (area.width < span ? offsetsOf(area, 1) : []))].flat(),
  );
  return { table: plan.constant(offsets), windowCount: windows.length / 2, count: offsets.length / 2 };
}

export const extremeFilter = defineStencil({
  name: 'morphology',
  parameters: { offsets: param.optional(OFFSETS) },
  plan(plan: StencilPlan<undefined>, { extreme, element }: { extreme: Extreme; element: readonly Area[] }) {
    const fill = neutral(extreme, plan.shape.dtype);
    const planned = (pass: ExtremePass, offsets?: Given<typeof OFFSETS>) => ({ pass, fill, arguments: { offsets } });
    if (element.length === 1) {
      return { rule: 'fill', passes: passAreas(element[0]).map((area) => planned({ extreme, areas: [area] })) };
    }
    if (readsWith(1, element) <= MAX_UNROLLED_TAPS)
      return { rule: 'fill', passes: [planned({ extreme, areas: element })] };
    const bounds = boundsOf(element);
    const span = bestSpan(element, bounds);
    return { rule: 'fill', passes: [planned({ extreme, cover: { span, bounds } }, offsetsFor(plan, element, span))] };
  },
  build(source, pass, machine, parameters) {
    const offsets: Offsets = () => parameters().offsets as Seen<typeof OFFSETS>;
    if (source.dtype !== 'f32') return extremePlane(source, pass, machine, offsets);
    // Skipping NaN takes most devices several instructions. As integers, it is dealt with once for each element.
    const rankOf = (row: Value): Value =>
      select(row.isNan(), neutral(pass.extreme, 'i32'), reorder(row.bitcast('i32')));
    const ranks = extremePlane(mapped(source, 'i32', rankOf), pass, machine, offsets);
    return mapped(ranks, 'f32', (rank) => reorder(rank).bitcast('f32'));
  },
});
