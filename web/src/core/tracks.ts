import type m from 'mithril';
import type {Point, Span, TimeScale} from '../base/geometry';
import type {Lane, Place} from '../generated/protocol';
import type {Palette} from '../timeline/palette';

/** Coordinates start at the top left of the track's lane. */
export interface Canvas {
  context: CanvasRenderingContext2D;
  scale: TimeScale;
  palette: Palette;
  /** The part of the lane's height that is on screen. */
  top: number;
  bottom: number;
}

/** What the pointer is over. */
export interface Target {
  tooltip: m.Children;
  click: () => void;
  /** What a double click zooms to, and an area's edges snap to. */
  span?: Span;
  /** Drawn darker while the pointer is there. */
  box?: {y: number; height: number};
}

export interface TrackRenderer {
  /** Set by a track that shows one of the analyzer's lanes of slices. */
  readonly lane?: Lane;
  /** `spare` is how much of the timeline's height the other tracks leave. */
  height(spare: number): number;
  draw(canvas: Canvas): void;
  targetAt(point: Point, scale: TimeScale): Promise<Target | undefined>;
  boxOf?(place: Place): {y: number; height: number};
}

export interface Track {
  id: string;
  title: string;
  /** One or two sentences on what it shows. */
  help: string;
  /** A group needs none. */
  renderer?: TrackRenderer;
  /** The id of the track that it nests under. */
  parent?: string;
  startsCollapsed?: boolean;
  /** Whether it adapts its height to the room that the others leave. */
  fills?: boolean;
  /** More for the shell, below the title. */
  shell?: () => m.Children;
}

export class TrackTree {
  readonly all: Track[] = [];
  readonly pinned = new Set<Track>();
  readonly collapsed = new Set<Track>();

  register(track: Track): void {
    this.all.push(track);
    if (track.startsCollapsed) this.collapsed.add(track);
  }

  childrenOf(parent: Track | undefined): Track[] {
    return this.all.filter((track) => track.parent === parent?.id);
  }

  /** What the scrolling part lists. A pinned track moves out of it. */
  listed(parent?: Track, depth = 0): {track: Track; depth: number}[] {
    return this.childrenOf(parent).flatMap((track) => [
      ...(this.pinned.has(track) ? [] : [{track, depth}]),
      ...(this.collapsed.has(track) ? [] : this.listed(track, depth + 1)),
    ]);
  }

  toggle(set: 'pinned' | 'collapsed', track: Track): void {
    if (!this[set].delete(track)) this[set].add(track);
  }

  expandTo(track: Track): void {
    const parent = this.all.find(({id}) => id === track.parent);
    if (!parent) return;
    this.collapsed.delete(parent);
    this.expandTo(parent);
  }
}
