// Runs SQLite off the main thread, on a database in memory.

import init, {type Database, type SqlValue} from '@sqlite.org/sqlite-wasm';
import type {Cell} from '../base/text';
import {answerCalls, type Request} from '../engine/channel';
import type {Calls, Result} from './messages';

const MOST_ROWS = 1_000_000;

// It would start workers of its own for storage that is never used here.
Object.assign(globalThis, {
  sqlite3ApiConfig: {
    disable: {vfs: {opfs: true, 'opfs-wl': true, 'opfs-sahpool': true, kvvfs: true}},
  },
});
const opened = init().then(({oo1}) => new oo1.DB());

function cellOf(value: SqlValue): Cell {
  if (value === null || typeof value === 'string' || typeof value === 'number') return value;
  return typeof value === 'bigint' ? String(value) : `(${value.byteLength} bytes)`;
}

function run(database: Database, sql: string): Result {
  const result: Result = {columns: [], rows: [], isCut: false};
  const callback = (row: SqlValue[]) => {
    result.isCut = result.rows.length === MOST_ROWS;
    if (result.isCut) return false;
    result.rows.push(row.map(cellOf));
    return undefined;
  };
  database.exec({sql, rowMode: 'array', columnNames: result.columns, callback});
  return result;
}

async function perform({call, argument}: Request<Calls>): Promise<unknown> {
  const database = await opened;
  switch (call) {
    case 'create': {
      const columns = argument.columns.map(([name, type]) => `"${name}" ${type}`);
      database.exec(`CREATE TABLE ${argument.name} (${columns.join(', ')})`);
      return null;
    }
    case 'insert': {
      const {name, columns} = argument.table;
      const cells = columns.map((_, index) => `value ->> ${index}`).join(', ');
      const sql = `INSERT INTO ${name} SELECT ${cells} FROM jsonb_each(?)`;
      database.exec({sql, bind: [argument.rows]});
      return null;
    }
    case 'run':
      return run(database, argument);
  }
}

/** SQLite's own words, without the number of their code. */
function explain(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return message.replace(/^SQLITE_\w+: (sqlite3 result code \d+: )?/, '');
}

answerCalls<Calls>(perform, explain);
