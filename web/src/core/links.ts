// The viewport and the selection, to and from a link. Times in links are nanoseconds.

import type {Span} from '../base/geometry';
import type {Route} from './route';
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
      return {file: String(selection.id)};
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
  const {visible, showsAll} = trace.viewport;
  const viewport = showsAll ? {} : {visStart: toNanos(visible.start), visEnd: toNanos(visible.end)};
  return {...viewport, ...selectionRoute(trace)};
}

/** What the link names but the recording lacks is passed over. */
export async function applyRoute(trace: Trace, route: Route): Promise<void> {
  const {counts, findings, judgement} = trace.overview;
  const below = (text: string | undefined, limit: number) => {
    const value = whole(text);
    return value !== undefined && value < limit ? value : undefined;
  };
  const process = below(route.process, counts.processes);
  const phase = below(route.phase, counts.phases);
  const file = below(route.file, counts.strings);
  const finding = below(route.finding, findings.length);
  const ledger = below(route.ledger, judgement.ledger.length);
  const cause = below(route.cause, counts.jobs);
  const area = span(...(route.area?.split(',') ?? []));
  const at = whole(route.at);
  if (process !== undefined) await trace.goTo({kind: 'process', id: process});
  else if (phase !== undefined) await trace.goTo({kind: 'phase', id: phase});
  else if (finding !== undefined) await trace.showFinding(finding);
  else if (ledger !== undefined) await trace.showLedgerPart(ledger);
  else if (cause !== undefined) await trace.showCause(cause);
  else if (file !== undefined) trace.select({kind: 'file', id: file});
  else if (area) trace.select({kind: 'area', span: area});
  else if (at !== undefined) trace.select({kind: 'instant', time: at / 1e9});
  if (trace.drawer.tabs.some(({id}) => id === route.tab)) trace.drawer.show(route.tab ?? '');
  const visible = span(route.visStart, route.visEnd);
  if (visible) trace.viewport.show(visible);
}
