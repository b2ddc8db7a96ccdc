import m from 'mithril';
import {followDrag} from '../base/browser';
import * as format from '../base/format';
import {clamp, spanBetween, TimeScale} from '../base/geometry';
import {addPainter, repaint} from '../core/scheduler';
import type {Trace} from '../core/trace';
import {Latest} from '../engine/latest';
import {crisp, FONT_FAMILY, Palette, prepare} from './palette';

const RULER_HEIGHT = 15;
const HANDLE_REACH = 6;
const COLUMN_WIDTH = 3;

type Grip = 'start' | 'end' | 'window' | 'outside';

/** The whole build at a glance, with the viewport as a window that can be dragged. */
export function Minimap({attrs: {trace}}: m.Vnode<{trace: Trace}>): m.Component<{trace: Trace}> {
  const {viewport} = trace;
  const activity = new Latest(trace.engine, 'minimap', repaint);
  let canvas: HTMLCanvasElement;
  let removePainter: () => void;
  let paintedKey = '';
  const measure = () => new TimeScale(viewport.bounds, canvas.clientWidth);

  function gripAt(x: number): Grip {
    const [left, right] = [viewport.visible.start, viewport.visible.end].map(
      (time) => measure().toPixel(time) - x,
    );
    if (left === undefined || right === undefined) return 'outside';
    const isInside = left < 0 && right > 0;
    if (isInside && right - left < 3 * HANDLE_REACH) return 'window';
    if (Math.abs(left) <= HANDLE_REACH) return 'start';
    if (Math.abs(right) <= HANDLE_REACH) return 'end';
    return isInside && !viewport.showsAll ? 'window' : 'outside';
  }

  function press(event: PointerEvent): void {
    const [scale, {start, end}, grip] = [measure(), viewport.visible, gripAt(event.offsetX)];
    const pressed = scale.toTime(event.offsetX);
    let hasMoved = false;
    const onMove = ({clientX}: PointerEvent) => {
      hasMoved ||= Math.abs(clientX - event.clientX) > 2;
      if (!hasMoved) return;
      const shift = (clientX - event.clientX) * scale.secondsPerPixel;
      const anchor = grip === 'start' ? end : grip === 'end' ? start : pressed;
      if (grip === 'window') viewport.show({start: start + shift, end: end + shift});
      else viewport.show(spanBetween(anchor, clamp(pressed + shift, 0, viewport.bounds.end)));
    };
    followDrag(event, onMove, () => {
      if (!hasMoved) viewport.centre({start: pressed, end: pressed});
    });
  }

  function paint(): void {
    const [scale, palette, height] = [measure(), Palette.get(), canvas.clientHeight];
    const columns = Math.max(1, Math.round(scale.width / COLUMN_WIDTH));
    const bars = activity.get(columns) ?? [];
    const key = JSON.stringify([
      scale,
      viewport.visible,
      bars.length,
      devicePixelRatio,
      palette.colour('text'),
      document.fonts.status,
    ]);
    const context = key === paintedKey ? null : prepare(canvas);
    if (!context) return;
    paintedKey = key;
    bars.forEach(([share, colour], index) => {
      const left = crisp((index * scale.width) / bars.length);
      const right = crisp(((index + 1) * scale.width) / bars.length);
      const tall = share > 0 ? Math.max(2, crisp(share * (height - RULER_HEIGHT - 2))) : 0;
      context.fillStyle = palette.colour(trace.overview.colours[colour] ?? '');
      context.fillRect(left, height - tall, right - left, tall);
    });
    const left = crisp(scale.toPixel(viewport.visible.start));
    const right = Math.max(left + 2, crisp(scale.toPixel(viewport.visible.end)));
    context.fillStyle = palette.colour('shade');
    context.fillRect(0, 0, left, height);
    context.fillRect(right, 0, scale.width - right, height);
    const {step, times} = scale.ticks(110);
    context.font = `10px ${FONT_FAMILY}`;
    context.fillStyle = palette.colour('muted');
    for (const time of times) {
      const x = crisp(scale.toPixel(time));
      context.fillRect(x, 3, 1, 9);
      if (x < scale.width - 44) context.fillText(format.timestamp(time, step), x + 4, 8.5);
    }
    if (viewport.showsAll) return;
    context.fillStyle = palette.colour('accent');
    for (const x of [left, right - 1]) {
      context.fillRect(x, 0, 1, height);
      context.fillRect(x - 2, height / 2 - 4, 5, 16);
    }
  }

  const CURSORS = {start: 'ew-resize', end: 'ew-resize', window: 'grab', outside: 'crosshair'};
  return {
    oncreate({dom}) {
      canvas = dom as HTMLCanvasElement;
      canvas.onpointerdown = press;
      canvas.onpointermove = ({offsetX}) => (canvas.style.cursor = CURSORS[gripAt(offsetX)]);
      canvas.ondblclick = () => viewport.show(viewport.bounds);
      removePainter = addPainter(paint);
    },
    onremove: () => removePainter(),
    view: () => m('canvas.minimap', {role: 'img', 'aria-label': 'Activity over the whole build'}),
  };
}
