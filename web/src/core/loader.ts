import * as format from '../base/format';
import {Engine} from '../engine/engine';
import {nameInUrl, readRecording, type Progress} from './fetch';
import {Live} from './live';
import {PageCopy} from './page_copy';
import {OpenError, problemWith, type Problem} from './problem';
import {newLocalSource, recordingOfFile, type Recording, type Source} from './recording';
import {redraw} from './scheduler';
import {Trace} from './trace';

const FORMATS =
  'buildprof opens its own recordings, `.ninja_log` files, Chrome trace JSON, `perf script` output, collapsed stacks, Tracy’s zones, hotpath reports and `mold --perf` tables, also compressed or in a zip archive.';

/** An opening that is under way. */
export class Loading implements Progress {
  stage = 'Waiting for the page’s own files';
  done?: number;
  readonly controller = new AbortController();
  readonly signal = this.controller.signal;

  constructor(readonly name: string) {}

  report(stage: string, done?: number): void {
    Object.assign(this, {stage, done});
    redraw();
  }
}

interface Audience {
  problem?: Problem;
  /** Until then it can show no trace. */
  readonly activated: Promise<void>;
  say(message: string): void;
  publishState(): void;
}

/**
 * Makes traces. Each gets a new worker, so that a failure leaves the open one as it was. There is
 * none if it fails, is cancelled or is overtaken by another.
 */
export class Loader {
  loading?: Loading;
  readonly pageCopy = new PageCopy();
  private spare?: Engine = new Engine();
  private onAnalysisBegun?: () => void;
  readonly firstAnalysisBegun = new Promise<void>((resolve) => (this.onAnalysisBegun = resolve));

  constructor(private readonly audience: Audience) {}

  cancel(): void {
    this.loading?.controller.abort();
    this.loading = undefined;
    redraw();
  }

  /** Several are the stages of a pipeline. */
  openFiles(files: File[]): Promise<Trace | undefined> {
    const only = files.length === 1 ? files[0] : undefined;
    return this.open(
      only?.name ?? format.counted(files.length, 'file'),
      async (loading, engine) => {
        await engine.started;
        await engine.call('checkFileSize', only?.size ?? 0);
        const recording = await (only ? recordingOfFile(only) : this.merge(files, engine));
        return this.analyse(recording, loading, engine);
      },
    );
  }

  /** `live` is where the build can be followed, should it still run. */
  openSource(source: Source, live?: string): Promise<Trace | undefined> {
    const name = source.url === undefined ? 'the recording' : nameInUrl(source.url);
    return this.open(name, async (loading, engine) => {
      await this.pageCopy.announced;
      if (live !== undefined) {
        loading.report('Waiting for the build to start');
        const running = await Live.join(live, engine, loading.signal);
        const recording = {name, content: new Blob(), source};
        if (running) {
          this.onAnalysisBegun?.();
          return new Trace(engine, recording, await engine.ask('overview', null), running);
        }
      }
      return this.analyse(await readRecording(source, loading), loading, engine);
    });
  }

  private async analyse(recording: Recording, loading: Loading, engine: Engine): Promise<Trace> {
    loading.report('Waiting for the analyzer to load');
    await engine.started;
    loading.report(`Analysing ${format.bytes(recording.content.size)}`);
    const loaded = engine.call('load', recording.content).catch((error: unknown) => {
      throw new OpenError(format.describeError(error), [FORMATS]);
    });
    this.onAnalysisBegun?.();
    const [, overview] = await Promise.all([loaded, engine.ask('overview', null)]);
    return new Trace(engine, recording, overview);
  }

  private async merge(files: File[], engine: Engine): Promise<Recording> {
    const {bytes, repeated} = await engine.call('merge', files).catch((error: unknown) => {
      throw new OpenError(format.describeError(error), [
        'Several files are merged as the stages of one pipeline. To compare two, open one and drop the other on Compare.',
      ]);
    });
    const repeats = repeated.length > 0 ? `. Counted once: ${repeated.join(', ')}` : '';
    this.audience.say(`Merged ${files.length} files into one recording${repeats}`);
    return {name: 'pipeline.buildprof', content: new Blob([bytes]), source: newLocalSource()};
  }

  private async open(
    name: string,
    make: (loading: Loading, engine: Engine) => Promise<Trace>,
  ): Promise<Trace | undefined> {
    this.cancel();
    const [loading, engine] = [new Loading(name), this.spare ?? new Engine()];
    this.spare = undefined;
    this.loading = loading;
    this.audience.problem = undefined;
    this.audience.publishState();
    const cancelled = new Promise<undefined>((resolve) => {
      loading.signal.addEventListener('abort', () => resolve(undefined));
    });
    const made = make(loading, engine).then(async (trace) => {
      await this.audience.activated;
      return trace;
    });
    const trace = await Promise.race([made, cancelled]).catch((error: unknown) => {
      this.audience.problem = problemWith(`open ${name}`, error);
      return undefined;
    });
    if (!trace) engine.stop();
    if (this.loading === loading) this.loading = undefined;
    redraw();
    return trace;
  }
}
