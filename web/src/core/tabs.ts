import type m from 'mithril';
import type {Subject} from '../generated/protocol';
import {redraw} from './scheduler';
import type {Selection} from './selection';

export interface Tab {
  id: string;
  title: string;
  /** A count beside the title. */
  badge?: number;
  /** What its answers are about, so that whatever limits those is shown above them. */
  subjects?: () => Subject[];
  view: () => m.Children;
}

export const SUMMARY_TAB = 'summary';
export const REBUILD_TAB = 'rebuild';
export const SELECTION_TAB = 'selection';

/** The tabbed panel below the timeline. */
export class Drawer {
  readonly tabs: Tab[] = [];
  /** The tab for when nothing is selected. */
  home = SUMMARY_TAB;
  current = SUMMARY_TAB;
  size: 'hidden' | 'normal' | 'full' = 'normal';
  /** In pixels, once the user has dragged it. */
  height?: number;

  constructor(private readonly onChange: () => void) {}

  usualTab({kind}: Selection): string {
    return kind === 'nothing' ? this.home : SELECTION_TAB;
  }

  register(tab: Tab): void {
    this.tabs.push(tab);
  }

  show(id: string): void {
    this.current = id;
    if (this.size === 'hidden') this.size = 'normal';
    this.onChange();
    redraw();
  }

  toggle(size: 'hidden' | 'full'): void {
    this.size = this.size === size ? 'normal' : size;
  }
}
