import {spanOf, type Span} from '../base/geometry';
import type {Answer, Engine, Question, Topic} from '../engine/engine';
import {Latest} from '../engine/latest';
import type {Finding, Fold, Item, Lane, Mark, Overview, Place} from '../generated/protocol';
import type {Command} from './commands';
import {Comparison} from './comparison';
import {Flows} from './flows';
import type {Live} from './live';
import {newNote, type Note} from './notes';
import type {Recording} from './recording';
import {afterPainting, redraw} from './scheduler';
import {Search} from './search';
import {itemOf, NOTHING, type Selection} from './selection';
import {Drawer, SELECTION_TAB} from './tabs';
import {TrackTree, type Track} from './tracks';
import type {Viewpoint} from './viewpoint';
import {Viewport} from './viewport';

const MANY_PROCESSES = 20_000;

/** An open recording, and how it is being looked at. */
export class Trace implements Viewpoint {
  private static opened = 0;
  /** Tells this one from those opened before. */
  readonly serial = Trace.opened++;
  /** Hears of whatever a link would tell. */
  onChange?: () => void;
  readonly commands: Command[] = [];
  readonly tracks = new TrackTree();
  readonly drawer = new Drawer(() => this.onChange?.());
  readonly viewport: Viewport;
  readonly search = new Search(this);
  readonly flows = new Flows(this);
  readonly comparison = new Comparison(this.engine, () => this.onChange?.());
  /** Unknown during the first frame, and `found` ends the wait. */
  findings?: Finding[];
  readonly found: Promise<void>;
  notes: Note[] = [];
  /** The note that is being edited, beside the selection. */
  openNote?: Note;
  selection: Selection = NOTHING;
  /** The lane in which the selection was made, along which `,` and `.` step. */
  lane: Lane = 'processes';
  /** Slices that are not marked, or not on the critical path, may be drawn faint. */
  hasMarks = false;
  dimsOffPath = false;
  /** Goes up whenever the worker's slices change. */
  layoutVersion = 0;
  processRows = this.overview.rows;
  /** What the timeline should scroll to when it next paints. */
  scrollTarget?: {track: Track; place?: Place};
  private readonly answers = new Map<string, unknown>();
  private readonly lifetime = new AbortController();
  readonly signal = this.lifetime.signal;

  constructor(
    readonly engine: Engine,
    readonly recording: Recording,
    readonly overview: Overview,
    readonly live?: Live,
  ) {
    this.found = this.askForFindings();
    this.viewport = new Viewport(overview.wall_s, () => this.onChange?.());
    this.grow();
  }

  private async askForFindings(): Promise<void> {
    // Those of a very large build would keep the timeline's own questions waiting.
    if (this.overview.counts.processes > MANY_PROCESSES) await afterPainting();
    try {
      this.findings = this.live ? [] : await this.engine.ask('findings', null);
    } catch (error) {
      this.engine.onFailure?.(error);
    }
    redraw();
  }

  close(): void {
    this.onChange = undefined;
    this.lifetime.abort();
    this.engine.stop();
  }

  /** Takes in what a running build has done since. */
  grow(): void {
    if (!this.live) return;
    this.viewport.grow(this.live.progress.elapsed_s);
    this.processRows = this.live.progress.rows;
    this.layoutVersion++;
    redraw();
  }

  addNote(span: Span, isTemporary: boolean): void {
    const others = this.notes.filter((note) => !(isTemporary && note.isTemporary));
    const note = newNote(others, span, isTemporary);
    this.notes = [...others, note];
    if (!isTemporary) this.editNote(note);
    this.onChange?.();
    redraw();
  }

  editNote(note: Note): void {
    this.openNote = note;
    this.drawer.show(SELECTION_TAB);
  }

  removeOpenNote(): void {
    if (!this.openNote) return;
    this.notes = this.notes.filter((note) => note !== this.openNote);
    this.select(this.selection, this.lane);
  }

  get title(): string {
    return this.overview.command ?? this.recording.name;
  }

  /** For panels: the newest answer on a topic. A newer one redraws the page. */
  latest<K extends Topic>(topic: K, question: Question<K>, version = 0): Answer<K> | undefined {
    if (!this.answers.has(topic)) this.answers.set(topic, new Latest(this.engine, topic, redraw));
    return (this.answers.get(topic) as Latest<K>).get(question, version);
  }

  /** Where the selected process or phase is drawn. */
  get selectedPlaces(): Place[] {
    const item = itemOf(this.selection);
    const answer = item && this.latest('places', item, this.layoutVersion);
    return answer && answer.item.id === item.id ? answer.places : [];
  }

  async selectedSpan(): Promise<Span | undefined> {
    const {selection} = this;
    if (this.openNote) return this.openNote.span;
    if (selection.kind === 'area') return selection.span;
    if (selection.kind === 'instant') return {start: selection.time, end: selection.time};
    const item = itemOf(selection);
    const [place] = item ? (await this.engine.ask('places', item)).places : [];
    return place && spanOf(place);
  }

  select(selection: Selection, lane: Lane = 'processes'): void {
    const marks = ({kind}: Selection) => ['finding', 'ledger', 'cause'].includes(kind);
    if (marks(this.selection) && !marks(selection)) {
      void this.mark(this.search.results ? {by: 'search'} : {by: 'nothing'});
    }
    this.selection = selection;
    this.lane = lane;
    this.flows.resetFocus();
    this.openNote = undefined;
    if (selection.kind !== 'nothing') this.drawer.current = SELECTION_TAB;
    else if (this.drawer.current === SELECTION_TAB) this.drawer.current = this.drawer.home;
    if (selection.kind !== 'nothing' && this.drawer.size === 'hidden') this.drawer.size = 'normal';
    this.onChange?.();
    redraw();
  }

  /** Selects an item and brings it into view, opening whatever hides it. */
  async goTo(item: Item, lane: Lane = 'processes'): Promise<void> {
    this.select(item, lane);
    const place = await this.scrollTo(item, lane);
    if (place) this.viewport.reveal(spanOf(place));
  }

  /** Makes the selection fill the timeline, and the timeline seen. */
  async zoomToSelection(): Promise<void> {
    const [span, item] = [await this.selectedSpan(), itemOf(this.selection)];
    if (this.drawer.size === 'full') this.drawer.size = 'normal';
    if (span) this.viewport.fit(span);
    if (item) await this.scrollTo(item, this.lane);
    redraw();
  }

  async scrollTo(item: Item, lane: Lane = 'processes'): Promise<Place | undefined> {
    if (lane === 'processes') await this.fold({action: 'reveal', item});
    const {places} = await this.engine.ask('places', item);
    const place = places.find((candidate) => candidate.lane === lane);
    const track = this.tracks.all.find(({renderer}) => renderer?.lane === lane);
    if (track && place) this.scrollToTrack(track, place);
    return place;
  }

  scrollToTrack(track: Track, place?: Place): void {
    this.tracks.expandTo(track);
    this.scrollTarget = {track, place};
    redraw();
  }

  /** Selects a finding and shows its evidence: its processes, in view and alone in full colour. */
  async showFinding(index: number): Promise<void> {
    this.select({kind: 'finding', index});
    const finding = this.findings?.[index];
    const id = finding?.processes[0];
    if (!finding || id === undefined) return;
    await this.mark({by: 'finding', index});
    await this.scrollTo({kind: 'process', id});
    this.viewport.fit(spanOf(finding));
  }

  /** Selects a part of the ledger, and leaves only its processes in full colour. */
  async showLedgerPart(index: number): Promise<void> {
    this.select({kind: 'ledger', index});
    await this.mark({by: 'ledger', index});
  }

  /** Selects a cause of the build, and leaves only the jobs that it made run in full colour. */
  async showCause(index: number): Promise<void> {
    const id = (await this.engine.ask('cause', index))?.chain[0]?.process.id;
    if (id === undefined) return;
    this.select({kind: 'cause', index});
    await this.mark({by: 'cause', index});
    await this.scrollTo({kind: 'process', id});
  }

  async fold(fold: Fold): Promise<void> {
    this.processRows = await this.engine.ask('fold', fold);
    this.layoutVersion++;
    redraw();
  }

  async mark(mark: Mark): Promise<void> {
    this.hasMarks = await this.engine.ask('mark', mark);
    this.layoutVersion++;
    redraw();
  }
}
