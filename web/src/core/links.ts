// The view, to and from a link. Times in links are nanoseconds.

import type {Span} from '../base/geometry';
import {readRecording} from './fetch';
import {notesToRoute} from './notes';
import {isSameSource} from './recording';
import {sourceOf, type Route} from './route';
import {NOTHING} from './selection';
import type {Trace} from './trace';

const toNanos = (seconds: number) => String(Math.round(seconds * 1e9));

function whole(text: string | undefined): number | undefined {
  return text !== undefined && /^\d+$/.test(text) ? Number(text) : undefined;
}

function span(startText?: string, endText?: string): Span | undefined {
  const [start, end] = [whole(startText), whole(endText)];
  if (start === undefined || end === undefined || start >= end) return undefined;
  return {start: start / 1e9, end: end / 1e9};
}

function selectionRoute({selection}: Trace): Route {
  switch (selection.kind) {
    case 'process':
    case 'phase':
      return {[selection.kind]: String(selection.id)};
    case 'file':
      return {file: String(selection.id), fileAt: selection.at?.toString()};
    case 'finding':
      return {finding: String(selection.index)};
    case 'ledger':
      return {ledger: String(selection.index)};
    case 'cause':
      return {cause: String(selection.index)};
    case 'instant':
      return {at: toNanos(selection.time)};
    case 'area':
      return {area: `${toNanos(selection.span.start)},${toNanos(selection.span.end)}`};
    default:
      return {};
  }
}

export function viewToRoute(trace: Trace): Route {
  const {viewport, comparison, drawer, selection, notes, live} = trace;
  const {start, end} = viewport.visible;
  const isZoomed = !viewport.showsAll && !viewport.isFollowing;
  return {
    live: live?.address,
    compare: comparison.other?.source.url,
    compareLocal: comparison.other?.source.local,
    swapped: comparison.isSwapped ? '1' : undefined,
    ...(isZoomed ? {visStart: toNanos(start), visEnd: toNanos(end)} : {}),
    ...selectionRoute(trace),
    tab: drawer.current === drawer.usualTab(selection) ? undefined : drawer.current,
    notes: notesToRoute(notes),
  };
}

/** What Back undoes: the recording, the one that it is compared with, and the selection. */
export function placeIn(route: Route): string {
  const {url, local, compare, compareLocal} = route;
  const {process, phase, file, fileAt, finding, ledger, cause, area, at} = route;
  const selection = {process, phase, file, fileAt, finding, ledger, cause, area, at};
  return JSON.stringify({url, local, compare, compareLocal, selection});
}

/** What the link leaves out is cleared, and what the recording lacks is passed over. */
export async function applyRoute(trace: Trace, route: Route): Promise<void> {
  const {drawer, viewport} = trace;
  // A comparison bears on the causes, but its failure must not cost the rest of the view.
  const comparing = applyComparison(trace, route);
  await comparing.catch(() => undefined);
  const {size} = drawer;
  await applySelection(trace, route);
  const hasTab = drawer.tabs.some(({id}) => id === route.tab);
  drawer.show(hasTab && route.tab ? route.tab : drawer.usualTab(trace.selection));
  if (trace.selection.kind === 'nothing' && !hasTab) drawer.size = size;
  const visible = span(route.visStart, route.visEnd);
  if (visible) viewport.show(visible);
  await comparing;
}

async function applyComparison({comparison, live}: Trace, route: Route): Promise<void> {
  const source = live ? undefined : sourceOf(route.compare, route.compareLocal);
  const isSwapped = route.swapped !== undefined;
  if (!isSameSource(source, comparison.other?.source)) {
    await comparison.compareWith(source && (await readRecording(source)), isSwapped);
  } else if (source && isSwapped !== comparison.isSwapped) {
    await comparison.swap();
  }
}

/** A selection that is out of sight moves the view, unless the link says where that is. */
async function applySelection(trace: Trace, route: Route): Promise<void> {
  trace.viewport.reset();
  if (route.finding !== undefined) await trace.found;
  const {counts, judgement} = trace.overview;
  const below = (text: string | undefined, limit: number) => {
    const value = whole(text);
    return value !== undefined && value < limit ? value : undefined;
  };
  const process = below(route.process, trace.live?.progress.process_count ?? counts.processes);
  const phase = below(route.phase, counts.phases);
  const file = below(route.file, trace.live ? 0 : counts.strings);
  const finding = below(route.finding, trace.findings?.length ?? 0);
  const ledger = below(route.ledger, judgement.ledger.length);
  const cause = below(route.cause, counts.jobs);
  const area = span(...(route.area?.split(',') ?? []));
  const at = whole(route.at);
  if (process !== undefined) await trace.goTo({kind: 'process', id: process});
  else if (phase !== undefined) await trace.goTo({kind: 'phase', id: phase});
  else if (finding !== undefined) await trace.showFinding(finding);
  else if (ledger !== undefined) await trace.showLedgerPart(ledger);
  else if (cause !== undefined) await trace.showCause(cause);
  else if (file !== undefined)
    trace.select({kind: 'file', id: file, at: below(route.fileAt, counts.file_events) ?? null});
  else if (area) trace.select({kind: 'area', span: area});
  else if (at !== undefined) trace.select({kind: 'instant', time: at / 1e9});
  else trace.select(NOTHING);
}
