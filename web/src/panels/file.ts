import {mdiContentCopy} from '@mdi/js';
import m from 'mithril';
import * as format from '../base/format';
import type {App} from '../core/app';
import type {Trace} from '../core/trace';
import type {FileDetails, FileStep, FileUse, FileVersion, Listed} from '../generated/protocol';
import {button} from '../widgets/controls';
import {card, columns, heading, hint, remainder} from '../widgets/layout';
import {fileLink, path, processLink} from '../widgets/links';
import {column, table} from '../widgets/table';
import {editCost} from './edit_costs';

function step(trace: Trace, {kind, from, process}: FileStep): m.Children {
  return m(
    'li',
    kind,
    from && [' from ', fileLink(trace, from)],
    ' by ',
    processLink(trace, process),
  );
}

function versionList(trace: Trace, {versions, version}: FileDetails): m.Children {
  const entries = versions.shown.map(({file, maker, time_s}, index) => {
    const text =
      maker && time_s !== null
        ? `${maker.label} at ${format.timestamp(time_s)}`
        : 'from before the build';
    return index === version ? m('b', text) : fileLink(trace, file, m('span', text));
  });
  return (
    versions.total > 1 &&
    card('Files that had this path', m('p.links', entries), remainder(versions))
  );
}

function operation(trace: Trace, {op, other_name}: FileUse): m.Children {
  return other_name ? m('span.links', op, fileLink(trace, other_name)) : op;
}

export function filePanel(app: App, trace: Trace, {id, at}: FileVersion): m.Children {
  const details = trace.latest('file', {id, at});
  if (!details) return null;
  const {file, history, changes, reads, is_symbolic_link} = details;
  const hasOrigin = history.total > 1 || history.shown.some(({from}) => from !== null);
  const uses = (title: string, listed: Listed<FileUse>, empty: string) => [
    table<FileUse>({
      app,
      title,
      empty,
      rows: listed.shown,
      columns: [
        column.text(
          'Job',
          ({job, process}) => (job ?? process).label,
          ({job, process}) => processLink(trace, job ?? process),
        ),
        column.text(
          'Process',
          ({process}) => process.label,
          ({process}) => processLink(trace, process),
        ),
        column.text(
          'Operation',
          ({op}) => op,
          (use) => operation(trace, use),
        ),
        column.seconds('At', ({time_s}) => time_s, {show: ({time_s}) => format.timestamp(time_s)}),
      ],
    }),
    remainder(listed),
  ];
  return [
    heading(
      path(file.path),
      button('Copy path', () => app.copy(file.path, 'the path'), mdiContentCopy),
    ),
    editCost(trace, file),
    versionList(trace, details),
    hasOrigin &&
      card(
        'Where it came from',
        m(
          'ol',
          history.shown.map((each) => step(trace, each)),
        ),
        remainder(history),
      ),
    columns(
      uses('Written by', changes, 'The build did not change it.'),
      is_symbolic_link
        ? [
            uses('Its target was read by', reads, 'No read of its target is known.'),
            hint('A read through a symbolic link is recorded under the name of its target.'),
          ]
        : uses('Read by', reads, 'The build did not read it.'),
    ),
  ];
}
