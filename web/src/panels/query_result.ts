import m from 'mithril';
import * as format from '../base/format';
import type {Cell} from '../base/text';
import type {App} from '../core/app';
import type {Trace} from '../core/trace';
import type {Result} from '../sql/messages';
import {warningNotice} from '../widgets/controls';
import {link} from '../widgets/links';
import {table, type Column} from '../widgets/table';

/** The columns of the tables whose numbers are processes. */
const PROCESS_COLUMNS = ['process', 'id', 'parent', 'job', 'after', 'from', 'to'];
const DIGITS = 6;

function show(trace: Trace, name: string, cell: Cell): m.Children {
  if (cell === null) return m('span.muted', 'NULL');
  if (typeof cell === 'string') return cell;
  if (!Number.isInteger(cell)) return Number(cell.toFixed(DIGITS));
  const isProcess =
    PROCESS_COLUMNS.includes(name) && cell >= 0 && cell < trace.overview.counts.processes;
  const goThere = () => trace.goTo({kind: 'process', id: cell});
  return isProcess ? link(String(cell), goThere, 'Show it on the timeline') : cell;
}

export function resultTable(
  app: App,
  trace: Trace,
  {columns: names, rows, isCut}: Result,
): m.Children {
  const columns = names.map((name, index): Column<Cell[]> => ({
    // A table tells its columns apart by their titles.
    title: names.indexOf(name) < index ? `${name}:${index + 1}` : name,
    value: (row) => row[index] ?? null,
    show: (row) => show(trace, name, row[index] ?? null),
    isNumber: typeof rows.find((row) => row[index] !== null)?.[index] === 'number',
  }));
  const count = format.counted(rows.length, 'row');
  return [
    isCut && warningNotice({message: `Only the first ${count} are kept. For all, export Parquet.`}),
    table({app, title: 'Result', toolbar: m('h3', count), empty: '', columns, rows}),
  ];
}
