// foveal board: a chessboard to print.

import { Command } from 'commander';
import type { Pattern } from '../camera/solver/board.js';
import { Checks } from '../image/checks.js';
import { times } from '../image/integers.js';
import { describePattern, millimetres, parseLength, parsePattern } from './calibrate/board-options.js';
import { requireSafeOutputs, writeOutputs } from './outputs.js';
import { type OutputStyle, printResult } from './terminal.js';

interface BoardOptions extends OutputStyle {
  readonly board?: Pattern;
  readonly square?: number;
  readonly output: string;
}

const USUAL = { board: { columns: 9, rows: 6 }, square: 0.025 };

/** In squares. The paper gives the rest of the white border, so that the usual board fits both A4 and Letter. */
const MARGIN = 0.16;

/** What a printer leaves of each sheet, long side first, in metres. */
const PAPERS: readonly [name: string, long: number, short: number][] = [
  ['A4 or Letter', 0.259, 0.19],
  ['A4', 0.277, 0.19],
  ['A3', 0.4, 0.277],
  ['A2', 0.574, 0.4],
  ['A1', 0.821, 0.574],
  ['A0', 1.169, 0.821],
];

export function boardCommand(): Command {
  return new Command('board')
    .description('write a chessboard to print, for foveal calibrate')
    .requiredOption('-o, --output <file>', 'an .svg file')
    .option(
      '--board <CxR>',
      'inner corners across and down, each one less than the squares (default: 9x6)',
      parsePattern,
    )
    .option('--square <length>', 'the side of a square, with its unit (default: 25mm)', parseLength)
    .option('--json', 'print the result as one line of JSON')
    .action(runBoard);
}

async function runBoard(options: BoardOptions): Promise<void> {
  const check = new Checks('board');
  const { board = USUAL.board, square = USUAL.square, output } = options;
  if (!/\.svg$/i.test(output)) throw check.invalid('-o', 'a name that ends in .svg', output);
  await requireSafeOutputs(check, [output], []);
  await writeOutputs(check, [{ path: output, bytes: new TextEncoder().encode(svgOf(board, square)) }]);

  const [width, height] = sidesOf(board).map((side) => side * square);
  const paper = PAPERS.find(([, long, short]) => Math.max(width, height) <= long && Math.min(width, height) <= short);
  const sheet = paper ? ` on ${paper[0]}, ${width > height ? 'landscape' : 'portrait'}` : '';
  const across = board.columns + 1;
  printResult(options, { ...board, square, width, height, outputs: [output] }, [
    `wrote ${output}: ${describePattern(board)} inner corners, ${millimetres(width)} by ${millimetres(height)}`,
    `Print it at 100%${sheet}, and glue it to something flat and stiff.`,
    `Its ${across} squares across should measure ${millimetres(across * square)}. Printers scale, so measure them, and divide by ${across} for --square.`,
  ]);
}

/** The sheet's width and height, in squares. */
function sidesOf({ columns, rows }: Pattern): number[] {
  return [columns, rows].map((corners) => corners + 1 + 2 * MARGIN);
}

/** The black squares are one path, so that no seams show between them. Renderers garble text of under a unit's size. */
function svgOf(pattern: Pattern, square: number): string {
  const { columns, rows } = pattern;
  const sides = sidesOf(pattern);
  const inMillimetres = (squares: number): string => `${Number((1000 * square * squares).toPrecision(8))}mm`;
  const [[width, height], [right, bottom]] = [sides.map(inMillimetres), sides.map((side) => Math.round(100 * side))];
  const edge = (at: number): number => Math.round(100 * (MARGIN + at));
  const lines = times(rows + 1, (y) =>
    times(columns + 1, (x) => ((x + y) % 2 ? '' : `M${edge(x)} ${edge(y)}h100v100h-100z`)).join(''),
  );
  const caption = `--board ${columns}x${rows} --square ${inMillimetres(1)}`;
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${right} ${bottom}">
  <rect width="${right}" height="${bottom}" fill="#fff"/>
  <path d="${lines.join('\n    ')}"/>
  <text x="${edge(0)}" y="${bottom - 3}" font-family="sans-serif" font-size="11" fill="#777">${caption}</text>
</svg>
`;
}
