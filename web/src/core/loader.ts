import {isLoopback} from '../base/browser';
import * as format from '../base/format';
import {Engine} from '../engine/engine';
import type {App} from './app';
import {fetchRecording, nameInUrl, OpenError} from './fetch';
import {applyRoute, viewToRoute} from './links';
import {readRoute, writeRoute, type Route} from './route';
import {redraw} from './scheduler';
import {keepPage, keepRecording, keptRecording, type Recording} from './storage';
import {Trace} from './trace';

const FORMATS =
  'buildprof opens its own recordings, `.ninja_log` files, Chrome trace JSON, hotpath reports and `mold --perf` tables, also compressed or in a zip archive.';

export interface Loading {
  name: string;
  stage: string;
  /** From 0 to 1, if known. */
  done?: number;
}

/** Opens recordings. Each gets a new worker, so that a failure leaves the open one as it was. */
export class Loader {
  loading?: Loading;
  /** Whether the address has yet to catch up with the view. */
  isRouteDue = false;
  private spare?: Engine = new Engine();
  private readonly pageKept = keepPage();
  /** The part of the address that names the open recording. */
  source: Route = {};
  private routeTimer?: number;

  constructor(private readonly app: App) {}

  /** Several are the stages of a pipeline. */
  openFiles(files: File[]): Promise<void> {
    const local = Date.now().toString(36);
    const only = files.length === 1 ? files[0] : undefined;
    const name = only?.name ?? format.counted(files.length, 'file');
    return this.open(name, {local}, {}, async (_, engine) => {
      const recording = only ? {name, content: only} : await this.merge(files, engine);
      return {recording, keepAs: local};
    });
  }

  private async merge(files: File[], engine: Engine): Promise<Recording> {
    const {bytes, repeated} = await engine.call('merge', files).catch((error: unknown) => {
      throw new OpenError(format.describeError(error), [
        'Several files are merged as the stages of one pipeline. To compare two, open one and drop the other on Compare.',
      ]);
    });
    if (repeated.length > 0) this.app.say(`Counted once: ${repeated.join(', ')}`);
    return {name: 'pipeline.buildprof', content: new Blob([bytes])};
  }

  /** Does what the address says. */
  async followRoute(): Promise<void> {
    clearTimeout(this.routeTimer);
    this.isRouteDue = false;
    const route = readRoute();
    const {url, local} = route;
    if (this.app.trace && url === this.source.url && local === this.source.local) {
      await applyRoute(this.app.trace, route);
    } else if (url !== undefined) {
      await this.openUrl(url, route);
    } else if (local !== undefined) {
      await this.open('the recording', {local}, route, async () => {
        const recording = await keptRecording(local);
        if (recording) return {recording};
        throw new OpenError('it was opened from a file, and this browser has no copy', [
          'Drop the file here.',
        ]);
      });
    }
  }

  openUrl(address: string, view: Route = {}): Promise<void> {
    return this.open(nameInUrl(address), {url: address}, view, async (loading) => {
      const url = new URL(address, location.href);
      // The command line's server exits once it has sent the recording, so that comes last.
      if (isLoopback(url)) await this.pageKept;
      if (isLoopback(url) && url.origin !== location.origin) {
        loading.stage = 'Fetching it from this computer. If the browser asks, allow local access.';
        redraw();
      }
      const recording = await fetchRecording(url, (received, total) => {
        loading.stage = `Fetched ${format.bytes(received)}`;
        loading.done = total && received / total;
        redraw();
      });
      return {recording, keepAs: isLoopback(url) ? url.href : undefined};
    });
  }

  updateRoute(): void {
    this.isRouteDue = false;
    this.app.publishState();
    const {trace} = this.app;
    if (!trace || this.loading) return;
    const {mode, history} = readRoute();
    writeRoute({...this.source, mode, history, ...viewToRoute(trace)});
  }

  /** Browsers limit how often the address may change. */
  updateRouteSoon(): void {
    clearTimeout(this.routeTimer);
    this.isRouteDue = true;
    this.routeTimer = setTimeout(() => this.updateRoute(), 150);
  }

  private async open(
    name: string,
    source: Route,
    view: Route,
    read: (loading: Loading, engine: Engine) => Promise<{recording: Recording; keepAs?: string}>,
  ): Promise<void> {
    const loading: Loading = {name, stage: 'Starting'};
    const engine = this.spare ?? new Engine();
    this.spare = undefined;
    this.loading = loading;
    this.app.problem = undefined;
    this.app.publishState();
    redraw();
    try {
      await engine.started;
      const {recording, keepAs} = await read(loading, engine);
      Object.assign(loading, {
        stage: `Analysing ${format.bytes(recording.content.size)}`,
        done: undefined,
      });
      redraw();
      await engine.call('load', recording.content).catch((error: unknown) => {
        throw new OpenError(format.describeError(error), [FORMATS]);
      });
      const [overview] = await Promise.all([
        engine.ask('overview', null),
        keepAs !== undefined && keepRecording(keepAs, recording),
      ]);
      if (this.loading === loading) {
        const trace = new Trace(engine, recording, overview, () => this.updateRouteSoon());
        this.source = source;
        this.app.show(trace);
        await applyRoute(trace, view);
      }
    } catch (error) {
      if (this.loading === loading) {
        this.app.problem = {
          message: `Cannot open ${name}: ${format.describeError(error)}.`,
          advice: error instanceof OpenError ? error.advice : [],
          retry: source.url === undefined ? undefined : this.openUrl.bind(this, source.url, view),
        };
      }
    }
    if (this.app.trace?.engine !== engine) engine.stop();
    if (this.loading === loading) this.loading = undefined;
    this.updateRoute();
    redraw();
  }
}
