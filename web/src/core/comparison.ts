import {describeError} from '../base/format';
import type {Answer, Engine} from '../engine/engine';
import {redraw} from './scheduler';
import type {Recording} from './storage';

/** A second recording, set against the open one. */
export class Comparison {
  /** The recording that was open before this one. */
  previous?: Recording;
  other?: Recording;
  /** Whether the open recording counts as the earlier of the two. */
  isSwapped = false;
  isLoading = false;
  /** Goes up with each other recording. */
  version = 0;
  result?: Answer<'comparison'>;

  constructor(private readonly engine: Engine) {}

  async compareWith(other: Recording, isLater: boolean): Promise<void> {
    this.isLoading = true;
    redraw();
    try {
      await this.engine.call('loadBaseline', other.content);
      this.other = other;
      this.version++;
      await this.setSwapped(isLater);
    } catch (error) {
      throw new Error(`Cannot compare with ${other.name}: ${describeError(error)}.`, {
        cause: error,
      });
    } finally {
      this.isLoading = false;
      redraw();
    }
  }

  async setSwapped(isSwapped: boolean): Promise<void> {
    this.result = await this.engine.ask('comparison', isSwapped);
    this.isSwapped = isSwapped;
    redraw();
  }
}
