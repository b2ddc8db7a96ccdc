import m from 'mithril';
import type {Point, TimeScale} from '../base/geometry';
import {repaint} from '../core/scheduler';
import type {Trace} from '../core/trace';
import type {Canvas, Target, TrackRenderer} from '../core/tracks';
import {Latest} from '../engine/latest';
import type {CounterInfo} from '../generated/protocol';
import {crisp, FONT_FAMILY} from '../timeline/palette';
import {windowFor} from './window';

const HEIGHTS = {laptop: 26, tall: 36};
const TALL_WINDOW = 820;
const HEADROOM = 3;

/** A filled step chart of one of the build's curves. A click lists what was running. */
export class CounterTrack implements TrackRenderer {
  private readonly points: Latest<'counter'>;

  constructor(
    private readonly trace: Trace,
    private readonly info: CounterInfo,
    private readonly describe: (value: number) => string,
  ) {
    this.points = new Latest(trace.engine, 'counter', repaint);
  }

  height(): number {
    return innerHeight < TALL_WINDOW ? HEIGHTS.laptop : HEIGHTS.tall;
  }

  draw({context, scale, palette}: Canvas): void {
    const {counter, top} = this.info;
    const height = this.height();
    const points = this.points.get({counter, window: windowFor(scale)});
    if (!points) return;
    const toY = (value: number) =>
      crisp(height - Math.min(1, value / (top || 1)) * (height - HEADROOM));
    context.fillStyle = palette.colour(`counter-${counter}`);
    points.value.forEach((value, index) => {
      const left = crisp(Math.max(0, scale.toPixel(points.time_s[index] ?? 0)));
      const right = crisp(Math.min(scale.width, scale.toPixel(points.time_s[index + 1] ?? 0)));
      if (right > left && value > 0)
        context.fillRect(left, toY(value), right - left, height - toY(value));
    });
    const label = this.describe(top);
    context.font = `10px ${FONT_FAMILY}`;
    context.textAlign = 'left';
    context.fillStyle = palette.colour('veil');
    context.fillRect(0, 0, context.measureText(label).width + 7, 13);
    context.fillStyle = palette.colour('muted');
    context.fillText(label, 3, 7.5);
  }

  async targetAt({x}: Point, scale: TimeScale): Promise<Target> {
    const time = scale.toTime(x);
    const value = await this.trace.engine.ask('counter_at', {
      counter: this.info.counter,
      time_s: time,
    });
    return {
      tooltip: [m('b', this.describe(value)), m('.muted', 'Click to list what was running')],
      click: () => this.trace.select({kind: 'instant', time}),
    };
  }
}
