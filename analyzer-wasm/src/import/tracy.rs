//! Tracy's zones, as `tracy-csvexport -u` lists them.

use super::profiles::Profile;
use super::{
    ImportError, Importer, caveat, limits, malformed, mark_incomplete, text, tool_profile,
};
use crate::model::Build;
use csv::{ReaderBuilder, StringRecord};

pub(super) const IMPORTER: Importer<str> =
    Importer { format: "Tracy zones", recognises: |text| header(text).is_some(), read };

/// A title may come first.
const MOST_LINES_BEFORE: usize = 10;
const LONGEST_HEADER: usize = 300;
const COLUMNS: [&str; 5] = ["name", "src_file", "src_line", "ns_since_start", "exec_time_ns"];

struct Zone {
    name: String,
    place: String,
    start: i64,
    duration: i64,
    thread: u64,
}

struct Header {
    line: usize,
    /// What `-s` chose.
    separator: u8,
    names: Vec<String>,
}

impl Header {
    fn column(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|it| it == name)
    }
}

fn header(text: &str) -> Option<Header> {
    text::lines(text).take(MOST_LINES_BEFORE).find_map(|(line, text)| {
        let text = text.get(..LONGEST_HEADER).unwrap_or(text).to_ascii_lowercase();
        let separator = text.bytes().find(|byte| b",;\t|:".contains(byte))?;
        let names =
            text.split(char::from(separator)).map(|it| it.trim_matches([' ', '"']).to_owned());
        let header = Header { line, separator, names: names.collect() };
        header.column("src_file").and(header.column("src_line")).map(|_| header)
    })
}

/// Tracy quotes nothing, so a name may take up `spill` more fields than its own.
fn zone(record: &StringRecord, header: &Header, spill: usize) -> Option<Zone> {
    let name_at = header.column("name")?;
    let field = |name| {
        let at = header.column(name)?;
        record.get(if at > name_at { at + spill } else { at }).map(str::trim)
    };
    let number = |name| field(name)?.parse::<i64>().ok();
    let file = field("src_file").filter(|file| !file.is_empty())?;
    Some(Zone {
        place: format!("{file}:{}", number("src_line")?),
        start: number("ns_since_start")?,
        duration: number("exec_time_ns")?,
        thread: number("thread").unwrap_or(0).unsigned_abs(),
        name: Vec::from_iter(record.iter().skip(name_at).take(1 + spill))
            .join(&char::from(header.separator).to_string())
            .trim()
            .to_owned(),
    })
}

fn read(text: &str, build: &mut Build) -> Result<(), ImportError> {
    let header = header(text).ok_or(ImportError::UnknownFormat)?;
    if let Some(missing) = COLUMNS.iter().find(|name| header.column(name).is_none()) {
        return Err(malformed(format!(
            "line {} lacks the column {missing} of single zones: use `tracy-csvexport -u`",
            header.line
        )));
    }
    let mut reader = ReaderBuilder::new();
    reader.delimiter(header.separator).has_headers(false).flexible(true);
    let (mut zones, mut first_unreadable, mut unended) = (Vec::new(), None, 0);
    let mut reader = reader.from_reader(text.as_bytes());
    let mut records =
        reader.records().flatten().filter(|it| it.iter().any(|it| !it.trim().is_empty()));
    records.find(|record| record.iter().any(|it| it.trim().eq_ignore_ascii_case("src_line")));
    for record in records {
        // The zone's own text, which comes last, may have separators too.
        let mut spills = 0..=record.len().saturating_sub(header.names.len());
        match spills.find_map(|spill| zone(&record, &header, spill)) {
            Some(zone) if zone.duration < 0 => unended += 1,
            Some(zone) => zones.push(zone),
            None => first_unreadable = first_unreadable.or(record.position().map(|it| it.line())),
        }
        limits::check_phases(zones.len())?;
    }
    let fault =
        first_unreadable.map(|number| format!("line {number} is not a zone with its times"));
    let Some(origin) = zones.iter().map(|zone| zone.start).min() else {
        return Err(malformed(fault.unwrap_or("the table has no zones".to_owned())));
    };
    let mut profile = Profile::new("tracy");
    for Zone { name, place, start, duration, thread } in zones {
        let (start, duration) = (limits::check_time(start.abs_diff(origin))?, duration as u64);
        profile.add(&name, &place, thread, start, limits::check_time(duration)?);
    }
    tool_profile::add(build, &profile.sorted(), b"tracy")?;
    caveat(build, "Tracy's zones cover one run of one program, and only the code that marks them.");
    super::report_unusable(build, unended);
    if let Some(fault) = fault {
        mark_incomplete(build, &fault);
    }
    Ok(())
}
