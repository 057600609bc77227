// The planes at which a stencil meets the pixel functions around it: those that it loads, and the one that it stores.

import { bytesOf, isFloat } from '../../image/dtype.js';
import { times } from '../../image/integers.js';
import { min, type Value } from '../../kernel/value.js';
import type { Area } from '../graph/pixel-function.js';
import type { Address, Coordinates } from '../graph/position.js';
import type { Expression } from '../plan/expression.js';
import type { Machine } from '../plan/machine.js';
import type { Reader } from '../plan/reader.js';
import { runShapeOf } from '../schedules/runs.js';
import { eachRow, fewestLanes, type Plane } from './plane.js';

/** Below this cost, the rows of a GPU's cell are worth their copies of the code, for the loads that they share. */
const LIGHT_COST = 32;

/** Beyond this, the CPU takes one register of floats at a time, which compiles sooner and spills less. */
const VAST_COST = 400;

/** Holds an expression's result, with its border. With `layers`, each channel lies apart. */
export function sourcePlane(index: number, image: Expression, layers: number, rows: number, machine: Machine): Plane {
  const { dtype } = image.result;
  const loaded = image.terms.filter(({ computed }) => !computed).map((term) => bytesOf(term.dtype));
  const widest = machine.schedule === 'gpu' ? Math.max(bytesOf(dtype), ...loaded) : bytesOf(dtype);
  return {
    dtype,
    lanes: Math.max(16 / widest, 4 / bytesOf(dtype)),
    rows,
    source: { index, layers },
    reads: [],
    compute: () => [],
    finish: (row) => row,
  };
}

/** The expression along a row of a cell. Rows below the image repeat its last, so that loads stay inside buffers. */
function evaluate(image: Reader, start: Coordinates, lanes: number, channels: number, tile: Address['tile']): Value {
  const inside = { ...start, y: min(start.y, image.height.sub(1)) };
  return image.at((channels === 1 ? image.rowRun : image.rowElements)(inside, lanes, { tile }));
}

/** A filter's result, with the expression that reads it applied before it is stored. */
export function filteredThen(plane: Plane, channels: number, { result }: Expression, open: () => Reader): Plane {
  return {
    ...plane,
    dtype: result.dtype,
    spread: result.channels / channels,
    *compute(windows, corner) {
      let row = 0;
      for (const computed of plane.compute(windows, corner)) {
        const run = plane.finish(computed);
        // As if it had been stored.
        const value = isFloat(run.element) ? run.pin() : run;
        yield evaluate(open(), { ...corner, y: corner.y.add(row++) }, plane.lanes, channels, () => [value]);
      }
    },
    finish: (row) => row,
  };
}

function lanesAround(expression: Expression, sources: readonly Plane[], machine: Machine): number {
  const { length } = runShapeOf(expression, machine);
  if (machine.schedule === 'cpu') return expression.cost > VAST_COST ? 4 : length;
  return Math.max(
    length,
    fewestLanes(
      sources.map(({ dtype }) => dtype),
      machine,
    ),
  );
}

/** An expression whose pixel functions read an area of each source through `near`. */
export function neighbourhoodPlane(
  sources: readonly Plane[],
  areas: readonly Area[],
  expression: Expression,
  machine: Machine,
  open: () => Reader,
): Plane {
  const lanes = lanesAround(expression, sources, machine);
  const rows = machine.schedule === 'gpu' && expression.cost < LIGHT_COST ? 4 : 1;
  const reads = sources.flatMap((plane, at) =>
    times(plane.source?.layers ?? 1, (layer) => ({ plane, layer, area: areas[at], as: plane.dtype })),
  );
  return {
    dtype: expression.result.dtype,
    spread: expression.result.channels,
    lanes,
    rows,
    reads,
    compute: (windows, corner) =>
      eachRow(rows, (row) =>
        evaluate(open(), { ...corner, y: corner.y.add(row) }, lanes, 1, (image, dx, dy) =>
          windows.filter((_, at) => reads[at].plane === sources[image]).map((window) => window.near(dx, dy, row)),
        ),
      ),
    finish: (row) => row,
  };
}
