export function element<T extends Element = HTMLElement>(selector: string): T {
  return document.querySelector(selector) as T;
}

/** A control by its name. A `select` has the members that are used of it here. */
export function field(form: HTMLFormElement, name: string): HTMLInputElement {
  return form.elements.namedItem(name) as HTMLInputElement;
}

/** Strings become text, never markup. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function onClick(selector: string, act: () => unknown): void {
  element(selector).addEventListener('click', act);
}

/** Shows or hides a control together with its label. */
export function offer(control: HTMLElement, isOffered: boolean): void {
  (control.closest('label') ?? control).hidden = !isOffered;
}

/** Keeps each slider's value beside its label, also when the browser restores the page. */
export function labelSliders(): void {
  const label = (): void => {
    for (const slider of document.querySelectorAll<HTMLInputElement>('[type=range]'))
      slider.closest('label')?.setAttribute('data-value', slider.value);
  };
  addEventListener('input', label);
  addEventListener('pageshow', label);
}
