// How `foveal board` and `foveal calibrate` are told of a chessboard.

import { InvalidArgumentError } from 'commander';
import { MIN_CORNERS, type Pattern } from '../../camera/solver/board.js';

const MAX_CORNERS = 200;

const METRES: Readonly<Record<string, number>> = { mm: 0.001, cm: 0.01, m: 1, in: 0.0254 };

export function parsePattern(text: string): Pattern {
  const [, columns, rows] = (/^(\d+) ?[x×] ?(\d+)$/i.exec(text.trim()) ?? []).map(Number);
  if (Math.min(columns, rows) >= MIN_CORNERS && Math.max(columns, rows) <= MAX_CORNERS) return { columns, rows };
  throw new InvalidArgumentError(
    `It must count inner corners, from ${MIN_CORNERS} to ${MAX_CORNERS} each way, like 9x6.`,
  );
}

/** In metres. A bare number is refused, since a wrong guess at its unit would scale every distance. */
export function parseLength(text: string): number {
  const [, amount, unit] = /^(\d*\.?\d+) ?(mm|cm|m|in)$/.exec(text.trim().toLowerCase()) ?? [];
  const metres = Number(amount) * METRES[unit];
  if (metres > 0 && Number.isFinite(metres)) return metres;
  throw new InvalidArgumentError('It must be a length with its unit (mm, cm, m or in), like 24.8mm.');
}

export function describePattern({ columns, rows }: Pattern): string {
  return `${columns}×${rows}`;
}

export function millimetres(metres: number): string {
  return `${Number((1000 * metres).toPrecision(4))} mm`;
}
