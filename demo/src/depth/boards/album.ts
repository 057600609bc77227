// The captures so far, each with its picture and what became of it.

import { element, make } from '../../page/dom.js';
import { counted } from '../../page/words.js';
import type { Pair } from '../stages/frame.js';
import { type Capture, thumbnailOf } from './captures.js';
import { usableAmong } from './solve.js';

const FEWEST = 3;
const ENOUGH = 15;

const cards = new Map<Capture, HTMLElement>();

export function usableCaptures(): Capture[] {
  return usableAmong([...cards.keys()]);
}

function objectionTo({ boards: [left, right] }: Capture): string {
  if (left && right) return 'Another board or size than the rest';
  return `No whole board in ${left ? 'the right view' : right ? 'the left view' : 'either view'}`;
}

export function annotate(capture: Capture, text: string, isGood: boolean): void {
  const card = cards.get(capture);
  card?.classList.toggle('unused', !isGood);
  card?.querySelector('small')?.replaceChildren(text);
}

function review(): void {
  const usable = usableCaptures();
  for (const capture of cards.keys()) {
    const [board] = capture.boards;
    const isUsable = usable.includes(capture);
    annotate(capture, isUsable ? `${board?.columns}×${board?.rows} corners` : objectionTo(capture), isUsable);
  }
  const goal = usable.length < ENOUGH ? ` Aim for ${ENOUGH}.` : '';
  element('#tally').textContent = `The board is in ${counted(usable.length, 'pair')} of ${cards.size}.${goal}`;
  element<HTMLButtonElement>('#calibrate').disabled = usable.length < FEWEST;
}

export function discard(captures: Iterable<Capture> = cards.keys()): void {
  for (const capture of captures) {
    cards.get(capture)?.remove();
    cards.delete(capture);
  }
  review();
}

/** It takes the place of one of the same name. */
export async function addCapture(capture: Capture, pair: Pair): Promise<void> {
  const { name } = capture;
  const onclick = (): void => discard([capture]);
  const remove = make('button', { type: 'button', ariaLabel: `Remove ${name}`, onclick }, '×');
  const card = make('li', {}, await thumbnailOf(pair, capture), remove, make('span', {}, name), make('small', {}));
  discard([...cards.keys()].filter((other) => other.name === name));
  cards.set(capture, card);
  element('#album').append(card);
  review();
}
