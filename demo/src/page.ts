// What both tabs need from the page.

import { type Device, fromSource, type Image, type KeptImage, keep, toRgb } from 'foveal';

export interface Point {
  readonly x: number;
  readonly y: number;
}

/** A tab starts over when it is first shown on a device. */
export type Tab = (device: Device) => Promise<void>;

export function element<T extends HTMLElement = HTMLCanvasElement>(selector: string): T {
  return document.querySelector(selector) as T;
}

export function field(form: HTMLFormElement, name: string): HTMLInputElement {
  return form.elements.namedItem(name) as HTMLInputElement;
}

let lastTask: Promise<void> = Promise.resolve();

/** Runs tasks one at a time, and shows what went wrong in the last. */
export function enqueue(task: () => Promise<void>): void {
  const report = (text: string): void => element('#problem').replaceChildren(text);
  lastTask = lastTask.then(task).then(
    () => report(''),
    (error) => report(error.message),
  );
}

/** Shows each slider's value, and runs the task on changes, skipping those that came while it was busy. */
export function onSettings(form: HTMLFormElement, task: () => Promise<void>): void {
  const showValues = (): void => {
    for (const slider of form.querySelectorAll<HTMLInputElement>('[type=range]'))
      slider.closest('label')?.setAttribute('data-value', slider.value);
  };
  let isQueued = false;
  form.addEventListener('input', ({ target }) => {
    showValues();
    if (isQueued || (target as HTMLInputElement).type === 'file') return;
    isQueued = true;
    enqueue(() => {
      isQueued = false;
      return task();
    });
  });
  showValues();
}

/** Files chosen in the form, or dropped anywhere on its tab, in the order of their names. */
export function onFiles(form: HTMLFormElement, task: (files: File[]) => Promise<void>): void {
  const take = (list: FileList | null | undefined): void => {
    const files = [...(list ?? [])].sort((a, b) => a.name.localeCompare(b.name));
    if (files.length > 0) enqueue(() => task(files));
  };
  const [chooser, tab] = [field(form, 'files'), form.closest('main') as HTMLElement];
  chooser.addEventListener('change', () => take(chooser.files));
  tab.addEventListener('dragover', (event) => event.preventDefault());
  tab.addEventListener('drop', (event) => {
    event.preventDefault();
    take(event.dataTransfer?.files);
  });
}

export async function keepRgb(source: ImageBitmapSource, device: Device): Promise<KeptImage<'u8'>> {
  const bitmap = await createImageBitmap(source);
  const rgba = await fromSource(bitmap, { device }).finally(() => bitmap.close());
  return keep(toRgb(rgba)).finally(() => rgba.dispose());
}

/** Milliseconds beyond which a run is not worth repeating for its time alone. */
const TOO_SLOW_TO_REPEAT = 3000;

/** Shows the time of a second run, because the first may include compiling kernels. */
export async function timed<T>(form: HTMLFormElement, job: () => Promise<T>, isRepeat = false): Promise<T> {
  const start = performance.now();
  const result = await job();
  const milliseconds = performance.now() - start;
  if (!isRepeat && milliseconds < TOO_SLOW_TO_REPEAT) return timed(form, job, true);
  field(form, 'time').value = `${milliseconds.toFixed(milliseconds < 100 ? 1 : 0)} ms`;
  return result;
}

/** The pixel under the pointer, in a canvas that is fitted and centred in its box. */
export function pixelAt(canvas: HTMLCanvasElement, { offsetX, offsetY }: MouseEvent): Point {
  const scale = Math.min(canvas.clientWidth / canvas.width, canvas.clientHeight / canvas.height);
  const along = (offset: number, box: number, length: number): number =>
    Math.min(Math.max(Math.floor((offset - box / 2) / scale + length / 2), 0), length - 1);
  return { x: along(offsetX, canvas.clientWidth, canvas.width), y: along(offsetY, canvas.clientHeight, canvas.height) };
}

export function sizeOf({ width, height }: Image): string {
  return `${width}×${height}`;
}
