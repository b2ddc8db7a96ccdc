import type {Engine} from '../engine/engine';
import type {Compared} from '../generated/protocol';
import type {Recording} from './recording';
import {redraw} from './scheduler';
import {keepRecording} from './storage';

/** A second recording, set against the open one. The older of the two comes first. */
export class Comparison {
  /** The recording that was open before this one. */
  previous?: Recording;
  other?: Recording;
  isSwapped = false;
  isLoading = false;
  /** Goes up with each other recording. */
  version = 0;
  result?: Compared;

  constructor(
    private readonly engine: Engine,
    private readonly onChange: () => void,
  ) {}

  /** With no other, it ends the comparison. */
  async compareWith(other: Recording | undefined, isSwapped = false): Promise<void> {
    this.isLoading = true;
    redraw();
    try {
      await this.engine.call('setBaseline', other?.content);
      this.version++;
      if (other) await keepRecording(other);
      await this.update(other, isSwapped);
    } finally {
      this.isLoading = false;
      redraw();
    }
  }

  swap(): Promise<void> {
    return this.update(this.other, !this.isSwapped);
  }

  private async update(other: Recording | undefined, isSwapped: boolean): Promise<void> {
    const result = (await this.engine.ask('comparison', isSwapped)) ?? undefined;
    Object.assign(this, {other, isSwapped, result});
    this.onChange();
    redraw();
  }
}
