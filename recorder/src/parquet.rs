//! Adds a build to a folder of Parquet tables, as one file in each.

use crate::files;
use anyhow::Context;
use buildprof_analyzer::tables::{Cells, TABLES, Table, Tables};
use parquet::basic::Compression;
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;
use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::{fs, io};

/// Together these bound our memory.
const ROWS_IN_GROUP: usize = 250_000;
const ROWS_IN_BATCH: usize = 4096;

/// A build's files have its id as their name, so it replaces itself and adds no rows.
pub fn append(tables: &Tables, folder: &Path) -> anyhow::Result<()> {
    // `builds` comes last: a build that is there is whole.
    for table in TABLES.iter().rev() {
        let folder = folder.join(table.name);
        let path = folder.join(format!("{}.parquet", tables.build_id()));
        fs::create_dir_all(&folder)
            .and_then(|()| {
                files::write_whole(&path, |out| {
                    write_table(tables, table, out).map_err(io::Error::other)
                })
            })
            .with_context(|| format!("cannot write in {}", folder.display()))?;
    }
    Ok(())
}

fn schema(table: &Table) -> String {
    let field = |&(name, cells): &(&str, Cells)| match cells {
        Cells::Integer(_) => format!("optional int64 {name};"),
        Cells::Real(_) => format!("optional double {name};"),
        Cells::Flag(_) => format!("optional boolean {name};"),
        Cells::Time(_) => format!("optional int64 {name} (TIMESTAMP(MICROS, true));"),
        Cells::Text(_) => format!("optional binary {name} (STRING);"),
        Cells::Words(_) => format!(
            "required group {name} (LIST) {{ repeated group list {{ required binary element (STRING); }} }}"
        ),
    };
    format!("message {} {{ {} }}", table.name, String::from_iter(table.columns.iter().map(field)))
}

fn write_table(tables: &Tables, table: &Table, out: impl Write + Send) -> Result<()> {
    let schema = parse_message_type(&schema(table))?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = SerializedFileWriter::new(out, schema.into(), properties.into())?;
    for rows in pieces(0..(table.row_count)(tables), ROWS_IN_GROUP) {
        let mut group = writer.next_row_group()?;
        for &(_, cells) in table.columns {
            let Some(mut column) = group.next_column()? else { break };
            for rows in pieces(rows.clone(), ROWS_IN_BATCH) {
                write_cells(tables, cells, rows, &mut column)?;
            }
            column.close()?;
        }
        group.close()?;
    }
    writer.close().map(drop)
}

fn pieces(rows: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(size).map(move |start| start..rows.end.min(start + size))
}

fn write_cells(
    tables: &Tables,
    cells: Cells,
    rows: Range<usize>,
    column: &mut SerializedColumnWriter,
) -> Result<()> {
    match cells {
        Cells::Integer(cell) | Cells::Time(cell) => {
            write_values::<Int64Type>(rows.map(|row| cell(tables, row)), column)
        }
        Cells::Real(cell) => write_values::<DoubleType>(rows.map(|row| cell(tables, row)), column),
        Cells::Flag(cell) => write_values::<BoolType>(rows.map(|row| cell(tables, row)), column),
        Cells::Text(cell) => {
            let texts = rows.map(|row| cell(tables, row).map(|text| ByteArray::from(&*text)));
            write_values::<ByteArrayType>(texts, column)
        }
        Cells::Words(cell) => {
            let (mut words, mut is_given, mut continues) = (Vec::new(), Vec::new(), Vec::new());
            for list in rows.map(|row| cell(tables, row)) {
                // An empty list takes one place too.
                for place in 0..list.len().max(1) {
                    is_given.push(i16::from(!list.is_empty()));
                    continues.push(i16::from(place > 0));
                }
                words.extend(list.iter().map(|word| ByteArray::from(&**word)));
            }
            let writer = column.typed::<ByteArrayType>();
            writer.write_batch(&words, Some(&is_given), Some(&continues)).map(drop)
        }
    }
}

fn write_values<Type: DataType>(
    cells: impl Iterator<Item = Option<Type::T>>,
    column: &mut SerializedColumnWriter,
) -> Result<()> {
    let (mut values, mut is_given) = (Vec::new(), Vec::new());
    for cell in cells {
        is_given.push(i16::from(cell.is_some()));
        values.extend(cell);
    }
    column.typed::<Type>().write_batch(&values, Some(&is_given), None).map(drop)
}
