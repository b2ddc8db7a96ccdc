import m from 'mithril';
import * as format from '../base/format';
import {clamp, spanOf, type Point, type TimeScale} from '../base/geometry';
import {repaint} from '../core/scheduler';
import type {Trace} from '../core/trace';
import type {Canvas, Target, TrackRenderer} from '../core/tracks';
import {Latest} from '../engine/latest';
import {SliceFlag, type Hit, type Lane, type Place} from '../generated/protocol';
import {CHEVRON_WIDTH, FOLDABLE_WIDTH, hasLabels, SlicePainter} from './slice_painter';
import {windowFor} from './window';

const PADDING = 3;
const TALLEST_ROW = 20;
const SHORTEST_LABELLED_ROW = 14;
const SHORTEST_ROW = 2;
/** Browsers cannot scroll an element that is much taller. */
const TALLEST_LANE = 16e6;
const ROWS_PER_CHUNK = 16;
const HIT_TOLERANCE = 3;

/** Draws one of the analyzer's lanes: rows of processes and phases. */
export class SliceTrack implements TrackRenderer {
  /** Trades labels for seeing many more rows at once. */
  isCompact = false;
  private rowHeight = TALLEST_ROW;
  private readonly slices: Latest<'slices'>;

  constructor(
    private readonly trace: Trace,
    readonly lane: Lane,
  ) {
    this.slices = new Latest(trace.engine, 'slices', repaint);
  }

  height(spare: number): number {
    if (this.lane !== 'processes') return this.rowHeight + 2 * PADDING;
    // By the rows it had at first, so that folding a subtree does not resize the rest.
    const rows = this.isCompact ? this.trace.processRows : this.trace.overview.rows;
    const fitting = Math.floor((spare - 2 * PADDING) / Math.max(1, rows));
    const wanted = this.isCompact
      ? clamp(fitting, SHORTEST_ROW, SHORTEST_LABELLED_ROW / 2)
      : clamp(fitting, SHORTEST_LABELLED_ROW, TALLEST_ROW);
    this.rowHeight = Math.min(wanted, TALLEST_LANE / Math.max(1, this.trace.processRows));
    return Math.max(spare, this.trace.processRows * this.rowHeight + 2 * PADDING);
  }

  boxOf({row}: Place): {y: number; height: number} {
    return {y: PADDING + row * this.rowHeight, height: Math.max(1, this.rowHeight - 1)};
  }

  draw(canvas: Canvas): void {
    const {trace, lane, rowHeight} = this;
    const chunkAt = (y: number) => Math.floor(y / rowHeight / ROWS_PER_CHUNK + 0.5);
    const question = {
      lane,
      window: windowFor(canvas.scale),
      first_row: Math.max(0, chunkAt(canvas.top) - 1) * ROWS_PER_CHUNK,
      end_row: (chunkAt(canvas.bottom) + 1) * ROWS_PER_CHUNK,
      labels: hasLabels(rowHeight),
    };
    const slices = this.slices.get(question, trace.layoutVersion);
    if (!slices) return;
    const required =
      (trace.dimsOffPath ? SliceFlag.ON_PATH : 0) |
      (trace.hasMarks && !trace.flows.areAllDrawn ? SliceFlag.MARKED : 0);
    const style = {rowHeight, padding: PADDING, colours: trace.overview.colours, required};
    new SlicePainter(canvas, slices, style).paint();
  }

  async targetAt({x, y}: Point, scale: TimeScale): Promise<Target | undefined> {
    const {trace, lane} = this;
    const row = Math.floor((y - PADDING) / this.rowHeight);
    if (row < 0) return undefined;
    const tolerance_s = HIT_TOLERANCE * scale.secondsPerPixel;
    const hit = await trace.engine.ask('hit', {lane, row, time_s: scale.toTime(x), tolerance_s});
    if (!hit) return undefined;
    const span = spanOf(hit.place);
    const left = Math.max(0, scale.toPixel(span.start));
    const hasChevron = hasLabels(this.rowHeight) && scale.toPixel(span.end) - left > FOLDABLE_WIDTH;
    const fold = hasChevron && x - left < CHEVRON_WIDTH ? hit.fold : null;
    const click = () => (fold ? void trace.fold(fold) : trace.select(hit.item, lane));
    return {
      tooltip: tooltip(hit),
      click,
      span: fold ? undefined : span,
      box: this.boxOf(hit.place),
    };
  }
}

function tooltip(hit: Hit): m.Children {
  return [
    m(
      '.tooltip-title',
      m('b', format.duration(hit.duration_s)),
      ' ',
      m('span.tooltip-label', hit.label),
    ),
    hit.notes.map((note) => m('.muted', note)),
  ];
}
