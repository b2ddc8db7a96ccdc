import * as format from '../base/format';
import {clamp, type Span} from '../base/geometry';
import {repaint} from '../core/scheduler';
import type {Trace} from '../core/trace';
import {Latest} from '../engine/latest';
import type {Place} from '../generated/protocol';
import {windowFor} from '../tracks/window';
import {AXIS_HEIGHT, HEADER_HEIGHT, type Geometry, type LaneBox} from './geometry';
import {paintArrow, paintBracket, paintNote, type Frame} from './overlays';
import {crisp, FONT_FAMILY, Palette} from './palette';
import type {Pointer} from './pointer';

const TICK_GAP = 90;

/** Paints the timeline's one canvas: the header, each lane that is on screen, and what lies over them. */
export class TimelinePainter {
  private readonly marks: Latest<'mark_times'>;

  constructor(
    private readonly trace: Trace,
    private readonly pointer: Pointer,
  ) {
    this.marks = new Latest(trace.engine, 'mark_times', repaint);
  }

  paint(context: CanvasRenderingContext2D, geometry: Geometry): void {
    const frame = {context, geometry, palette: Palette.get()};
    this.paintAxis(frame);
    this.paintMarks(frame);
    const places = this.trace.selectedPlaces;
    for (const lane of geometry.lanes) {
      if (lane.top < lane.bottom) this.paintLane(frame, lane, places);
    }
    for (const note of this.trace.notes) paintNote(frame, note, note === this.trace.openNote);
    this.paintSelection(frame, places[0]);
  }

  private paintAxis({context, geometry, palette}: Frame): void {
    const {step, times} = geometry.scale.ticks(TICK_GAP);
    context.font = `11px ${FONT_FAMILY}`;
    context.textAlign = 'left';
    for (const time of times) {
      const x = crisp(geometry.scale.toPixel(time));
      const label = format.timestamp(time, step);
      context.fillStyle = palette.colour('grid');
      context.fillRect(x, 0, 1, geometry.height);
      context.fillStyle = palette.colour('muted');
      if (x + context.measureText(label).width + 4 > geometry.scale.width) continue;
      context.fillText(label, x + 4, AXIS_HEIGHT / 2 + 1);
    }
  }

  private paintMarks({context, geometry: {scale}, palette}: Frame): void {
    if (!this.trace.hasMarks) return;
    context.fillStyle = palette.colour('mark');
    for (const time of this.marks.get(windowFor(scale), this.trace.layoutVersion) ?? []) {
      context.fillRect(crisp(scale.toPixel(time)), HEADER_HEIGHT - 6, 3, 5);
    }
  }

  private paintLane(
    {context, geometry: {scale}, palette}: Frame,
    lane: LaneBox,
    places: Place[],
  ): void {
    const {renderer} = lane.track;
    if (!renderer) return;
    const outline = ({start, end}: Span, {y, height}: {y: number; height: number}) => {
      const left = crisp(clamp(scale.toPixel(start), -9, scale.width + 9));
      const right = crisp(clamp(scale.toPixel(end), -9, scale.width + 9));
      return [left, y, Math.max(2, right - left - 1), height] as const;
    };
    context.save();
    context.beginPath();
    context.rect(0, lane.top, scale.width, lane.bottom - lane.top);
    context.clip();
    context.translate(0, crisp(lane.y));
    renderer.draw({context, scale, palette, top: lane.top - lane.y, bottom: lane.bottom - lane.y});
    const {track, target} = this.pointer.hover ?? {};
    if (track === lane.track && target?.span && target.box) {
      context.fillStyle = palette.colour('hover');
      context.fillRect(...outline(target.span, target.box));
    }
    context.strokeStyle = palette.colour('selected');
    context.lineWidth = 2;
    for (const place of places) {
      const box = place.lane === renderer.lane ? renderer.boxOf?.(place) : undefined;
      if (box) context.strokeRect(...outline({start: place.start_s, end: place.end_s}, box));
    }
    context.restore();
  }

  private paintSelection(frame: Frame, place: Place | undefined): void {
    const {context, geometry, palette} = frame;
    const {selection, flows} = this.trace;
    const area =
      this.pointer.draggedArea ?? (selection.kind === 'area' ? selection.span : undefined);
    const line = (time: number) =>
      context.fillRect(crisp(geometry.scale.toPixel(time)) - 1, AXIS_HEIGHT, 2, geometry.height);
    if (area) {
      const left = Math.max(0, geometry.scale.toPixel(area.start));
      const right = Math.min(geometry.scale.width, geometry.scale.toPixel(area.end));
      context.fillStyle = palette.colour('area');
      context.fillRect(left, HEADER_HEIGHT, Math.max(0, right - left), geometry.height);
      context.fillStyle = palette.colour('accent');
      line(area.start);
      line(area.end);
      paintBracket(frame, area);
    } else if (selection.kind === 'instant') {
      context.fillStyle = palette.colour('accent');
      line(selection.time);
    } else if (place) {
      paintBracket(frame, {start: place.start_s, end: place.end_s});
    }
    const lane = geometry.lanes.find(({track}) => track.renderer?.lane === 'processes');
    const drawn = this.trace.live ? [] : flows.drawn;
    const arrows = drawn.sort((a, b) => Number(a.isFocused) - Number(b.isFocused));
    for (const {arrow, isFocused} of arrows) {
      if (lane) paintArrow(frame, lane, arrow, isFocused);
    }
  }
}
