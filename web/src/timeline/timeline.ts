import {
  mdiFitToScreenOutline,
  mdiPinOffOutline,
  mdiUnfoldLessHorizontal,
  mdiUnfoldMoreHorizontal,
} from '@mdi/js';
import m from 'mithril';
import {clamp} from '../base/geometry';
import type {App} from '../core/app';
import {addPainter, redraw, repaint} from '../core/scheduler';
import type {Trace} from '../core/trace';
import type {Track} from '../core/tracks';
import {commandButton} from '../widgets/controls';
import {Geometry, HEADER_HEIGHT} from './geometry';
import {TimelinePainter} from './painter';
import {prepare} from './palette';
import {Pointer} from './pointer';
import {GROUP_HEIGHT, trackRow} from './track_row';
import {Wasd} from './wasd';

interface Attrs {
  app: App;
  trace: Trace;
}

export class Timeline implements m.ClassComponent<Attrs> {
  private readonly trace: Trace;
  private readonly pointer: Pointer;
  private readonly painter: TimelinePainter;
  private readonly listening = new AbortController();
  private root!: HTMLElement;
  private width = 0;
  private height = 0;

  constructor({attrs: {trace}}: m.Vnode<Attrs>) {
    this.trace = trace;
    this.pointer = new Pointer(trace, () => this.measure());
    this.painter = new TimelinePainter(trace, this.pointer);
  }

  /** These listeners are not Mithril's, which would render the DOM after each event. */
  oncreate({dom}: m.VnodeDOM<Attrs>): void {
    const root = (this.root = dom as HTMLElement);
    const {
      pointer,
      listening: {signal},
    } = this;
    root.onpointerdown = (event) => pointer.press(event);
    root.onpointermove = (event) => pointer.move(event);
    root.onpointerleave = () => pointer.move(undefined);
    root.ondblclick = (event) => void pointer.doubleClick(event);
    root.addEventListener('wheel', (event) => pointer.wheel(event), {passive: false});
    root.addEventListener('scroll', repaint, {capture: true});
    const anchor = () =>
      pointer.position ? clamp(pointer.position.x / this.canvas.clientWidth, 0, 1) : 0.5;
    new Wasd(this.trace.viewport, anchor).listen(signal);
    this.onResize();
    const resizes = new ResizeObserver(() => this.onResize());
    resizes.observe(root);
    signal.addEventListener('abort', () => resizes.disconnect());
    signal.addEventListener(
      'abort',
      addPainter(() => this.paint()),
    );
  }

  onremove(): void {
    this.listening.abort();
  }

  view({attrs: {app}}: m.Vnode<Attrs>): m.Children {
    const {tracks} = this.trace;
    const pinned = [...tracks.pinned].map((track) => ({track, depth: 0}));
    const listed = tracks.listed();
    const heightOf = (track: Track, spare: number) => track.renderer?.height(spare) ?? GROUP_HEIGHT;
    const fixed = [...pinned, ...listed].filter(({track}) => !track.fills);
    const spare = fixed.reduce(
      (left, {track}) => left - heightOf(track, 0),
      this.height - HEADER_HEIGHT,
    );
    const rows = (list: typeof listed) =>
      list.map(({track, depth}) =>
        trackRow(tracks, track, depth, heightOf(track, Math.max(spare, 60))),
      );
    return m(
      'section.timeline',
      {'aria-label': 'Timeline'},
      m('canvas.timeline-canvas'),
      m(
        '.timeline-header',
        {style: {height: `${HEADER_HEIGHT}px`}},
        m(
          '.track-shell',
          commandButton(app, 'tracks.expand-all', mdiUnfoldMoreHorizontal),
          commandButton(app, 'tracks.collapse-all', mdiUnfoldLessHorizontal),
          commandButton(app, 'view.fit', mdiFitToScreenOutline),
          pinned.length > 0 && commandButton(app, 'tracks.unpin-all', mdiPinOffOutline),
        ),
      ),
      m('.tracks.pinned', {hidden: pinned.length === 0}, rows(pinned)),
      m('.tracks.scrolling', {tabindex: 0, role: 'group', 'aria-label': 'Tracks'}, rows(listed)),
      m('.tooltip', {role: 'tooltip'}),
    );
  }

  private get canvas(): HTMLCanvasElement {
    return this.part('.timeline-canvas') as HTMLCanvasElement;
  }

  private part(selector: string): HTMLElement {
    return this.root.querySelector(selector) as HTMLElement;
  }

  private measure(): Geometry {
    return new Geometry(this.root, this.canvas, this.trace);
  }

  private onResize(): void {
    const scrolling = this.part('.scrolling');
    const {clientWidth, clientHeight} = this.root;
    if (clientWidth === this.width && clientHeight === this.height) return;
    [this.width, this.height] = [clientWidth, clientHeight];
    const scrollbar = scrolling.offsetWidth - scrolling.clientWidth;
    document.documentElement.style.setProperty('--scrollbar', `${scrollbar}px`);
    redraw();
  }

  private paint(): void {
    this.scrollToTarget();
    const geometry = this.measure();
    const context = prepare(this.canvas);
    if (!context) return;
    this.pointer.updateHover(geometry);
    this.painter.paint(context, geometry);
    this.root.style.cursor = this.pointer.cursor(geometry);
    this.placeTooltip(geometry);
  }

  private scrollToTarget(): void {
    const {track, place} = this.trace.scrollTarget ?? {};
    const lane = track && this.root.querySelector(`.lane[data-track="${track.id}"]`);
    const region = lane?.closest('.tracks');
    if (!lane || !region || this.height === 0 || region.clientHeight === 0) return;
    this.trace.scrollTarget = undefined;
    const {y, height} = (place && track.renderer?.boxOf?.(place)) ?? {y: 0, height: GROUP_HEIGHT};
    const top = lane.getBoundingClientRect().top + y - region.getBoundingClientRect().top;
    if (top < 0 || top + height > region.clientHeight)
      region.scrollTop += top - region.clientHeight / 2;
  }

  private placeTooltip(geometry: Geometry): void {
    const tooltip = this.part('.tooltip');
    const {position, tooltipTarget} = this.pointer;
    m.render(tooltip, position && tooltipTarget?.tooltip);
    if (!position || !tooltipTarget) return;
    // It lies on the side of the pointer that has the more room.
    const x =
      position.x > geometry.scale.width * 0.6
        ? `calc(${position.x - 8}px - 100%)`
        : `${position.x + 14}px`;
    const y =
      position.y > geometry.height * 0.7
        ? `calc(${position.y - 8}px - 100%)`
        : `${position.y + 16}px`;
    tooltip.style.translate = `${x} ${y}`;
  }
}
