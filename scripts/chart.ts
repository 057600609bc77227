// Reads the benchmark's JSON lines, and prints an SVG of each row's speed against its fastest peer.

import { text } from 'node:stream/consumers';

interface Result {
  readonly row: string;
  readonly device: keyof typeof COLORS;
  readonly milliseconds: number;
  readonly target?: number;
  readonly peers: Record<string, number>;
}

const COLORS = { cuda: '#1a9e77', webgpu: '#3b6fd4', opencl: '#8e5bb5', wasm: '#d9700f' };
const TICKS = [0.25, 0.5, 1, 2, 4, 8, 16, 32];
const [LABEL_WIDTH, PLOT_WIDTH, LINE, TOP] = [440, 440, 17, 58];

function xOf(ratio: number): number {
  const share = Math.log(ratio / TICKS[0]) / Math.log(TICKS[TICKS.length - 1] / TICKS[0]);
  return Math.round(LABEL_WIDTH + PLOT_WIDTH * Math.min(Math.max(share, 0), 1));
}

function label(x: number, y: number, anchor: string, content: string, fill = '#222'): string {
  const escaped = content.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return `<text x="${x}" y="${y}" text-anchor="${anchor}" fill="${fill}">${escaped}</text>`;
}

const results: Result[] = (await text(process.stdin))
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const rows = new Map<string, { device: Result['device']; ratio: number }[]>();
for (const { row, device, milliseconds, peers } of results.toSorted(
  (a, b) => Number(a.device === 'wasm') - Number(b.device === 'wasm'),
)) {
  const [fastest] = Object.entries(peers).sort((a, b) => a[1] - b[1]);
  if (!fastest) continue;
  const name = `${row} · ${fastest[0]}`;
  rows.set(name, [...(rows.get(name) ?? []), { device, ratio: fastest[1] / milliseconds }]);
}

const [width, bottom] = [LABEL_WIDTH + PLOT_WIDTH + 24, TOP + rows.size * LINE];
const parts = [
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${bottom + 8}" font-family="sans-serif" font-size="11">`,
  '<title>Times as fast as the fastest peer</title>',
  '<rect width="100%" height="100%" fill="#fff"/>',
  label(LABEL_WIDTH, 20, 'start', 'Times as fast as the fastest peer'),
  ...Object.entries(COLORS).map(([device, color], at) =>
    label(width - 252 + 62 * at, 20, 'start', `● ${device}`, color),
  ),
  ...TICKS.flatMap((tick) => [
    `<path d="M${xOf(tick)} ${TOP - 10}V${bottom}" stroke="${tick === 1 ? '#222' : '#ddd'}"/>`,
    label(xOf(tick), TOP - 15, 'middle', `${tick}×`),
  ]),
  ...[...rows].flatMap(([name, marks], at) => [
    label(LABEL_WIDTH - 12, TOP + at * LINE + 4, 'end', name),
    ...marks.map(({ device, ratio }) => {
      const y = TOP + at * LINE;
      return `<path d="M${xOf(1)} ${y}H${xOf(ratio)}" stroke="#bbb"/><circle cx="${xOf(ratio)}" cy="${y}" r="4" fill="${COLORS[device]}"/>`;
    }),
  ]),
  '</svg>',
];
console.log(parts.join('\n'));
