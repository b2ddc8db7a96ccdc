import m from 'mithril';
import * as format from '../base/format';
import type {App} from '../core/app';
import type {Trace} from '../core/trace';
import type {EditCost, FileCost, FileRef} from '../generated/protocol';
import {warningNotice} from '../widgets/controls';
import {card, hint, remainder} from '../widgets/layout';
import {fileLink, link, path} from '../widgets/links';
import {column, table, type Column} from '../widgets/table';

const JOBS_LINKED = 12;

function sign({upper_bound, unrun_target}: FileCost): string {
  if (unrun_target === null) return upper_bound === null ? '' : '≤ ';
  return upper_bound === null ? '≥ ' : '? ';
}

function wall(cost: FileCost): string {
  return `${sign(cost)}${format.duration(cost.wall_s)}`;
}

/** What the signs before these costs mean. */
function explainSigns(costs: FileCost[]): string[] {
  const reasons = new Set(costs.flatMap(({upper_bound}) => upper_bound ?? []));
  const lines = [...reasons].map((it) => `≤ marks an upper bound: ${it.replaceAll('`', '')}.`);
  const target = costs.find(({unrun_target}) => unrun_target !== null)?.unrun_target;
  if (target) {
    lines.push(
      `≥ marks a lower bound: the edit also starts a rule that did not run here, such as that for ${target}.`,
    );
  }
  if (costs.some((cost) => sign(cost) === '? ')) {
    lines.push('? means that both hold, so it may cost more or less.');
  }
  return lines;
}

export function editCostList(app: App, trace: Trace, chooser: m.Children): m.Children {
  const answer = trace.latest('edit_costs', null);
  const rows = answer?.files.shown ?? [];
  const days = answer?.days ?? null;
  const history: Column<EditCost>[] = [
    column.count('Commits', ({cost}) => cost.commits, {
      help: `In ${format.counted(days ?? 0, 'day')}`,
    }),
    column.seconds('In all', ({cost}) => cost.weighted_s, {
      hasBars: true,
      help: 'The wall time times the commits',
    }),
  ];
  return [
    answer?.warnings.map(warningNotice),
    table<EditCost>({
      app,
      title: 'Sources',
      toolbar: [chooser, m('span.muted', 'What an edit of each source would make run again.')],
      empty: answer ? 'No source of the project is known to make a job run.' : 'Working it out…',
      rows,
      columns: [
        column.text(
          'File',
          ({cost}) => cost.path,
          ({file, cost}) => (file ? fileLink(trace, file) : path(cost.path)),
        ),
        column.count('Jobs', ({cost}) => cost.job_count),
        column.seconds('Work', ({cost}) => cost.work_s, {
          help: 'The summed durations of those jobs',
        }),
        column.seconds('Wall time', ({cost}) => cost.wall_s, {
          hasBars: true,
          help: 'Predicted for this machine',
          show: ({cost}) => wall(cost),
        }),
        ...(days === null ? [] : history),
      ],
    }),
    answer && remainder(answer.files),
    explainSigns(rows.map(({cost}) => cost)).map((line) => hint(line)),
  ];
}

export function editCost(trace: Trace, file: FileRef): m.Children {
  const cost = trace.latest('edit_cost', file.id);
  if (cost?.path !== file.path) return null;
  const jobs = (cost.jobs ?? []).slice(0, JOBS_LINKED);
  const links = jobs.map(({process, label}) =>
    link(label, () => trace.goTo({kind: 'process', id: process})),
  );
  const work = `${format.counted(cost.job_count, 'job')} with ${format.duration(cost.work_s)} of work`;
  const commits =
    cost.commits === null ? '' : ` It had ${format.counted(cost.commits, 'commit')} lately.`;
  return card(
    'Cost of an edit',
    m('p', m('b', wall(cost)), `, for ${work}.${commits}`),
    m('p.links', links, cost.job_count > jobs.length && m('span.muted', 'and shorter ones')),
    explainSigns([cost]).map((line) => m('p.muted', line)),
  );
}
