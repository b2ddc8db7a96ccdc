import {copyText} from '../base/browser';
import {describeError} from '../base/format';
import type {Command} from './commands';
import {Loader} from './loader';
import {Omnibox} from './omnibox';
import type {Problem} from './problem';
import {Router} from './router';
import {isFrameDue, redraw} from './scheduler';
import type {Trace} from './trace';

const TOAST_MS = 2000;
const TOAST_MS_PER_LETTER = 50;

/** A feature of the page. It registers its commands, tracks and tabs from these hooks. */
export interface Plugin {
  onActivate?: (app: App) => void;
  onTraceLoad?: (trace: Trace, app: App) => void;
  /** Takes the place of `onTraceLoad` for a build that still runs. */
  onLiveLoad?: (trace: Trace, app: App) => void;
}

/** What outlives any one recording. */
export class App {
  trace?: Trace;
  problem?: Problem;
  toast?: string;
  dialog?: 'help' | 'settings';
  /** On a narrow screen, whether the sidebar lies over the page. */
  isMenuOpen = false;
  readonly loader = new Loader(this);
  readonly router = new Router(this, this.loader);
  readonly omnibox = new Omnibox();
  /** Registered for good; those of a trace go with it. */
  readonly commands: Command[] = [];
  /** Takes the files that the picker returns, if they are not simply to be opened. */
  onFilePicked?: (files: File[]) => void;
  private toastTimer?: number;
  private plugins: Plugin[] = [];
  private onActivated?: () => void;
  readonly activated = new Promise<void>((resolve) => (this.onActivated = resolve));

  /** The plugins draw, so they come with the code that does. */
  activate(plugins: Plugin[]): void {
    this.plugins = plugins;
    for (const plugin of plugins) plugin.onActivate?.(this);
    this.onActivated?.();
  }

  get allCommands(): Command[] {
    return [...this.commands, ...(this.trace?.commands ?? [])];
  }

  run(id: string): void {
    const command = this.allCommands.find((candidate) => candidate.id === id);
    Promise.resolve(command?.run()).catch((error: unknown) => this.fail(error));
    redraw();
  }

  /** With none, it shows the landing page. */
  show(trace: Trace | undefined): void {
    const earlier = this.trace;
    earlier?.close();
    this.trace = trace;
    this.omnibox.reset();
    document.title = trace ? `${trace.title.slice(0, 80)} – buildprof` : 'buildprof';
    redraw();
    if (!trace) return;
    trace.engine.onFailure = (error) => this.fail(error);
    if (earlier?.live)
      Object.assign(trace.drawer, {size: earlier.drawer.size, height: earlier.drawer.height});
    else trace.comparison.previous = earlier?.recording;
    for (const plugin of this.plugins)
      (trace.live ? plugin.onLiveLoad : plugin.onTraceLoad)?.(trace, this);
  }

  pickFile(onPicked?: (files: File[]) => void): void {
    this.onFilePicked = onPicked;
    document.querySelector<HTMLInputElement>('input[type=file]')?.click();
  }

  fail(error: unknown): void {
    this.problem = {message: describeError(error), advice: []};
    redraw();
  }

  say(message: string): void {
    this.toast = message;
    clearTimeout(this.toastTimer);
    this.toastTimer = setTimeout(
      () => {
        this.toast = undefined;
        redraw();
      },
      TOAST_MS + TOAST_MS_PER_LETTER * message.length,
    );
    redraw();
  }

  async copy(text: string, what: string): Promise<void> {
    await copyText(text);
    this.say(`Copied ${what}`);
  }

  /** `ready` means analysed and painted, so it waits for the first answers to be drawn. */
  publishState(): void {
    const {dataset} = document.body;
    const isBusy = this.trace?.engine.isIdle === false || isFrameDue() || this.router.isMoving;
    if (this.loader.loading) dataset.state = 'loading';
    else if (this.problem) dataset.state = 'error';
    else if (!this.trace) dataset.state = 'empty';
    else if (!isBusy) dataset.state = 'ready';
    document.body.toggleAttribute('data-busy', isBusy || this.router.isBehind);
  }
}
