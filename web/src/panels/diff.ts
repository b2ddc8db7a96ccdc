import m from 'mithril';
import * as format from '../base/format';
import type {App} from '../core/app';
import type {Trace} from '../core/trace';
import type {Compared, Diff, JobChange, ToolChange} from '../generated/protocol';
import {choice, prose, warningNotice} from '../widgets/controls';
import {figures} from '../widgets/layout';
import {link} from '../widgets/links';
import {column, table, type Column} from '../widgets/table';

let chosenList: string | undefined;

function change(seconds: number, suffix = ''): m.Children {
  return m(
    'span',
    {class: seconds > 0 ? 'worse' : seconds < 0 ? 'better' : ''},
    format.change(seconds) + suffix,
  );
}

function times<Row extends JobChange | ToolChange>(): Column<Row>[] {
  return [
    column.seconds('Before', (row) => row.before_s),
    column.seconds('After', (row) => row.after_s),
    column.change('Change', (row) => row.change_s, {
      hasBars: true,
      show: (row) => change(row.change_s),
    }),
  ];
}

function jobColumns(trace: Trace): Column<JobChange>[] {
  // Only a job of the open recording has a place on the timeline.
  const name = (job: JobChange) => {
    const id = trace.comparison.result?.is_open_first ? job.before_process : job.after_process;
    return id === null
      ? job.label
      : link(m('span', job.label), () => trace.goTo({kind: 'process', id}));
  };
  return [
    column.text('Job', (job) => job.label, name),
    column.text('Rebuilt input', (job) => job.rebuilt_input),
    ...times<JobChange>(),
    column.change('Work', (job) => job.work_change_s, {show: (job) => change(job.work_change_s)}),
  ];
}

function headline({
  before,
  after,
  wall_change_s,
  wall_change_percent,
  critical_path,
  is_comparable,
}: Diff): m.Children {
  const share =
    wall_change_percent === null ? '' : ` (${format.percent(Math.abs(wall_change_percent) / 100)})`;
  const both = (key: 'wall_s' | 'critical_path_s' | 'cpu_s') =>
    `${format.duration(before[key])} → ${format.duration(after[key])}`;
  return figures([
    ['Wall time', both('wall_s'), is_comparable && change(wall_change_s, share)],
    ['Critical path', both('critical_path_s'), is_comparable && change(critical_path.change_s)],
    ['CPU time', both('cpu_s')],
    ['Jobs', `${format.count(before.job_count)} → ${format.count(after.job_count)}`],
  ]);
}

function explanation({verdict, is_comparable, causes, warnings}: Diff): m.Children {
  return [
    m('p.verdict', {class: is_comparable ? '' : 'failure'}, m('span', prose(verdict))),
    warnings.map(warningNotice),
    causes.length > 0 &&
      m(
        'ul.bullets',
        {'aria-label': 'Causes'},
        causes.map((cause) => m('li', change(cause.change_s), ' ', prose(cause.message))),
      ),
  ];
}

export function diffPanel(app: App, trace: Trace, {diff, is_like_for_like}: Compared): m.Children {
  const lists: [string, JobChange[]][] = [
    ['slower', diff.slower],
    ['faster', diff.faster],
    ['appeared', diff.appeared],
    ['vanished', diff.vanished],
    ['joined the path', diff.critical_path.joined],
    ['left the path', diff.critical_path.left],
  ];
  const shown = chosenList ?? lists.find(([, jobs]) => jobs.length > 0)?.[0] ?? 'tools';
  const options = lists.map(([name, jobs]): [string, string] => [
    name,
    `${format.count(jobs.length)} ${name}`,
  ]);
  const toolbar = [
    choice('Changes', [...options, ['tools', 'By tool']], shown, (chosen) => (chosenList = chosen)),
    m('span.muted', `${format.count(diff.unchanged_count)} unchanged`),
  ];
  const jobs = lists.find(([name]) => name === shown)?.[1];
  const common = {app, title: 'Changes', toolbar};
  const toolColumns: Column<ToolChange>[] = [
    column.text('Tool', (tool) => tool.name),
    column.count('Runs before', (tool) => tool.before_count),
    column.count('Runs after', (tool) => tool.after_count),
    ...times<ToolChange>(),
  ];
  // Green and red would pass a judgement that these two builds do not bear out.
  return m(
    '.stack',
    {class: is_like_for_like ? '' : 'unjudged'},
    explanation(diff),
    headline(diff),
    jobs
      ? table({...common, rows: jobs, columns: jobColumns(trace)})
      : table({...common, rows: diff.tools, columns: toolColumns}),
  );
}
