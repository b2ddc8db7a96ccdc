/** A stretch of the recording, in seconds from its start. */
export interface Span {
  start: number;
  end: number;
}

/** In CSS pixels. */
export interface Point {
  x: number;
  y: number;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}

export function spanBetween(a: number, b: number): Span {
  return {start: Math.min(a, b), end: Math.max(a, b)};
}

export function spanOf(timed: {start_s: number; end_s: number}): Span {
  return {start: timed.start_s, end: timed.end_s};
}

export function union(spans: Span[]): Span {
  return spans.reduce((a, b) => ({start: Math.min(a.start, b.start), end: Math.max(a.end, b.end)}));
}

/** Converts between seconds and pixels from the left edge of the lanes. */
export class TimeScale {
  readonly secondsPerPixel: number;

  constructor(
    readonly span: Span,
    readonly width: number,
  ) {
    this.secondsPerPixel = (span.end - span.start) / Math.max(1, width);
  }

  toPixel(seconds: number): number {
    return (seconds - this.span.start) / this.secondsPerPixel;
  }

  toTime(pixel: number): number {
    return this.span.start + pixel * this.secondsPerPixel;
  }

  /** Round times that are at least `gap` pixels apart. */
  ticks(gap: number): {step: number; times: number[]} {
    const least = gap * this.secondsPerPixel;
    const unit = least > 1800 ? 3600 : least > 30 ? 60 : 1;
    const power = 10 ** Math.floor(Math.log10(least / unit));
    const factors = power === 10 && unit < 3600 ? [1, 1.5, 3] : [1, 2, 5, 10];
    const step = (factors.find((factor) => factor * power * unit >= least) ?? 10) * power * unit;
    const times = [];
    for (let n = Math.ceil(this.span.start / step); n * step <= this.span.end; n++) {
      times.push(n * step);
    }
    return {step, times};
  }
}
