import m from 'mithril';
import * as format from '../base/format';
import type {App} from '../core/app';
import {NOTHING} from '../core/selection';
import {REBUILD_TAB} from '../core/tabs';
import type {Trace} from '../core/trace';
import type {CauseRow, ChainStep} from '../generated/protocol';
import {button, prose, warningNotice} from '../widgets/controls';
import {card, columns, heading, hint, remainder} from '../widgets/layout';
import {fileLink, link, processLink} from '../widgets/links';
import {column, table} from '../widgets/table';
import {fixCard} from './finding';
import {processTable} from './process_table';

function causeLink(trace: Trace, {index, message}: CauseRow): m.Children {
  return link(m('span', prose(message)), () => trace.showCause(index), 'Show its jobs');
}

function chain(trace: Trace, steps: ChainStep[]): m.Children {
  const arrow = () => m('span.muted', '→');
  const parts = steps.map(({process, via}, at) => [
    at > 0 && arrow(),
    via && [fileLink(trace, via), arrow()],
    processLink(trace, process),
  ]);
  return m('p.links', parts);
}

export function causeList(app: App, trace: Trace, chooser: m.Children): m.Children {
  const answer = trace.latest('causes', null, trace.comparison.version);
  const causes = answer?.causes.shown ?? [];
  const mayLearnMore = !trace.comparison.other && causes.some(({kind}) => kind === 'unknown');
  return [
    table<CauseRow>({
      app,
      title: 'Causes',
      toolbar: [chooser, m('span.muted', answer?.summary)],
      empty: answer ? 'None.' : 'Working it out…',
      rows: causes,
      columns: [
        column.text(
          'Cause',
          ({message}) => message.replaceAll('`', ''),
          (row) => causeLink(trace, row),
        ),
        column.count('Jobs', ({job_count}) => job_count),
        column.seconds('Work', ({work_s}) => work_s, {
          hasBars: true,
          help: 'The summed durations of its jobs',
        }),
      ],
    }),
    answer && [remainder(answer.causes), answer.warnings.map(warningNotice)],
    mayLearnMore &&
      hint(
        'With the build before this one under Compare, commands and variables are compared too.',
      ),
  ];
}

export function causePanel(app: App, trace: Trace, index: number): m.Children {
  const details = trace.latest('cause', index, trace.comparison.version);
  if (!details) return null;
  const {cause, file, notes, fix, jobs} = details;
  const back = () => {
    trace.select(NOTHING);
    trace.drawer.show(REBUILD_TAB);
  };
  const cost = `${format.counted(cause.job_count, 'job')}, ${format.duration(cause.work_s)}`;
  return [
    heading(['Cause', m('span.muted', cost)], button('Back to the causes', back)),
    columns(
      [
        m('p', m('b', prose(cause.message))),
        notes.map((note) => m('p.muted', prose(note))),
        trace.latest('causes', null, trace.comparison.version)?.warnings.map(warningNotice),
        card('Chain', file && m('p', fileLink(trace, file)), chain(trace, details.chain)),
        fix && fixCard(fix),
      ],
      processTable(app, trace, 'Jobs', jobs),
    ),
  ];
}

export function jobReason(trace: Trace, process: number): m.Children {
  const reason = trace.latest('job_reason', process, trace.comparison.version);
  if (reason?.process !== process) return null;
  return card(
    'Why it ran',
    m('p', causeLink(trace, reason.cause)),
    reason.chain.length > 1 && chain(trace, reason.chain),
  );
}
