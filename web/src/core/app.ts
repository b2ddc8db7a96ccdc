import {copyText} from '../base/browser';
import {describeError} from '../base/format';
import type {Command} from './commands';
import {Loader} from './loader';
import {Omnibox} from './omnibox';
import {isFrameDue, redraw} from './scheduler';
import type {Trace} from './trace';

/** A feature of the page. It registers its commands, tracks and tabs from these hooks. */
export interface Plugin {
  onActivate?: (app: App) => void;
  onTraceLoad?: (trace: Trace, app: App) => void;
}

export interface Problem {
  message: string;
  advice: string[];
  retry?: () => Promise<void>;
}

/** What outlives any one recording. */
export class App {
  trace?: Trace;
  problem?: Problem;
  toast?: string;
  dialog?: 'help' | 'settings';
  readonly loader = new Loader(this);
  readonly omnibox = new Omnibox();
  /** Registered for good; those of a trace go with it. */
  readonly commands: Command[] = [];
  /** Takes the file that the picker returns, if it is not simply to be opened. */
  onFilePicked?: (file: File) => void;
  private toastTimer?: number;

  constructor(private readonly plugins: Plugin[]) {
    for (const plugin of plugins) plugin.onActivate?.(this);
  }

  get allCommands(): Command[] {
    return [...this.commands, ...(this.trace?.commands ?? [])];
  }

  run(id: string): void {
    const command = this.allCommands.find((candidate) => candidate.id === id);
    Promise.resolve(command?.run()).catch((error: unknown) => this.fail(error));
    redraw();
  }

  show(trace: Trace): void {
    trace.comparison.previous = this.trace?.recording;
    this.trace?.engine.stop();
    this.trace = trace;
    this.omnibox.reset();
    for (const plugin of this.plugins) plugin.onTraceLoad?.(trace, this);
    document.title = `${trace.title.slice(0, 80)} – buildprof`;
    redraw();
  }

  pickFile(onPicked?: (file: File) => void): void {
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
    this.toastTimer = setTimeout(() => {
      this.toast = undefined;
      redraw();
    }, 3000);
    redraw();
  }

  async copy(text: string, what: string): Promise<void> {
    await copyText(text);
    this.say(`Copied ${what}`);
  }

  /** `ready` means analysed and painted, so it waits for the first answers to be drawn. */
  publishState(): void {
    const {dataset} = document.body;
    const isBusy = this.trace?.engine.isIdle === false || isFrameDue();
    if (this.loader.loading) dataset.state = 'loading';
    else if (this.problem) dataset.state = 'error';
    else if (!this.trace) dataset.state = 'empty';
    else if (!isBusy) dataset.state = 'ready';
    document.body.toggleAttribute('data-busy', isBusy || this.loader.isRouteDue);
  }
}
