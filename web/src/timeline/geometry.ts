import {TimeScale, type Point} from '../base/geometry';
import type {Trace} from '../core/trace';
import type {Track} from '../core/tracks';

export const AXIS_HEIGHT = 18;
/** The time axis and, below it, the strip of notes. */
export const HEADER_HEIGHT = 34;

export interface LaneBox {
  track: Track;
  /** Where the lane starts, which may be far off screen. */
  y: number;
  /** The part of it that is on screen, if `top < bottom`. */
  top: number;
  bottom: number;
}

/** Where things are on the timeline's canvas. The DOM lays the tracks out, and this reads it. */
export class Geometry {
  readonly scale: TimeScale;
  readonly height: number;
  readonly lanes: LaneBox[] = [];
  private readonly origin: DOMRect;

  constructor(timeline: Element, canvas: Element, trace: Trace) {
    this.origin = canvas.getBoundingClientRect();
    this.scale = new TimeScale(trace.viewport.visible, this.origin.width);
    this.height = this.origin.height;
    for (const region of timeline.querySelectorAll('.tracks')) {
      const limits = region.getBoundingClientRect();
      for (const element of region.querySelectorAll<HTMLElement>('.lane')) {
        const track = trace.tracks.all.find(({id}) => id === element.dataset.track);
        const box = element.getBoundingClientRect();
        if (!track) continue;
        this.lanes.push({
          track,
          y: box.top - this.origin.top,
          top: Math.max(box.top, limits.top) - this.origin.top,
          bottom: Math.min(box.bottom, limits.bottom) - this.origin.top,
        });
      }
    }
  }

  pointOf(event: MouseEvent): Point {
    return {x: event.clientX - this.origin.left, y: event.clientY - this.origin.top};
  }

  laneAt({x, y}: Point): LaneBox | undefined {
    if (x < 0 || x > this.scale.width) return undefined;
    return this.lanes.find(({top, bottom}) => top <= y && y < bottom);
  }
}
