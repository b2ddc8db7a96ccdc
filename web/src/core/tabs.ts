import type m from 'mithril';
import {redraw} from './scheduler';

export interface Tab {
  id: string;
  title: string;
  /** A count beside the title. */
  badge?: number;
  view: () => m.Children;
}

export const SUMMARY_TAB = 'summary';
export const REBUILD_TAB = 'rebuild';
export const SELECTION_TAB = 'selection';

/** The tabbed panel below the timeline. */
export class Drawer {
  readonly tabs: Tab[] = [];
  current = SUMMARY_TAB;
  size: 'hidden' | 'normal' | 'full' = 'normal';
  /** In pixels, once the user has dragged it. */
  height?: number;

  register(tab: Tab): void {
    this.tabs.push(tab);
  }

  show(id: string): void {
    this.current = id;
    if (this.size === 'hidden') this.size = 'normal';
    redraw();
  }

  toggle(size: 'hidden' | 'full'): void {
    this.size = this.size === size ? 'normal' : size;
  }
}
