import type {Cell} from '../base/text';
import type {TableSchema} from '../generated/protocol';

export interface Result {
  columns: string[];
  rows: Cell[][];
  /** Whether it had more rows than are kept. */
  isCut: boolean;
}

/** What the page can have SQLite's worker do: each call's argument and result. */
export interface Calls {
  create: [TableSchema, null];
  /** The rows are a JSON array. */
  insert: [{table: TableSchema; rows: string}, null];
  run: [string, Result];
}
