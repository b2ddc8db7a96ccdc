import m from 'mithril';
import * as format from '../base/format';
import type {App} from '../core/app';
import type {Trace} from '../core/trace';
import {heading} from '../widgets/layout';
import {processTable} from './process_table';

export function instantPanel(app: App, trace: Trace, time: number): m.Children {
  const instant = trace.latest('instant', time);
  if (!instant) return null;
  const {running, busy_cores, memory_bytes} = instant;
  const load = [
    `${format.count(running.total)} running`,
    busy_cores !== null && `${format.decimal(busy_cores)} cores busy`,
    memory_bytes !== null && `${format.bytes(memory_bytes)} in use`,
  ];
  return [
    heading([`At ${format.timestamp(time)}`, m('span.muted', load.filter(Boolean).join(' · '))]),
    processTable(app, trace, 'Running', running),
  ];
}
