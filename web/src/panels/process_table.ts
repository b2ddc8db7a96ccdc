import type m from 'mithril';
import * as format from '../base/format';
import type {App} from '../core/app';
import type {Trace} from '../core/trace';
import type {Listed, ProcessRef} from '../generated/protocol';
import {remainder} from '../widgets/layout';
import {processLink} from '../widgets/links';
import {column, table} from '../widgets/table';

export function processTable(
  app: App,
  trace: Trace,
  title: string,
  processes: Listed<ProcessRef>,
  toolbar?: m.Children,
): m.Children {
  return [
    table<ProcessRef>({
      app,
      title,
      toolbar,
      rows: processes.shown,
      columns: [
        column.text(
          'Process',
          ({label}) => label,
          (process) => processLink(trace, process),
        ),
        column.seconds('Start', ({start_s}) => start_s, {
          show: ({start_s}) => format.timestamp(start_s),
        }),
        column.seconds('Duration', ({duration_s}) => duration_s, {hasBars: true}),
      ],
    }),
    remainder(processes),
  ];
}
