import m from 'mithril';
import * as format from '../base/format';
import type {App} from '../core/app';
import type {Trace} from '../core/trace';
import type {Cost, Header, Link, PhaseSummary, PhaseTotal} from '../generated/protocol';
import {choice} from '../widgets/controls';
import {hint, remainder} from '../widgets/layout';
import {link} from '../widgets/links';
import {column, table, type Column} from '../widgets/table';

type Topic =
  | 'headers'
  | 'templates'
  | 'instantiations'
  | 'functions'
  | 'passes'
  | 'links'
  | 'totals'
  | 'stacks';

const TOPICS: [Topic, string][] = [
  ['stacks', 'Sampled functions'],
  ['headers', 'Headers'],
  ['templates', 'Templates'],
  ['instantiations', 'Instantiations'],
  ['functions', 'Functions'],
  ['passes', 'Passes'],
  ['links', 'Links'],
  ['totals', 'All phases'],
];

let chosenTopic: Topic = 'headers';

/** A name that leads to the process in which it cost most. */
function named<Row extends {process: number}>(
  trace: Trace,
  title: string,
  name: (row: Row) => string,
): Column<Row> {
  const show = (row: Row) =>
    link(m('span', name(row)), () => trace.goTo({kind: 'process', id: row.process}));
  return column.text(title, name, show);
}

const costColumns = <Row extends Cost>(): Column<Row>[] => [
  column.count('Count', (row) => row.count),
  column.seconds('Total', (row) => row.total_s, {
    hasBars: true,
    help: 'With others of its kind that it led to',
  }),
  column.seconds('Self', (row) => row.self_s, {help: 'Without others of its kind'}),
];

function includers({includers: known, includer_count}: Header): string {
  const names = known.map(({name}) => name).join(', ');
  return includer_count > known.length
    ? `${names} (${format.count(includer_count)} in all)`
    : names;
}

function topicTable(
  app: App,
  trace: Trace,
  summary: PhaseSummary,
  topic: Topic,
  toolbar: m.Children,
): m.Children {
  const common = {app, title: 'Phase costs', toolbar};
  switch (topic) {
    case 'headers': {
      const names = [
        named<Header>(trace, 'Header', (row) => row.name),
        column.text('Included by', includers),
      ];
      return table({
        ...common,
        rows: summary.headers,
        columns: [...names, ...costColumns<Header>()],
      });
    }
    case 'links': {
      const columns: Column<Link>[] = [
        named(trace, 'Link', (row) => row.label),
        column.text('Linker', (row) => row.source),
        column.seconds('Total', (row) => row.total_s, {hasBars: true}),
        column.seconds('LTO', (row) => row.lto_s),
      ];
      return [
        table({...common, rows: summary.links, columns}),
        remainder({shown: summary.links, total: summary.link_count}),
      ];
    }
    case 'stacks': {
      const rows = summary.stacks.flatMap(({functions, process, label}) =>
        functions.map((sampled) => ({...sampled, process, label})),
      );
      const columns: Column<(typeof rows)[number]>[] = [
        column.text('Function', (row) => row.name),
        named(trace, 'Process', (row) => row.label),
        column.seconds('Self', (row) => row.self_s, {hasBars: true}),
        column.seconds('Total', (row) => row.total_s, {help: 'With all that it called'}),
      ];
      const isAbridged =
        summary.stacks.length < summary.stack_count ||
        summary.stacks.some((it) => it.functions.length < it.function_count);
      return [
        table({...common, rows: rows.sort((a, b) => b.self_s - a.self_s), columns}),
        isAbridged && hint('The costliest functions of the costliest processes.'),
      ];
    }
    case 'totals': {
      const columns: Column<PhaseTotal>[] = [
        named(trace, 'Phase', (row) => row.name),
        column.text('Tool', (row) => row.source),
        column.count('Count', (row) => row.count),
        column.seconds('Total', (row) => row.total_s, {hasBars: true}),
        column.seconds('Self', (row) => row.self_s),
        column.seconds('p50', (row) => row.p50_s),
        column.seconds('p95', (row) => row.p95_s),
      ];
      return [
        table({...common, rows: summary.totals, columns}),
        remainder({shown: summary.totals, total: summary.kind_count}),
      ];
    }
    default:
      return table({
        ...common,
        rows: summary[topic],
        columns: [named<Cost>(trace, 'Name', (row) => row.name), ...costColumns()],
      });
  }
}

function split({frontend_s, backend_s, compiles}: PhaseSummary): m.Children {
  if (frontend_s === null || backend_s === null) return null;
  const part = (name: string, seconds: number, colour: string) =>
    m(
      'span',
      {style: {flexGrow: seconds * 1e6, background: `var(--${colour})`}},
      `${name} ${format.duration(seconds)}`,
    );
  return m(
    '.split',
    part('Frontend', frontend_s, 'phase-1'),
    part('Backend', backend_s, 'phase-4'),
    m('span.muted', `in ${format.counted(compiles, 'compile')}`),
  );
}

export function phaseTables(app: App, trace: Trace, summary: PhaseSummary): m.Children {
  const topics = TOPICS.filter(([topic]) => summary[topic].length > 0);
  const [topic = 'totals'] = topics.find(([each]) => each === chosenTopic) ?? topics[0] ?? [];
  const toolbar = choice('Topic', topics, topic, (chosen) => (chosenTopic = chosen));
  return [split(summary), topicTable(app, trace, summary, topic, toolbar)];
}
