import {Channel} from '../engine/channel';
import type {Engine} from '../engine/engine';
import type {TableSchema} from '../generated/protocol';
import type {Calls, Result} from './messages';

/** A build in SQLite. A table is filled when a query first names it. */
export class Database extends Channel<Calls> {
  private readonly filled = new Set<string>();

  constructor(private readonly engine: Engine) {
    super(new Worker(new URL('./worker.ts', import.meta.url), {type: 'module'}), 'SQLite');
  }

  async query(sql: string, report: (stage: string) => void): Promise<Result> {
    const words = new Set(sql.toLowerCase().split(/\W+/));
    const tables = await this.engine.ask('tables', null);
    for (const [index, table] of tables.entries()) {
      if (!words.has(table.name) || this.filled.has(table.name)) continue;
      report(`Filling the table ${table.name}…`);
      await this.fill(table, index);
    }
    report('Running…');
    return this.call('run', sql);
  }

  private async fill(table: TableSchema, place: number): Promise<void> {
    await this.call('create', table);
    for (let index = 0; ; index++) {
      const rows = await this.engine.ask('table_batch', {table: place, index});
      if (rows === null) break;
      await this.call('insert', {table, rows});
    }
    this.filled.add(table.name);
  }
}
