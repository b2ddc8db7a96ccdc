//! Recordings of the original buildprof (0.2 and 0.3): a Perfetto trace with an extension of its own.

mod files;
mod processes;
mod schema;

use super::{ImportError, Importer, caveat, limits, malformed, mark_incomplete};
use crate::model::{Build, Phase, StrId, Timing};
use crate::text::shortened;
use foldhash::HashMap;
use processes::Pids;
use prost::Message;
use schema::{Attribute, Event, Packet};

pub(super) const IMPORTER: Importer<[u8]> =
    Importer { format: "recording of the original buildprof", recognises, read };

const KNOWN_FORMAT: i64 = 1;
const DATA_LOSS: &str = "buildprof.data_loss.";
const MOST_LOSSES: usize = 12;
const MOST_LOSS_CHARS: usize = 300;
const PACKET_TAG: u8 = 0x0a;
/// The kernel allows 6 MiB of arguments.
const MAX_PACKET_BYTES: usize = 8 << 20;
const FIRST_COMPILER_TRACK: u64 = 1 << 63;
const THREADS_PER_COMPILER: u64 = 1 << 29;

fn recognises(bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(4096)];
    let marks: [&[u8]; 2] = [b"\x19buildprof_extension.proto", b"\x13buildprof.processes"];
    head.first() == Some(&PACKET_TAG)
        && marks.iter().any(|mark| memchr::memmem::find(head, mark).is_some())
}

fn read(mut bytes: &[u8], build: &mut Build) -> Result<(), ImportError> {
    build.meta.real_processes = true;
    // Early releases did not say whether they collected file events.
    build.meta.file_events = true;
    let mut reader = Reader::default();
    while let Some(packet) = take_packet(&mut bytes) {
        reader.packet(packet, build)?;
        limits::check_size(build)?;
    }
    let all_ended = reader.pids.finish(build);
    if build.processes.count() == 0 {
        return Err(malformed("the recording ends before its first process"));
    }
    files::add_runs_of_built_programs(build);
    if !bytes.is_empty() {
        mark_incomplete(build, "the file is cut short or damaged");
    } else if !all_ended {
        mark_incomplete(build, "the recorder was stopped or the file was cut short");
    }
    caveat(
        build,
        "The original buildprof records no CPU time, memory, links, deletions or standard \
         streams, and joins arguments with spaces, so one that held a space is shown as several.",
    );
    Ok(())
}

/// Leaves `bytes` as they are if no whole packet comes next.
fn take_packet(bytes: &mut &[u8]) -> Option<Packet> {
    let mut rest = bytes.strip_prefix(&[PACKET_TAG])?;
    let length = prost::decode_length_delimiter(&mut rest)
        .ok()
        .filter(|&length| length <= MAX_PACKET_BYTES)?;
    let (packet, rest) = rest.split_at_checked(length)?;
    Packet::decode(packet).ok().inspect(|_| *bytes = rest)
}

#[derive(Default)]
struct Reader {
    pids: Pids,
    names: HashMap<u64, StrId>,
    values: HashMap<u64, StrId>,
    /// A slice is written once it is over, as a beginning followed at once by its end.
    begun: Option<(u64, Event)>,
}

impl Reader {
    fn packet(&mut self, packet: Packet, build: &mut Build) -> Result<(), ImportError> {
        for attribute in packet.attributes.into_iter().flat_map(|attributes| attributes.entries) {
            set_attribute(attribute, build)?;
        }
        if let Some(interned) = packet.interned {
            for (table, entries) in
                [(&mut self.names, interned.names), (&mut self.values, interned.values)]
            {
                table.extend(
                    entries.iter().map(|entry| (entry.id, build.strings.intern(&entry.text))),
                );
                limits::check_phases(table.len())?;
            }
        }
        // A process's track is numbered `4 * pid + 1`.
        if let Some(track) = packet.track.filter(|track| track.uuid % 4 == 1)
            && let Ok(pid @ 1..) = u32::try_from(track.uuid / 4)
        {
            self.pids.declare(pid)?;
        }
        let Some(event) = packet.event else { return Ok(()) };
        let time = limits::check_time(packet.timestamp)?;
        build.meta.end = build.meta.end.max(time);
        match event.kind {
            schema::BEGIN => self.begun = Some((time, event)),
            schema::END => {
                if let Some((start, event)) =
                    self.begun.take_if(|(_, begun)| begun.track == event.track)
                {
                    self.slice(event, start, time.max(start), build)?;
                }
            }
            schema::INSTANT => {
                let facts = event.facts.unwrap_or_default();
                files::add(build, self.pids.active(facts.owner_pid, time)?, time, &facts);
            }
            _ => {}
        }
        Ok(())
    }

    fn slice(
        &mut self,
        event: Event,
        start: u64,
        end: u64,
        build: &mut Build,
    ) -> Result<(), ImportError> {
        let facts = event.facts.unwrap_or_default();
        if event.track < FIRST_COMPILER_TRACK {
            return self.pids.add_slice(&facts, start, end, &mut build.strings);
        }
        let source = match facts.backend.as_str() {
            "Rust" => "rustc".to_owned(),
            backend => backend.to_lowercase(),
        };
        let annotation = event.annotation.unwrap_or_default();
        let mut text = |interned: Option<&StrId>, inline| {
            interned.copied().unwrap_or_else(|| build.strings.intern(inline))
        };
        build.phases.push(Phase {
            process: self.pids.active(facts.owner_pid, start)?,
            source: text(None, source.as_bytes()),
            name: text(self.names.get(&event.name_id), &event.name),
            detail: text(self.values.get(&annotation.value_id), &annotation.value),
            thread: Some(event.track % THREADS_PER_COMPILER),
            duration: end - start,
            timing: Timing::From(start),
        });
        Ok(())
    }
}

fn set_attribute(attribute: Attribute, build: &mut Build) -> Result<(), ImportError> {
    match attribute.key.as_str() {
        "buildprof.version" => build.meta.recorder_version = Some(attribute.text),
        "buildprof.file_events" => build.meta.file_events = attribute.number != 0,
        "buildprof.compiler_traces" => build.meta.compiler_traces = attribute.number != 0,
        "buildprof.trace_format" if attribute.number > KNOWN_FORMAT => {
            let release = build.meta.recorder_version.as_deref().unwrap_or("of a later release");
            return Err(malformed(format!(
                "recorded in format {} by the original buildprof {}; this buildprof reads its \
                 format {KNOWN_FORMAT}",
                attribute.number,
                release.escape_debug(),
            )));
        }
        key if key.starts_with(DATA_LOSS) && build.warnings.len() < MOST_LOSSES => {
            let what = shortened(&key[DATA_LOSS.len()..], MOST_LOSS_CHARS).replace('_', " ");
            let cause = shortened(&attribute.text, MOST_LOSS_CHARS);
            let cause = if cause.is_empty() { attribute.number.to_string().into() } else { cause };
            let message = format!(
                "The original buildprof notes that this recording lacks work ({what}: {cause})."
            );
            caveat(build, message);
        }
        _ => {}
    }
    Ok(())
}
