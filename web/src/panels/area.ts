import {mdiMagnifyPlusOutline} from '@mdi/js';
import m from 'mithril';
import * as format from '../base/format';
import type {Span} from '../base/geometry';
import type {App} from '../core/app';
import type {Trace} from '../core/trace';
import type {Area, Bucket, Grouping, ProcessRef, Total} from '../generated/protocol';
import {button, choice} from '../widgets/controls';
import {card, heading} from '../widgets/layout';
import {processLink} from '../widgets/links';
import {column, table, type Column} from '../widgets/table';
import {processTable} from './process_table';

type View = Grouping | 'job';

const VIEWS: [View, string][] = [
  ['tool', 'Tool'],
  ['directory', 'Directory'],
  ['action', 'Action'],
  ['job', 'Job'],
];
const TALLEST_BAR = 92;

let view: View = 'tool';

function totalColumns(trace: Trace): Column<[Total, ProcessRef]>[] {
  const nameOf = ({name}: Total) =>
    view === 'action' ? name.replace('_', ' ') : name || 'unknown';
  return [
    column.text(
      'Name',
      ([total]) => nameOf(total),
      ([total, slowest]) => processLink(trace, {...slowest, failed: false}, nameOf(total)),
    ),
    column.count('Count', ([total]) => total.count),
    column.seconds('Weighted', ([total]) => total.weighted_s, {
      hasBars: true,
      help: 'Each moment divided among all that ran then. It sums to the wall time.',
    }),
    column.seconds('Total', ([total]) => total.total_s, {
      help: 'Durations, leaving out a process that ran within another of the group',
    }),
    column.seconds('Self', ([total]) => total.self_s, {help: 'Time with no child running'}),
    column.seconds('CPU', ([total]) => total.cpu_s),
    column.seconds('p50', ([total]) => total.p50_s),
    column.seconds('p95', ([total]) => total.p95_s),
    column.seconds('Max', ([total]) => total.max_s),
    column.bytes('Memory', ([total]) => total.max_rss_bytes, {
      help: 'The peak of the largest process',
    }),
  ];
}

function histogram(buckets: Bucket[]): m.Children {
  const most = Math.max(...buckets.map(({count}) => count));
  const bound = (seconds: number) =>
    seconds < 1 ? `${Math.round(seconds * 1e3)}ms` : `${seconds}s`;
  const labelEvery = Math.ceil(buckets.length / 8);
  const bars = buckets.map(({from_s, to_s, count}, index) =>
    m(
      'li',
      {
        title: `${format.count(count)} took from ${format.duration(from_s)} to ${format.duration(to_s)}`,
      },
      m(
        'span.histogram-count',
        count > 0 && (buckets.length <= 8 || count < 1000) && format.count(count),
      ),
      m('span.histogram-bar', {style: {height: `${Math.ceil((count / most) * TALLEST_BAR)}px`}}),
      m('span.muted', index % labelEvery === 0 && `<${bound(to_s)}`),
    ),
  );
  return card('Durations', m('ol.histogram', bars));
}

function load({process_count, mean_concurrency, mean_busy_cores}: Area): string {
  const parts = [
    format.counted(process_count, 'process', 'processes'),
    mean_concurrency !== null && `${format.decimal(mean_concurrency)} running on average`,
    mean_busy_cores !== null && `${format.decimal(mean_busy_cores)} cores busy`,
  ];
  return parts.filter(Boolean).join(' · ');
}

/** Without a span, the totals of the whole build. */
export function areaPanel(app: App, trace: Trace, span?: Span): m.Children {
  const range = span ? {start_s: span.start, end_s: span.end} : null;
  const area = trace.latest('area', {range, grouping: view === 'job' ? 'tool' : view});
  if (!area) return null;
  const toolbar = choice('Group by', VIEWS, view, (chosen) => (view = chosen));
  const rows =
    view === 'job'
      ? processTable(app, trace, 'Totals', area.jobs, toolbar)
      : table({app, title: 'Totals', toolbar, rows: area.totals, columns: totalColumns(trace)});
  return [
    span &&
      heading(
        [
          `${format.duration(area.duration_s)} from ${format.timestamp(span.start)}`,
          m('span.muted', load(area)),
        ],
        button('Zoom to it', () => trace.zoomToSelection(), mdiMagnifyPlusOutline),
      ),
    m(
      '.columns.narrow-last.wide-table',
      m('.stack', rows),
      m('.stack', area.histogram.length > 0 && histogram(area.histogram)),
    ),
  ];
}
