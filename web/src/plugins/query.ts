import {mdiPlay, mdiStop} from '@mdi/js';
import m from 'mithril';
import {describeError} from '../base/format';
import type {App, Plugin} from '../core/app';
import {redraw} from '../core/scheduler';
import type {Trace} from '../core/trace';
import type {TableSchema} from '../generated/protocol';
import {resultTable} from '../panels/query_result';
import {Database} from '../sql/database';
import type {Result} from '../sql/messages';
import {READY_QUERIES} from '../sql/ready_queries';
import {button, keys} from '../widgets/controls';
import {card} from '../widgets/layout';

/** It outlasts a recording, so that one query can be put to several. */
let sql = READY_QUERIES[0]?.[1] ?? '';

function tableList(tables: TableSchema[]): m.Children {
  const entry = ({name, columns}: TableSchema) =>
    m(
      'details',
      m('summary', name),
      m(
        'ul',
        columns.map(([column, type]) => m('li', column, m('span.muted', type.toLowerCase()))),
      ),
    );
  return card('Tables', m('.schema', tables.map(entry)));
}

class QueryPanel {
  private database?: Database;
  /** What a query that is under way is doing. */
  private stage?: string;
  private result?: Result;
  private error?: string;

  constructor(
    private readonly app: App,
    private readonly trace: Trace,
  ) {
    trace.signal.addEventListener('abort', () => this.database?.stop());
  }

  view(): m.Children {
    this.database ??= new Database(this.trace.engine);
    return m(
      '.columns.query',
      m(
        '.stack',
        this.editor(),
        this.error !== undefined && m('p.query-error', {role: 'alert'}, this.error),
        this.result && resultTable(this.app, this.trace, this.result),
      ),
      m('.stack', tableList(this.trace.latest('tables', null) ?? [])),
    );
  }

  private editor(): m.Children {
    const onkeydown = (event: KeyboardEvent) => {
      if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      void this.run();
    };
    const choose = ({target}: Event) => {
      sql = (target as HTMLSelectElement).value;
      (target as HTMLSelectElement).selectedIndex = 0;
      void this.run();
    };
    return m(
      '.editor',
      m('textarea', {
        'aria-label': 'SQL',
        rows: Math.max(2, sql.split('\n').length),
        spellcheck: false,
        value: sql,
        oninput: ({target}: InputEvent) => (sql = (target as HTMLTextAreaElement).value),
        onkeydown,
      }),
      m(
        '.toolbar',
        this.stage === undefined
          ? button('Run', () => this.run(), mdiPlay)
          : button('Cancel', () => this.cancel(), mdiStop),
        m(
          'select',
          {'aria-label': 'Ready queries', onchange: choose},
          m('option', {hidden: true}, 'Ready queries'),
          READY_QUERIES.map(([title, value]) => m('option', {value}, title)),
        ),
        m('span.muted', this.stage ?? keys('Mod+Enter')),
      ),
    );
  }

  private async run(): Promise<void> {
    if (this.stage !== undefined) this.cancel();
    const database = (this.database ??= new Database(this.trace.engine));
    const report = (stage: string) => {
      if (database === this.database) this.stage = stage;
      redraw();
    };
    this.result = this.error = undefined;
    report('Starting SQLite…');
    try {
      this.result = await database.query(sql, report);
    } catch (error) {
      this.error = describeError(error);
    }
    this.stage = undefined;
    redraw();
  }

  /** SQLite cannot be interrupted from here, so its worker goes, and the tables with it. */
  private cancel(): void {
    this.database?.stop();
    this.database = this.stage = undefined;
  }
}

export const query: Plugin = {
  onTraceLoad(trace, app) {
    const panel = new QueryPanel(app, trace);
    const view = () => panel.view();
    trace.drawer.register({
      id: 'query',
      title: 'Query',
      subjects: () => ['totals', 'order', 'files'],
      view,
    });
  },
};
