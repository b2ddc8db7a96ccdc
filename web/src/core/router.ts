import {applyRoute, placeIn, viewToRoute} from './links';
import type {Loader} from './loader';
import {notesInRoute} from './notes';
import {problemWith, type Problem} from './problem';
import {isSameSource, type Source} from './recording';
import {isOwnEntry, readRoute, sourceOf, writeRoute, type Route} from './route';
import {redraw} from './scheduler';
import {keepRecording, markInUse} from './storage';
import type {Trace} from './trace';

/** Browsers limit how often the address may change. */
const WRITE_DELAY_MS = 150;
const LONGEST_STORE_DELAY_MS = 600;

interface Stage {
  readonly trace?: Trace;
  problem?: Problem;
  show(trace: Trace | undefined): void;
  publishState(): void;
}

/** Keeps the view and the address alike. Another place is a new entry in the browser's history. */
export class Router {
  /** What the current entry says, or soon will. */
  private current: Route = readRoute();
  private writeTimer?: number;
  /** How many changes are under way, whose steps are no places of the user's. */
  private moves = 0;
  private storing = 0;
  private applied = Promise.resolve();

  constructor(
    private readonly stage: Stage,
    private readonly loader: Loader,
  ) {}

  get isMoving(): boolean {
    return this.moves > 0;
  }

  /** Whether a reload now would lose something. */
  get isBehind(): boolean {
    return this.writeTimer !== undefined || this.storing > 0;
  }

  /** Does what the address says. */
  async follow(): Promise<void> {
    clearTimeout(this.writeTimer);
    this.writeTimer = undefined;
    const route = (this.current = readRoute());
    const [source, {trace}] = [sourceOf(route.url, route.local), this.stage];
    this.loader.cancel();
    this.stage.problem = undefined;
    if (!source) {
      this.stage.show(undefined);
    } else if (trace && isSameSource(source, trace.recording.source)) {
      // Notes belong to the recording, and Back does not undo them.
      if (!isOwnEntry()) trace.notes = notesInRoute(route.notes);
      await this.move('replace', () => this.apply(trace, route));
    } else {
      await this.openSource(source, () => route, 'replace');
    }
  }

  openUrl(url: string, view: Route = {}): Promise<void> {
    return this.openSource({url}, () => view, 'push');
  }

  openFiles(files: File[]): Promise<void> {
    return this.move('push', async () => this.present(await this.loader.openFiles(files), {}));
  }

  /** Brings the address up to date at once. */
  flush(): void {
    if (this.writeTimer === undefined) return;
    clearTimeout(this.writeTimer);
    this.writeTimer = undefined;
    writeRoute(this.current, 'replace');
    this.stage.publishState();
  }

  private openSource(source: Source, view: () => Route, how: 'push' | 'replace'): Promise<void> {
    return this.move(how, async () => {
      const trace = await this.loader.openSource(source, view().live);
      const {problem} = this.stage;
      if (problem && source.url !== undefined) {
        problem.retry = () => this.openSource(source, view, how);
      }
      return this.present(trace, view());
    });
  }

  private async present(trace: Trace | undefined, view: Route): Promise<boolean> {
    if (trace) {
      trace.notes = notesInRoute(view.notes);
      trace.onChange = () => this.onChange('push');
      this.stage.show(trace);
      await this.apply(trace, view);
      if (trace.live) void this.watch(trace);
    }
    void this.store(trace);
    return trace !== undefined;
  }

  private async apply(trace: Trace, route: Route): Promise<boolean> {
    const applied = this.applied
      .then(() => applyRoute(trace, route))
      .catch((error: unknown) => void (this.stage.problem = problemWith('follow the link', error)));
    // A trace that is closed answers no more.
    const closed = new Promise<void>((resolve) => {
      trace.signal.addEventListener('abort', () => resolve());
    });
    this.applied = Promise.race([applied, closed]);
    await this.applied;
    return true;
  }

  /** `change` returns whether it led anywhere. */
  private async move(how: 'push' | 'replace', change: () => Promise<boolean>): Promise<void> {
    this.flush();
    this.moves++;
    const hasMoved = await change().finally(() => this.moves--);
    if (hasMoved) this.onChange(how);
    // Otherwise the address already leads here.
    if (how === 'push') this.flush();
    redraw();
  }

  private async store(trace?: Trace): Promise<void> {
    this.storing++;
    // The first answers and their frames come first, but a reload must soon work.
    for (let waited = 0; waited < LONGEST_STORE_DELAY_MS; waited += WRITE_DELAY_MS) {
      await new Promise((resolve) => setTimeout(resolve, WRITE_DELAY_MS));
      if (trace?.engine.isIdle !== false) break;
    }
    const recording = trace && !trace.live ? keepRecording(trace.recording) : undefined;
    await Promise.all([recording, this.loader.pageCopy.keep()]);
    this.storing--;
    this.stage.publishState();
  }

  /** At the build's end the whole recording takes its place, in the same entry. */
  private async watch(trace: Trace): Promise<void> {
    try {
      await trace.live?.follow(trace.signal, () => trace.grow());
    } catch (error) {
      if (!trace.signal.aborted) this.stage.problem = problemWith('follow the build', error);
      redraw();
      return;
    }
    const view = () => ({...viewToRoute(trace), live: undefined});
    await this.openSource(trace.recording.source, view, 'replace');
  }

  private onChange(how: 'push' | 'replace'): void {
    const {trace} = this.stage;
    if (!trace || this.isMoving) return;
    const {mode, history} = this.current;
    const route = {...trace.recording.source, mode, history, ...viewToRoute(trace)};
    const isElsewhere = placeIn(route) !== placeIn(this.current);
    if (isElsewhere || how === 'replace') {
      const {other} = trace.comparison;
      markInUse([trace.recording.source, ...(other ? [other.source] : [])]);
    }
    if (isElsewhere && how === 'push') {
      this.flush();
      writeRoute(route, 'push');
    } else {
      this.writeTimer ??= setTimeout(() => this.flush(), WRITE_DELAY_MS);
    }
    this.current = route;
  }
}
