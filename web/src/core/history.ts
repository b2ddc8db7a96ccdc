import {describeError} from '../base/format';
import type {History, PastBuild} from '../generated/protocol';
import {readRecording} from './fetch';
import {redraw} from './scheduler';

/** The command line's server stays for as long as it is asked this often. */
const ASKING_PERIOD_MS = 20_000;

function isHistory(value: unknown): value is History {
  const {builds, series, warnings} = (value ?? {}) as Partial<History>;
  return [builds, series, warnings].every(Array.isArray);
}

/** A project's builds, as `buildprof history --open` serves them. */
export class BuildHistory {
  listing?: History;
  problem?: string;
  private readonly url: URL;

  constructor(readonly address: string) {
    this.url = new URL(address, location.href);
    void this.load();
    setInterval(() => void this.load(), ASKING_PERIOD_MS);
  }

  urlOf({file}: PastBuild): URL | undefined {
    return file === null ? undefined : new URL(file, this.url);
  }

  private async load(): Promise<void> {
    try {
      const {content} = await readRecording({url: this.url.href});
      const listing: unknown = this.listing ?? JSON.parse(await content.text());
      if (!isHistory(listing)) throw new Error('it is no history of builds');
      this.listing = listing;
      this.problem = undefined;
    } catch (error) {
      this.problem = `The history cannot be reached: ${describeError(error)}. Run \`buildprof history --open\` again.`;
    }
    redraw();
  }
}
