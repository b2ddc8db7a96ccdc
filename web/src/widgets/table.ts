import {mdiContentCopy, mdiMenuDown, mdiMenuUp} from '@mdi/js';
import m from 'mithril';
import * as format from '../base/format';
import {toCsv, type Cell} from '../base/text';
import type {App} from '../core/app';
import {inFull} from '../engine/abridged';
import {button, icon} from './controls';
import {link} from './links';

const PAGE_ROWS = 100;

export interface Column<Row> {
  title: string;
  help?: string;
  /** What it is sorted by and copied as. */
  value: (row: Row) => Cell;
  /** Added to its title in CSV. */
  unit?: string;
  show?: (row: Row) => m.Children;
  isNumber?: boolean;
  /** Draws a bar behind each value, in proportion. */
  hasBars?: boolean;
}

type Extra<Row> = Partial<Column<Row>>;
type Measure<Row> = (row: Row) => number | null;

function measured(show: (value: number | null) => string, unit?: string) {
  return <Row>(title: string, value: Measure<Row>, extra: Extra<Row> = {}): Column<Row> => ({
    title,
    value,
    unit,
    isNumber: true,
    show: (row) => show(value(row)),
    ...extra,
  });
}

export const column = {
  text: <Row>(
    title: string,
    value: (row: Row) => string | null,
    show?: Column<Row>['show'],
  ): Column<Row> => ({title, value, show}),
  count: measured(format.count),
  seconds: measured(format.duration, 's'),
  change: measured(format.change, 's'),
  bytes: measured(format.bytes, 'bytes'),
};

interface Attrs<Row> {
  app: App;
  title: string;
  columns: Column<Row>[];
  /** In the order that is shown until a column is clicked. */
  rows: Row[];
  /** Shown in place of the title. */
  toolbar?: m.Children;
  empty?: string;
}

function compare(a: Cell, b: Cell): number {
  if (typeof a === 'string' && typeof b === 'string') return a.localeCompare(b);
  return a === b ? 0 : a === null ? -1 : b === null ? 1 : Number(a) - Number(b);
}

class Table<Row> implements m.ClassComponent<Attrs<Row>> {
  private sort?: {title: string; isDescending: boolean};
  private limit = PAGE_ROWS;

  view({attrs: {app, title, columns, rows, toolbar, empty}}: m.Vnode<Attrs<Row>>): m.Children {
    const sorted = this.sorted(columns, rows);
    const copy = async () => {
      const all = this.sorted(columns, await inFull(rows));
      const titles = columns.map(({title, unit}) => (unit ? `${title} (${unit})` : title));
      const cells = all.map((row) => columns.map(({value}) => value(row)));
      return app.copy(toCsv([titles, ...cells]), format.counted(all.length, 'row'));
    };
    const largest = columns.map(({hasBars, value}) =>
      hasBars ? rows.reduce((most, row) => Math.max(most, Math.abs(Number(value(row)))), 0) : 0,
    );
    const body = sorted.slice(0, this.limit).map((row) =>
      m(
        'tr',
        columns.map((each, at) => cell(each, row, largest[at] ?? 0)),
      ),
    );
    const showMore = () => (this.limit *= 5);
    return m(
      'section.card.table',
      {'aria-label': title},
      m(
        '.toolbar',
        toolbar ?? m('h3', title),
        rows.length > 0 && m('.actions', button('Copy as CSV', copy, mdiContentCopy)),
      ),
      rows.length === 0
        ? m('p.hint', empty ?? 'None.')
        : m(
            'table',
            m(
              'thead',
              m(
                'tr',
                columns.map((each) => this.header(each)),
              ),
            ),
            m('tbody', body),
          ),
      rows.length > this.limit &&
        m('p.hint', link(`Show more of ${format.count(rows.length)}`, showMore)),
    );
  }

  private sorted(columns: Column<Row>[], rows: Row[]): Row[] {
    const value = columns.find(({title}) => title === this.sort?.title)?.value;
    const sign = this.sort?.isDescending ? -1 : 1;
    return value ? rows.toSorted((a, b) => sign * compare(value(a), value(b))) : rows;
  }

  private header({title, help, isNumber = false}: Column<Row>): m.Children {
    const sort = this.sort?.title === title ? this.sort : undefined;
    const onclick = () => (this.sort = {title, isDescending: sort ? !sort.isDescending : isNumber});
    return m(
      'th',
      {
        class: isNumber ? 'number' : '',
        'aria-sort': sort && (sort.isDescending ? 'descending' : 'ascending'),
      },
      m(
        'button',
        {onclick, title: help},
        title,
        sort && icon(sort.isDescending ? mdiMenuDown : mdiMenuUp),
      ),
    );
  }
}

function cell<Row>({value, show, isNumber}: Column<Row>, row: Row, largest: number): m.Children {
  const content = show ? show(row) : value(row);
  if (!isNumber) return m('td', {title: value(row)}, content);
  if (largest === 0) return m('td.number', content);
  return m(
    'td.number.bar',
    {style: {'--share': `${(100 * Math.abs(Number(value(row)))) / largest}%`}},
    content,
  );
}

/** A table that can be sorted by each column and copied as CSV. */
export function table<Row>(attrs: Attrs<Row>): m.Children {
  return m(Table<Row>, attrs);
}
