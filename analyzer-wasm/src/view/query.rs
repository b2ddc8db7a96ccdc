//! The tables of the Query tab, in the types that SQLite has.

use super::View;
use crate::tables::{Cells, Derived, TABLES, Tables};
use serde_json::Value;
use std::time::{Duration, UNIX_EPOCH};

const ROWS_IN_BATCH: usize = 20_000;

question! {
    pub struct Batch {
        /// Its place among the tables.
        pub table: usize,
        pub index: usize,
    }
}

answer! {
    pub struct TableSchema {
        pub name: &'static str,
        /// The name and the type of each.
        pub columns: Vec<(&'static str, &'static str)>,
    }
}

impl View {
    pub(super) fn tables(&self, (): ()) -> Vec<TableSchema> {
        let mut schemas = Vec::new();
        for table in TABLES {
            let columns = table.columns.iter().map(|&(name, cells)| (name, type_of(cells)));
            schemas.push(TableSchema { name: table.name, columns: columns.collect() });
        }
        schemas
    }

    /// A JSON array of rows, which SQLite reads as it is. There is none past the end.
    pub(super) fn table_batch(&self, Batch { table, index }: Batch) -> Option<String> {
        let table = TABLES.get(table)?;
        let derived = self.derived.get_or_init(|| Derived::new(&self.analysis));
        let tables = Tables::new(&self.analysis, derived);
        let first = index.saturating_mul(ROWS_IN_BATCH);
        let end = (table.row_count)(&tables).min(first.saturating_add(ROWS_IN_BATCH));
        let mut rows = Vec::new();
        for row in first..end {
            rows.push(Value::from_iter(table.columns.iter().map(|it| cell(it.1, &tables, row))));
        }
        (!rows.is_empty()).then(|| Value::from(rows).to_string())
    }
}

fn type_of(cells: Cells) -> &'static str {
    match cells {
        Cells::Integer(_) | Cells::Flag(_) => "INTEGER",
        Cells::Real(_) => "REAL",
        Cells::Time(_) | Cells::Text(_) | Cells::Words(_) => "TEXT",
    }
}

fn cell(cells: Cells, tables: &Tables, row: usize) -> Value {
    let date = |micros: i64| {
        let time = UNIX_EPOCH + Duration::from_micros(micros.unsigned_abs());
        humantime::format_rfc3339_millis(time).to_string()
    };
    match cells {
        Cells::Integer(value) => value(tables, row).into(),
        Cells::Real(value) => value(tables, row).into(),
        Cells::Flag(value) => value(tables, row).into(),
        Cells::Time(value) => value(tables, row).map(date).into(),
        Cells::Text(value) => value(tables, row).into(),
        Cells::Words(value) => Value::from_iter(value(tables, row)).to_string().into(),
    }
}
