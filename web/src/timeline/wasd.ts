import {isTyping} from '../core/commands';
import {animate} from '../core/scheduler';
import type {Viewport} from '../core/viewport';

/** By position, so that they work on any keyboard layout. */
const KEYS: Partial<Record<string, {axis: 'zoom' | 'pan'; sign: number}>> = {
  KeyW: {axis: 'zoom', sign: -1},
  KeyS: {axis: 'zoom', sign: 1},
  KeyA: {axis: 'pan', sign: -1},
  KeyD: {axis: 'pan', sign: 1},
};

/** Pans are in viewport widths; zooms are the logarithm of the factor. */
const TAP = {zoom: 0.2, pan: 0.07};
const PER_SECOND = {zoom: 1.2, pan: 0.6};
const HOLD_DELAY_MS = 120;
const EASING_MS = 45;

/** A tap moves a step and a held key speeds up, and both ease out. */
export class Wasd {
  private readonly held = new Map<string, number>();
  private readonly remaining = {zoom: 0, pan: 0};

  /** `anchor` gives the place to zoom around, as a fraction of the width. */
  constructor(
    private readonly viewport: Viewport,
    private readonly anchor: () => number,
  ) {}

  listen(signal: AbortSignal): void {
    // Before the commands, one of whose letters may lie on these keys in another layout.
    addEventListener('keydown', (event) => this.press(event), {signal, capture: true});
    addEventListener('keyup', (event) => this.held.delete(event.code), {signal});
    addEventListener('blur', () => this.held.clear(), {signal});
    signal.addEventListener('abort', () => this.held.clear());
  }

  private press(event: KeyboardEvent): void {
    const key = KEYS[event.code];
    const isPlain = !(event.ctrlKey || event.metaKey || event.altKey);
    if (!key || !isPlain || isTyping(event)) return;
    event.preventDefault();
    if (event.repeat) return;
    this.held.set(event.code, 0);
    this.remaining[key.axis] += key.sign * TAP[key.axis];
    animate(this.step);
  }

  private readonly step = (elapsed: number): boolean => {
    const {remaining, viewport} = this;
    for (const [code, heldMs] of this.held) {
      this.held.set(code, heldMs + elapsed);
      const key = KEYS[code];
      if (!key || heldMs < HOLD_DELAY_MS) continue;
      const speed = PER_SECOND[key.axis] * Math.min(3, 1 + heldMs / 700);
      remaining[key.axis] += (key.sign * speed * elapsed) / 1000;
    }
    const isLast =
      this.held.size === 0 && Math.abs(remaining.zoom) + Math.abs(remaining.pan) < 0.002;
    const share = isLast ? 1 : 1 - Math.exp(-Math.max(elapsed, 1) / EASING_MS);
    viewport.zoom(Math.exp(remaining.zoom * share), this.anchor());
    viewport.pan(remaining.pan * share);
    remaining.zoom *= 1 - share;
    remaining.pan *= 1 - share;
    return !isLast;
  };
}
