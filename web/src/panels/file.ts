import {mdiContentCopy} from '@mdi/js';
import m from 'mithril';
import * as format from '../base/format';
import type {App} from '../core/app';
import type {Trace} from '../core/trace';
import type {FileStep, FileUse, Listed} from '../generated/protocol';
import {button} from '../widgets/controls';
import {card, columns, heading, remainder} from '../widgets/layout';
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

export function filePanel(app: App, trace: Trace, id: number): m.Children {
  const details = trace.latest('file', id);
  if (!details) return null;
  const {file, history, changes, reads} = details;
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
        column.text('Operation', ({op}) => op),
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
    history.total > 1 &&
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
      uses('Read by', reads, 'The build did not read it.'),
    ),
  ];
}
