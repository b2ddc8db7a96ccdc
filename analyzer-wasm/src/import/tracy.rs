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
const NUMBERS: [&str; 3] = ["src_line", "ns_since_start", "exec_time_ns"];

struct Zone {
    name: String,
    place: String,
    start: i64,
    duration: i64,
    thread: u64,
}

/// The number of the header's line, and the separator that `-s` chose.
fn header(text: &str) -> Option<(usize, u8)> {
    text::lines(text).take(MOST_LINES_BEFORE).find_map(|(number, line)| {
        let (name, _) = line.split_once("src_file").filter(|_| line.contains(NUMBERS[0]))?;
        let separator = name.trim_matches([' ', '"']).strip_prefix("name")?.trim_matches('"');
        Some((number, *separator.as_bytes().first()?))
    })
}

/// Tracy quotes nothing, so a name may take up several fields. The numbers show where it ends.
fn zone(record: &StringRecord, separator: u8) -> Option<Zone> {
    let fields = Vec::from_iter(record);
    let number = |index: usize| fields.get(index)?.trim().parse::<i64>().ok();
    let at =
        (2..fields.len()).find(|&at| (at..at + NUMBERS.len()).all(|it| number(it).is_some()))?;
    Some(Zone {
        name: fields[..at - 1]
            .join(char::from(separator).encode_utf8(&mut [0; 4]))
            .trim()
            .to_owned(),
        place: format!("{}:{}", fields[at - 1].trim(), number(at)?),
        start: number(at + 1)?,
        duration: number(at + 2)?,
        thread: number(at + 3).unwrap_or(0).unsigned_abs(),
    })
}

fn read(text: &str, build: &mut Build) -> Result<(), ImportError> {
    let (header_line, separator) = header(text).ok_or(ImportError::UnknownFormat)?;
    let mut reader = ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true);
    let (mut zones, mut first_unreadable, mut unended) = (Vec::new(), None, 0);
    let mut reader = reader.from_reader(text.as_bytes());
    let mut records =
        reader.records().flatten().filter(|it| it.iter().any(|it| !it.trim().is_empty()));
    let columns = records.find(|record| record.iter().any(|it| it.trim() == NUMBERS[0]));
    let columns = Vec::from_iter(columns.iter().flatten().map(str::trim));
    if columns.get(2..2 + NUMBERS.len()) != Some(&NUMBERS[..]) {
        return Err(malformed(format!(
            "line {header_line} does not have the columns of single zones: use `tracy-csvexport -u`"
        )));
    }
    for record in records {
        match zone(&record, separator) {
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
