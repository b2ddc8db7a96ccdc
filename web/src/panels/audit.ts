import m from 'mithril';
import type {App} from '../core/app';
import type {Trace} from '../core/trace';
import type {ProblemRow} from '../generated/protocol';
import {warningNotice} from '../widgets/controls';
import {remainder} from '../widgets/layout';
import {fileLink, link, processLink} from '../widgets/links';
import {column, table} from '../widgets/table';

function problem(trace: Trace, {maker}: ProblemRow): m.Children {
  return maker ? ['A race with ', processLink(trace, maker)] : 'An edit leaves a stale output';
}

function lineToAdd(app: App, {fix}: ProblemRow): m.Children {
  const {snippet} = fix;
  const text = fix.text.replaceAll('`', '');
  if (snippet === null) return text;
  return link(m('code', snippet), () => app.copy(snippet, 'the line'), `${text} Click to copy.`);
}

export function auditList(app: App, trace: Trace, chooser: m.Children): m.Children {
  const answer = trace.latest('audit', null);
  return [
    table<ProblemRow>({
      app,
      title: 'Problems',
      toolbar: [chooser, m('span.muted', answer?.summary)],
      empty: answer ? '' : 'Working it out…',
      rows: answer?.problems.shown ?? [],
      columns: [
        column.text(
          'File',
          ({file}) => file?.path ?? null,
          ({file}) => file && fileLink(trace, file),
        ),
        column.text(
          'Read by',
          ({reader}) => reader.label,
          ({reader}) => processLink(trace, reader),
        ),
        column.text(
          'Problem',
          ({kind}) => kind,
          (row) => problem(trace, row),
        ),
        column.text(
          'Line to add',
          ({fix}) => fix.snippet,
          (row) => lineToAdd(app, row),
        ),
      ],
    }),
    answer && [remainder(answer.problems), answer.warnings.map(warningNotice)],
  ];
}
