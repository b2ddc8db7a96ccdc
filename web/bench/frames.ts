import type {Browser, Page} from '@playwright/test';

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  ts: number;
  /** In microseconds: the time that passed, and the thread's CPU time. */
  dur?: number;
  tdur?: number;
}

export interface Frame {
  wallMs: number;
  cpuMs: number;
}

/** All of the main thread's tasks from one animation frame to the next, as Chromium traces them. */
export async function framesDuring(
  browser: Browser,
  page: Page,
  action: () => Promise<void>,
): Promise<Frame[]> {
  await browser.startTracing(page, {
    categories: ['devtools.timeline', 'disabled-by-default-devtools.timeline'],
  });
  await action();
  const {traceEvents} = JSON.parse((await browser.stopTracing()).toString()) as {
    traceEvents: TraceEvent[];
  };
  const events = traceEvents.toSorted((a, b) => a.ts - b.ts);
  const main = events.find(({name}) => name === 'FireAnimationFrame');
  const frames: Frame[] = [];
  let [current, drew] = [{wallMs: 0, cpuMs: 0}, false];
  for (const {name, pid, tid, dur = 0, tdur = dur} of events) {
    if (pid !== main?.pid || tid !== main.tid) continue;
    drew ||= name === 'FireAnimationFrame';
    if (name !== 'RunTask') continue;
    if (drew) {
      frames.push(current);
      [current, drew] = [{wallMs: 0, cpuMs: 0}, false];
    }
    current.wallMs += dur / 1000;
    current.cpuMs += tdur / 1000;
  }
  return frames;
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? NaN;
}
