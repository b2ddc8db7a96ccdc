import m from 'mithril';
import * as format from '../base/format';
import type {App} from '../core/app';
import type {Trace} from '../core/trace';
import type {StageRow} from '../generated/protocol';
import {link} from '../widgets/links';
import {column, table, type Column} from '../widgets/table';

function schedule({start_s, end_s, queued_s, is_on_path}: StageRow, wall_s: number): m.Children {
  const part = (selector: string, from: number, to: number) =>
    m(selector, {
      style: {left: `${(100 * from) / wall_s}%`, width: `${(100 * (to - from)) / wall_s}%`},
    });
  return m(
    '.schedule',
    part('span.queued', start_s - queued_s, start_s),
    part(is_on_path ? 'span.on-path' : 'span', start_s, end_s),
  );
}

function coresUsed({cores, cores_used}: StageRow): string | null {
  return cores === null || cores_used === null ? null : `${format.decimal(cores_used)} of ${cores}`;
}

/** Nothing unless the recording was merged. */
export function stageTable(app: App, trace: Trace): m.Children {
  const {judgement, wall_s} = trace.overview;
  const name = ({name, process}: StageRow) =>
    link(name, () => trace.goTo({kind: 'process', id: process}));
  const columns: Column<StageRow>[] = [
    {
      title: 'When',
      help: 'Hatched: in the queue. Coloured: on the path.',
      unit: 's',
      value: ({start_s}) => start_s,
      show: (stage) => schedule(stage, wall_s),
    },
    column.text('Stage', ({name}) => name, name),
    column.count('Machine', ({machine}) => machine),
    column.seconds('Queued', ({queued_s}) => queued_s),
    column.seconds('Time', ({start_s, end_s}) => end_s - start_s),
    {title: 'Cores used', value: coresUsed, isNumber: true},
    column.text('Follows', ({follows}) => follows),
  ];
  return (
    judgement.stages.length > 0 && table({app, title: 'Stages', columns, rows: judgement.stages})
  );
}
