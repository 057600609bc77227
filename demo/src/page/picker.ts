// Picks two points of a picture: by a drag, by two clicks or taps, or by the arrow keys and Enter.

import type { Point } from 'foveal';
import type { Size } from './words.js';

export interface Picks {
  /** Under the pointer, or where the keys have led. */
  readonly cursor?: Point;
  readonly first?: Point;
  readonly second?: Point;
}

const ARROWS: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};
const SHIFTED_STEP = 10;

/** In CSS pixels. A shorter drag is an unsteady click. */
const SHORTEST_DRAG = 6;

export class Picker {
  picks: Picks = {};
  readonly #layers: readonly SVGSVGElement[];
  readonly #onChange: (picks: Picks) => void;
  #size: Size = { width: 1, height: 1 };

  /** Each layer lies over a canvas that shows the same pixels. */
  constructor(layers: readonly SVGSVGElement[], onChange: (picks: Picks) => void) {
    this.#layers = layers;
    this.#onChange = onChange;
    for (const layer of layers) {
      layer.tabIndex = 0;
      this.#followPointer(layer);
      layer.addEventListener('keydown', (event) => this.#followKey(event));
    }
  }

  /** Points of a picture of another size are forgotten. */
  fit({ width, height }: Size): void {
    if (width === this.#size.width && height === this.#size.height) return;
    this.#size = { width, height };
    for (const layer of this.#layers) layer.setAttribute('viewBox', `-0.5 -0.5 ${width} ${height}`);
    this.clear();
  }

  clear(): void {
    this.#set({});
  }

  #set(picks: Picks): void {
    this.picks = picks;
    this.#onChange(picks);
  }

  #pick(point: Point): void {
    const { first, second } = this.picks;
    this.#set(first && !second ? { cursor: point, first, second: point } : { cursor: point, first: point });
  }

  #inside({ x, y }: Point): Point {
    const within = (place: number, length: number): number => Math.min(Math.max(Math.round(place), 0), length - 1);
    return { x: within(x, this.#size.width), y: within(y, this.#size.height) };
  }

  /** A finger that scrolls the page cancels its pointer, and so picks nothing. */
  #followPointer(layer: SVGSVGElement): void {
    const pixelAt = ({ clientX, clientY }: PointerEvent): Point =>
      this.#inside(new DOMPoint(clientX, clientY).matrixTransform(layer.getScreenCTM()?.inverse()));
    let press: PointerEvent | undefined;
    let isDragging = false;
    layer.addEventListener('pointerdown', (event) => {
      [press, isDragging] = [event.button === 0 && event.isPrimary ? event : undefined, false];
      layer.setPointerCapture(event.pointerId);
    });
    layer.addEventListener('pointermove', (event) => {
      if (event.pointerType === 'touch') return;
      isDragging ||= !!press && Math.hypot(event.x - press.x, event.y - press.y) >= SHORTEST_DRAG;
      this.#set({ ...(press && isDragging ? { first: pixelAt(press) } : this.picks), cursor: pixelAt(event) });
    });
    layer.addEventListener('pointerup', (event) => press && this.#pick(pixelAt(event)));
    layer.addEventListener('lostpointercapture', () => {
      [press, isDragging] = [undefined, false];
    });
  }

  #followKey(event: KeyboardEvent): void {
    const { key, shiftKey, altKey, metaKey } = event;
    if (altKey || metaKey) return;
    const { cursor = this.#inside({ x: this.#size.width / 2, y: this.#size.height / 2 }) } = this.picks;
    const step = shiftKey ? SHIFTED_STEP : 1;
    if (key in ARROWS) {
      const moved = this.#inside({ x: cursor.x + step * ARROWS[key].x, y: cursor.y + step * ARROWS[key].y });
      this.#set({ ...this.picks, cursor: moved });
    } else if (key === 'Enter' || key === ' ') this.#pick(cursor);
    else if (key === 'Escape') this.clear();
    else return;
    event.preventDefault();
  }
}
