import m from 'mithril';
import * as format from '../base/format';
import type {Trace} from '../core/trace';
import type {Dependencies, ProcessDetails, Waited} from '../generated/protocol';
import {prose} from '../widgets/controls';
import {columns, facts, remainder} from '../widgets/layout';
import {fileLink, link, processLink, processLinks} from '../widgets/links';

const CHILDREN_LISTED = 3;
/** Any job lacks a core for less than this share of its time. */
const STARVED_FROM = 0.05;

const aside = (text: string) => m('span.muted', ` ${text}`);

function waitedFor(trace: Trace, {kind, after, file, reason, delay_s}: Waited): m.Children {
  const job = after && processLink(trace, after);
  switch (kind) {
    case 'dependency':
      if (file) return [fileLink(trace, file), ' from ', job];
      return [job, reason !== null && m('span.muted', ' (', prose(reason), ')')];
    case 'slot':
      return [`a free slot, for ${format.duration(delay_s)}`, job && [', after ', job]];
    case 'driver':
      return 'its driver to start it';
    case 'queue':
      return [`a machine, for ${format.duration(delay_s)} in the queue`, job && [', after ', job]];
  }
}

function timing(
  trace: Trace,
  {process, self_s, children}: ProcessDetails,
  job: Dependencies,
): m.Children {
  const hasOwnTime = children.total > 0;
  return facts([
    [
      'Duration',
      [
        format.duration(process.duration_s),
        hasOwnTime && aside(`(self ${format.duration(self_s)})`),
      ],
    ],
    ['Start', format.timestamp(process.start_s)],
    [
      'Lacked a core',
      (job.runnable_s ?? 0) > STARVED_FROM * job.job.duration_s && format.duration(job.runnable_s),
      'How long the threads of its job were ready to run and had no core',
    ],
    [
      'Slack',
      !job.is_driver && format.duration(job.slack_s),
      'How much longer its job could take without lengthening the critical path',
    ],
    [
      'Potential gain',
      job.gain_s > 0 && format.duration(job.gain_s),
      'How much the critical path would shrink if its job took no time',
    ],
    ['Waited for', (job.waited.after !== null || !job.is_driver) && waitedFor(trace, job.waited)],
    ['Unblocked', job.unblocked.total > 0 && processLinks(trace, job.unblocked)],
  ]);
}

function resources({usage, status, children, connections}: ProcessDetails): m.Children {
  const hasChildren = children.total > 0;
  const split = `(user ${format.duration(usage.user_s)}, system ${format.duration(usage.system_s)})`;
  const cpu = hasChildren ? `(${format.duration(usage.subtree_cpu_s)} with children)` : split;
  const largest =
    hasChildren && aside(`(largest in subtree ${format.bytes(usage.subtree_max_rss_bytes)})`);
  const switches = `${format.count(usage.voluntary_switches)} waits, ${format.count(usage.involuntary_switches)} preemptions`;
  return facts([
    ['Status', status],
    ['CPU', usage.cpu_s !== null && [format.duration(usage.cpu_s), aside(cpu)]],
    ['Peak memory', usage.max_rss_bytes !== null && [format.bytes(usage.max_rss_bytes), largest]],
    [
      'I/O',
      usage.read_bytes !== null &&
        `${format.bytes(usage.read_bytes)} read, ${format.bytes(usage.written_bytes)} written`,
    ],
    [
      'Switches',
      usage.voluntary_switches !== null && switches,
      'Voluntary and involuntary context switches',
    ],
    [
      'Connected to',
      connections.total > 0 && [connections.shown.join(', '), remainder(connections)],
    ],
  ]);
}

function family(trace: Trace, details: ProcessDetails, {job, is_driver}: Dependencies): m.Children {
  const {process, parent, children, is_folded, pid, cwd, execs} = details;
  const toggle = () => trace.fold({action: 'toggle', process: process.id});
  const firstChildren = {...children, shown: children.shown.slice(0, CHILDREN_LISTED)};
  const exe = execs.at(-1)?.exe;
  return facts([
    ['Parent', parent && processLink(trace, parent)],
    [
      'Job',
      !is_driver && job.id !== process.id && job.id !== parent?.id && processLink(trace, job),
    ],
    [
      'Children',
      children.total > 0 && [
        processLinks(trace, firstChildren),
        ' · ',
        link(is_folded ? 'expand' : 'collapse', toggle),
      ],
    ],
    ['Directory', cwd],
    ['Program', exe],
    ['PID', pid],
  ]);
}

export function processFacts(trace: Trace, process: ProcessDetails, job: Dependencies): m.Children {
  return columns(timing(trace, process, job), resources(process), family(trace, process, job));
}
