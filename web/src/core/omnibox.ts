import {redraw} from './scheduler';

export interface Choice {
  title: string;
  detail?: string;
  hotkey?: string;
  run: () => void | Promise<void>;
}

/** The state of the box at the top: it searches, or lists commands after `>`, or is borrowed. */
export class Omnibox {
  text = '';
  prompt?: {placeholder: string; choices: Choice[]};
  /** The index of the highlighted choice; a search starts with none. */
  active = -1;
  isOpen = false;

  get isSearch(): boolean {
    return !this.prompt && !/^[>:]/.test(this.text);
  }

  setText(text: string): void {
    this.text = text;
    this.active = this.isSearch ? -1 : 0;
    this.isOpen = true;
    redraw();
  }

  /** At once, since the next key may arrive before the next frame. */
  focus(text = this.text): void {
    const input = document.querySelector<HTMLInputElement>('.omnibox input');
    this.setText(text);
    if (!input) return;
    input.value = text;
    input.focus();
    if (this.isSearch) input.select();
  }

  choose(placeholder: string, choices: Choice[]): void {
    this.prompt = {placeholder, choices};
    this.focus('');
  }

  reset(): void {
    this.prompt = undefined;
    this.text = '';
    this.isOpen = false;
  }
}
