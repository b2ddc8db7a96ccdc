import {describeError} from '../base/format';
import type {Engine} from '../engine/engine';
import type {Progress} from '../generated/protocol';

const ASKING_PERIOD_MS = 250;
/** The command line's server gives no more than this at once. */
const LARGEST_PART_BYTES = 1 << 20;
const GONE = 410;

/** A build that still runs. It hands the analyzer each new part of the recording. */
export class Live {
  private offset = 0;

  private constructor(
    readonly address: string,
    private readonly engine: Engine,
    private readonly earlierSeconds: number[],
    public progress: Progress,
  ) {}

  /** Gives nothing if the build has ended, or ends before it has anything to show. */
  static async join(
    address: string,
    engine: Engine,
    signal: AbortSignal,
  ): Promise<Live | undefined> {
    const answer = await ask(address, 'earlier.json', signal).catch(() => undefined);
    if (!answer?.ok) return undefined;
    const earlierSeconds = (await answer.json()) as number[];
    await engine.started;
    await engine.call('extend', new Blob());
    const live = new Live(address, engine, earlierSeconds, await engine.ask('progress', []));
    while (await live.catchUp(signal)) {
      if (live.progress.process_count > 0) return live;
      await pause();
    }
    return undefined;
  }

  /** Returns once the build has ended. */
  async follow(signal: AbortSignal, onProgress: () => void): Promise<void> {
    do {
      onProgress();
      await pause();
    } while (await this.catchUp(signal));
  }

  /** Returns whether the build goes on. */
  private async catchUp(signal: AbortSignal): Promise<boolean> {
    for (let isBehind = true; isBehind;) {
      const answer = await ask(this.address, `from/${this.offset}`, signal);
      if (answer.status === GONE) return false;
      if (!answer.ok) throw new Error(`the server answered ${answer.status}`);
      const part = await answer.blob();
      await this.engine.call('extend', part);
      this.offset += part.size;
      isBehind = part.size >= LARGEST_PART_BYTES;
    }
    this.progress = await this.engine.ask('progress', this.earlierSeconds);
    return true;
  }
}

async function ask(address: string, path: string, signal: AbortSignal): Promise<Response> {
  try {
    return await fetch(new URL(address + path, location.href), {cache: 'no-store', signal});
  } catch (error) {
    throw new Error(`its server no longer answers (${describeError(error)})`, {cause: error});
  }
}

function pause(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ASKING_PERIOD_MS));
}
