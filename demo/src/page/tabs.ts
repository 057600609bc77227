import { element } from './dom.js';

const buttons = [...document.querySelectorAll<HTMLElement>('[role=tab]')];
const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

export function currentTab(): string {
  return element('[role=tabpanel]:not([hidden])').id;
}

export function onTabChange(act: () => void): void {
  const select = (chosen: HTMLElement): void => {
    for (const button of buttons) {
      button.ariaSelected = String(button === chosen);
      button.tabIndex = button === chosen ? 0 : -1;
      element(`#${button.getAttribute('aria-controls')}`).hidden = button !== chosen;
    }
    chosen.focus();
    act();
  };
  for (const [at, button] of buttons.entries()) {
    button.addEventListener('click', () => select(button));
    button.addEventListener('keydown', ({ key }) => {
      if (key in STEPS) select(buttons[(at + STEPS[key] + buttons.length) % buttons.length]);
    });
  }
}
