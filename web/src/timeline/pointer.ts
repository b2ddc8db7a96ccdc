import {followDrag} from '../base/browser';
import {clamp, spanBetween, type Point, type Span} from '../base/geometry';
import {isAnimating, redraw, repaint} from '../core/scheduler';
import {NOTHING} from '../core/selection';
import type {Trace} from '../core/trace';
import type {Target, Track} from '../core/tracks';
import {AXIS_HEIGHT, HEADER_HEIGHT, type Geometry} from './geometry';
import {FLAG_WIDTH} from './overlays';
import {Pinch} from './pinch';

const DRAG_THRESHOLD = 4;
const EDGE_REACH = 5;
const SNAP_REACH = 15;

/** Turns presses, drags and the wheel over the lanes into selections and moves. */
export class Pointer {
  /** Where the pointer is, while it is over the lanes. */
  position?: Point;
  hover?: {track: Track; target: Target};
  draggedArea?: Span;
  private isDragging = false;
  private hoverKey = '';
  private isLookingUp = false;
  private readonly pinch = new Pinch(this.trace.viewport);

  constructor(
    private readonly trace: Trace,
    private readonly measure: () => Geometry,
  ) {}

  move(event: PointerEvent | undefined): void {
    const point = event && this.measure().pointOf(event);
    this.position = point && point.x >= 0 ? point : undefined;
    repaint();
  }

  /** Called for each frame, since the view can move under a pointer that rests. */
  updateHover(geometry: Geometry): void {
    // Nobody reads a tooltip while the keys move the view.
    const position = isAnimating() ? undefined : this.position;
    const lane = position && geometry.laneAt(position);
    const key = JSON.stringify([position, lane?.y, geometry.scale.span, this.trace.layoutVersion]);
    if (key === this.hoverKey || this.isLookingUp) return;
    this.hoverKey = key;
    if (!position || !lane) {
      this.hover = undefined;
      return;
    }
    this.isLookingUp = true;
    void this.targetAt(geometry, position)
      .then((target) => (this.hover = target && {track: lane.track, target}))
      .catch((error: unknown) => this.trace.engine.onFailure?.(error))
      .finally(() => {
        this.isLookingUp = false;
        repaint();
      });
  }

  get tooltipTarget(): Target | undefined {
    return this.isDragging ? undefined : this.hover?.target;
  }

  cursor(geometry: Geometry): string {
    if (!this.position) return '';
    if (this.oppositeEdge(geometry, this.position) !== undefined) return 'ew-resize';
    const isOnNotes = this.position.y >= AXIS_HEIGHT && this.position.y < HEADER_HEIGHT;
    return isOnNotes ? 'copy' : this.tooltipTarget ? 'pointer' : '';
  }

  press(press: PointerEvent): void {
    const geometry = this.measure();
    const start = geometry.pointOf(press);
    if (press.button !== 0 || start.x < 0 || start.x > geometry.scale.width) return;
    const pans = press.shiftKey || press.pointerType === 'touch';
    const anchor = this.oppositeEdge(geometry, start) ?? geometry.scale.toTime(start.x);
    let lastX = start.x;
    if (press.pointerType === 'touch')
      this.pinch.add(press.pointerId, start.x / geometry.scale.width);
    const onMove = (event: PointerEvent) => {
      const {x, y} = geometry.pointOf(event);
      const isPinching = this.pinch.move(event.pointerId, x / geometry.scale.width);
      this.isDragging ||= isPinching || Math.hypot(x - start.x, y - start.y) > DRAG_THRESHOLD;
      if (isPinching) lastX = x;
      if (!this.isDragging || isPinching) return;
      if (pans) this.trace.viewport.pan((lastX - x) / geometry.scale.width);
      else this.draggedArea = spanBetween(anchor, this.snapped(x, event.altKey));
      lastX = x;
      repaint();
    };
    followDrag(press, onMove, (event) => {
      if (this.pinch.remove(event.pointerId)) return;
      const span = this.draggedArea;
      if (span && span.end > span.start) this.trace.select({kind: 'area', span});
      else if (!this.isDragging && event.type === 'pointerup') void this.click(geometry, start);
      this.isDragging = false;
      this.draggedArea = undefined;
      repaint();
    });
  }

  async doubleClick(event: MouseEvent): Promise<void> {
    const geometry = this.measure();
    const span = (await this.targetAt(geometry, geometry.pointOf(event)))?.span;
    if (span) this.trace.viewport.fit(span);
  }

  /** A plain vertical wheel is left to scroll the tracks. */
  wheel(event: WheelEvent): void {
    const geometry = this.measure();
    const {width} = geometry.scale;
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20;
    const [across, down] = [event.deltaX * unit, event.deltaY * unit];
    if (event.ctrlKey || event.metaKey) {
      const strength = Math.sign(down) * Math.log2(1 + Math.abs(down)) * 0.03;
      this.trace.viewport.zoom(Math.exp(strength), clamp(geometry.pointOf(event).x / width, 0, 1));
    } else if (event.shiftKey || Math.abs(across) > Math.abs(down)) {
      this.trace.viewport.pan((across || down) / width);
    } else {
      return;
    }
    event.preventDefault();
  }

  private async targetAt(geometry: Geometry, point: Point): Promise<Target | undefined> {
    const lane = geometry.laneAt(point);
    return lane?.track.renderer?.targetAt({x: point.x, y: point.y - lane.y}, geometry.scale);
  }

  private async click(geometry: Geometry, point: Point): Promise<void> {
    const {trace} = this;
    if (point.y >= AXIS_HEIGHT && point.y < HEADER_HEIGHT) {
      const note = trace.notes.findLast(({span}) => {
        const left = geometry.scale.toPixel(span.start);
        return (
          point.x >= left - 3 &&
          point.x <= Math.max(left + FLAG_WIDTH, geometry.scale.toPixel(span.end))
        );
      });
      const time = geometry.scale.toTime(point.x);
      if (note) trace.editNote(note);
      else trace.addNote({start: time, end: time}, false);
      return;
    }
    const track = geometry.laneAt(point)?.track;
    if (track && !track.renderer) {
      trace.tracks.toggle('collapsed', track);
      redraw();
      return;
    }
    const target = await this.targetAt(geometry, point);
    if (target) target.click();
    else trace.select(NOTHING);
  }

  /** If the point is on one edge of the selected area, the time of the other. */
  private oppositeEdge({scale}: Geometry, {x}: Point): number | undefined {
    const {selection} = this.trace;
    if (selection.kind !== 'area') return undefined;
    const {start, end} = selection.span;
    if (Math.abs(scale.toPixel(end) - x) <= EDGE_REACH) return start;
    return Math.abs(scale.toPixel(start) - x) <= EDGE_REACH ? end : undefined;
  }

  /** The time at `x`, or a nearby end of the slice under the pointer. */
  private snapped(x: number, isFree: boolean): number {
    const {scale} = this.measure();
    const span = isFree ? undefined : this.hover?.target.span;
    const distance = (time: number) => Math.abs(scale.toPixel(time) - x);
    const [nearest] = span ? [span.start, span.end].sort((a, b) => distance(a) - distance(b)) : [];
    if (nearest !== undefined && distance(nearest) <= SNAP_REACH) return nearest;
    return scale.toTime(clamp(x, 0, scale.width));
  }
}
