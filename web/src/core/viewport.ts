import {clamp, type Span} from '../base/geometry';
import {repaint} from './scheduler';

const NARROWEST_SECONDS = 1e-5;
/** How much of a growing build is in view while the view follows its end. */
const FOLLOWED_SECONDS = 60;

/** The stretch of time on screen. It never leaves the recording. */
export class Viewport {
  bounds: Span;
  visible: Span;
  /** Whether it moves with the end of a build that still runs. */
  isFollowing = false;
  private grows = false;

  constructor(
    wallSeconds: number,
    private readonly onChange: () => void,
  ) {
    this.bounds = {start: 0, end: Math.max(wallSeconds, NARROWEST_SECONDS)};
    this.visible = this.bounds;
  }

  get length(): number {
    return this.visible.end - this.visible.start;
  }

  get showsAll(): boolean {
    return this.length >= this.bounds.end;
  }

  grow(end: number): void {
    this.bounds = {start: 0, end: Math.max(end, this.bounds.end)};
    this.isFollowing ||= !this.grows;
    this.grows = true;
    if (this.isFollowing)
      this.visible = {start: Math.max(0, end - FOLLOWED_SECONDS), end: this.bounds.end};
  }

  /** Shows the whole build, or follows its end. */
  reset(): void {
    this.show(this.bounds);
    this.isFollowing = this.grows;
    if (this.grows) this.grow(this.bounds.end);
    this.onChange();
  }

  show(span: Span): void {
    this.isFollowing = false;
    const length = clamp(span.end - span.start, NARROWEST_SECONDS, this.bounds.end);
    const start = clamp(span.start, 0, this.bounds.end - length);
    this.visible = {start, end: start + length};
    this.onChange();
    repaint();
  }

  /** By a fraction of the viewport's width. */
  pan(fraction: number): void {
    const start = this.visible.start + fraction * this.length;
    this.show({start, end: start + this.length});
  }

  /** The time at `anchor`, a fraction of the width, stays where it is. Below 1 zooms in. */
  zoom(factor: number, anchor: number): void {
    const length = clamp(this.length * factor, NARROWEST_SECONDS, this.bounds.end);
    const start = this.visible.start + anchor * (this.length - length);
    this.show({start, end: start + length});
  }

  centre(span: Span): void {
    const start = (span.start + span.end - this.length) / 2;
    this.show({start, end: start + this.length});
  }

  fit(span: Span): void {
    const margin = (span.end - span.start) * 0.1;
    this.show({start: span.start - margin, end: span.end + margin});
  }

  /** Moves no more than it takes for the span to be seen, and zooms in on one too thin to see. */
  reveal(span: Span): void {
    const length = span.end - span.start;
    if (length < this.length / 300)
      this.show({start: span.start - length * 10, end: span.end + length * 10});
    else if (span.end <= this.visible.start || span.start >= this.visible.end) this.centre(span);
  }
}
