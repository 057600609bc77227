// Turning and zooming, by mouse, fingers or keys.

const HOME = { turn: [-0.35, 0.12], zoom: 0.9 };
const ZOOM_LIMITS = [0.3, 10];
const RADIANS_PER_PIXEL = 0.006;
const ZOOM_PER_WHEEL_PIXEL = 0.999;

/** As the drag, in pixels, and the zoom that a key stands for. */
const KEYS: Readonly<Record<string, readonly [x: number, y: number, zoom: number]>> = {
  ArrowLeft: [-15, 0, 1],
  ArrowRight: [15, 0, 1],
  ArrowUp: [0, -15, 1],
  ArrowDown: [0, 15, 1],
  '+': [0, 0, 1.2],
  '=': [0, 0, 1.2],
  '-': [0, 0, 1 / 1.2],
};

const gapBetween = (a: PointerEvent, b: PointerEvent): number => Math.hypot(a.x - b.x, a.y - b.y) || 1;

export class Orbit {
  turn = HOME.turn;
  zoom = HOME.zoom;
  readonly #onChange: () => void;
  readonly #pointers = new Map<number, PointerEvent>();

  constructor(surface: HTMLElement, onChange: () => void) {
    this.#onChange = onChange;
    let turnAtPress = this.turn;
    surface.addEventListener('pointerdown', (event) => {
      turnAtPress = this.turn;
      surface.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, event);
    });
    surface.addEventListener('pointermove', (event) => this.#followPointer(event));
    surface.addEventListener('pointercancel', () => {
      // The finger was scrolling the page.
      this.turn = turnAtPress;
      onChange();
    });
    surface.addEventListener('lostpointercapture', ({ pointerId }) => this.#pointers.delete(pointerId));
    surface.addEventListener('wheel', (event) => this.#followWheel(event));
    surface.addEventListener('keydown', (event) => this.#followKey(event));
  }

  reset(): void {
    Object.assign(this, HOME);
    this.#onChange();
  }

  #move(x: number, y: number, factor: number): void {
    this.turn = [x, y].map((moved, axis) => this.turn[axis] + moved * RADIANS_PER_PIXEL);
    this.zoom = Math.min(Math.max(this.zoom * factor, ZOOM_LIMITS[0]), ZOOM_LIMITS[1]);
    this.#onChange();
  }

  #followPointer(event: PointerEvent): void {
    const before = this.#pointers.get(event.pointerId);
    if (!before) return;
    const other = [...this.#pointers.values()].find((pointer) => pointer !== before);
    this.#pointers.set(event.pointerId, event);
    if (other) this.#move(0, 0, gapBetween(event, other) / gapBetween(before, other));
    else this.#move(event.x - before.x, event.y - before.y, 1);
  }

  /** Where the page scrolls, the wheel is left to it, except with Ctrl, which is also how a trackpad pinches. */
  #followWheel(event: WheelEvent): void {
    if (document.documentElement.scrollHeight > innerHeight && !event.ctrlKey) return;
    event.preventDefault();
    this.#move(0, 0, ZOOM_PER_WHEEL_PIXEL ** event.deltaY);
  }

  #followKey(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === '0') this.reset();
    if (!(event.key in KEYS)) return;
    event.preventDefault();
    this.#move(...KEYS[event.key]);
  }
}
