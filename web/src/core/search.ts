import type {SearchResults} from '../generated/protocol';
import {redraw} from './scheduler';
import type {Viewpoint} from './viewpoint';

export class Search {
  text = '';
  results?: SearchResults;
  /** The hit that was last stepped to. */
  index?: number;
  private done: Promise<void> = Promise.resolve();

  constructor(private readonly trace: Viewpoint) {}

  setText(text: string): void {
    if (text === this.text) return;
    this.text = text;
    this.index = undefined;
    // Keys that arrive during a search make one more search, not one each.
    const done = this.done.then(async () => {
      if (text !== this.text) return;
      const isEmpty = text.trim() === '';
      this.results = isEmpty ? undefined : await this.trace.engine.ask('search', text);
      await this.trace.mark(isEmpty ? {by: 'nothing'} : {by: 'search'});
      redraw();
    });
    this.done = done.catch((error: unknown) => this.trace.engine.onFailure?.(error));
  }

  async step(direction: 1 | -1): Promise<void> {
    await this.done;
    const total = this.results?.total ?? 0;
    if (total === 0) return;
    this.index = ((this.index ?? (direction > 0 ? -1 : 0)) + direction + total) % total;
    const hit = await this.trace.engine.ask('search_hit', this.index);
    if (hit?.kind === 'file') this.trace.select({...hit, at: null});
    else if (hit) await this.trace.goTo(hit);
  }
}
