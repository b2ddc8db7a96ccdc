// What is drawn across tracks: the bracket of a duration, notes and arrows.

import * as format from '../base/format';
import {clamp, type Span} from '../base/geometry';
import type {Note} from '../core/notes';
import type {Arrow, Place} from '../generated/protocol';
import {AXIS_HEIGHT, HEADER_HEIGHT, type Geometry, type LaneBox} from './geometry';
import {crisp, FONT_FAMILY, type Palette} from './palette';

export const FLAG_WIDTH = 11;
const STRIP_MIDDLE = (AXIS_HEIGHT + HEADER_HEIGHT) / 2;

export interface Frame {
  context: CanvasRenderingContext2D;
  geometry: Geometry;
  palette: Palette;
}

/** Text in the strip below the axis, over whatever is there. */
function paintLabel({context, palette}: Frame, text: string, left: number, colour: string): void {
  context.textAlign = 'left';
  context.fillStyle = palette.colour('surface');
  context.fillRect(left - 3, STRIP_MIDDLE - 6, context.measureText(text).width + 6, 12);
  context.fillStyle = palette.colour(colour);
  context.fillText(text, left, STRIP_MIDDLE + 0.5);
}

export function paintBracket(frame: Frame, span: Span): void {
  const {context, geometry, palette} = frame;
  const {scale} = geometry;
  const left = crisp(Math.max(-2, scale.toPixel(span.start)));
  const right = crisp(Math.min(scale.width + 2, scale.toPixel(span.end)));
  if (right < 0 || left > scale.width) return;
  context.fillStyle = palette.colour('text');
  context.fillRect(left, STRIP_MIDDLE - 1, right - left, 1);
  context.fillRect(left, STRIP_MIDDLE - 5, 1, 9);
  context.fillRect(right - 1, STRIP_MIDDLE - 5, 1, 9);
  context.font = `11px ${FONT_FAMILY}`;
  const label = format.duration(span.end - span.start);
  const {width} = context.measureText(label);
  const beside = right + width + 8 < scale.width ? right + 5 : left - width - 5;
  paintLabel(frame, label, width + 16 < right - left ? (left + right - width) / 2 : beside, 'text');
}

export function paintNote(frame: Frame, note: Note, isSelected: boolean): void {
  const {context, geometry} = frame;
  const left = crisp(geometry.scale.toPixel(note.span.start));
  const right = crisp(geometry.scale.toPixel(note.span.end));
  context.fillStyle = note.colour;
  for (const x of [left, right])
    context.fillRect(x, AXIS_HEIGHT, isSelected ? 2 : 1, geometry.height);
  context.fillRect(left, AXIS_HEIGHT, right - left, 2);
  context.beginPath();
  context.moveTo(left, AXIS_HEIGHT);
  context.lineTo(left + FLAG_WIDTH, AXIS_HEIGHT + 5);
  context.lineTo(left, AXIS_HEIGHT + 10);
  context.fill();
  context.font = `11px ${FONT_FAMILY}`;
  const length = right > left ? format.duration(note.span.end - note.span.start) : '';
  const label = [note.text, length].filter(Boolean).join(' · ');
  if (label) paintLabel(frame, label, left + FLAG_WIDTH + 5, 'text');
}

/** From the end of one slice to the start of another. An inferred edge is dashed. */
export function paintArrow(frame: Frame, lane: LaneBox, arrow: Arrow, isFocused: boolean): void {
  const {context, geometry, palette} = frame;
  const middleOf = (place: Place) => {
    const {y = 0, height = 0} = lane.track.renderer?.boxOf?.(place) ?? {};
    return lane.y + y + height / 2;
  };
  // A curve of millions of pixels takes long to dash.
  const near = (position: number) => clamp(position, -4000, 8000);
  const fromX = near(geometry.scale.toPixel(Math.min(arrow.from.end_s, arrow.to.start_s)));
  const toX = near(geometry.scale.toPixel(arrow.to.start_s));
  const [fromY, toY] = [near(middleOf(arrow.from)), near(middleOf(arrow.to))];
  const bend = clamp((toX - fromX) / 2, 12, 120);
  // Within one row, a straight line would strike out the labels on the way.
  const sag = fromY === toY && toX - fromX > 40 ? 16 : 0;
  context.save();
  context.beginPath();
  context.rect(0, lane.top, geometry.scale.width, Math.max(0, lane.bottom - lane.top));
  context.clip();
  context.strokeStyle = context.fillStyle = palette.colour(isFocused ? 'flow-focused' : 'flow');
  context.lineWidth = isFocused ? 2.5 : 1.5;
  context.setLineDash(arrow.inferred ? [5, 4] : []);
  context.beginPath();
  context.moveTo(fromX - 4, fromY);
  context.bezierCurveTo(fromX + bend, fromY + sag, toX - bend, toY + sag, toX - 4, toY);
  context.stroke();
  context.beginPath();
  context.arc(fromX - 4, fromY, 3, 0, 2 * Math.PI);
  context.moveTo(toX + 5, toY);
  context.lineTo(toX - 4, toY - 4.5);
  context.lineTo(toX - 4, toY + 4.5);
  context.fill();
  context.restore();
}
