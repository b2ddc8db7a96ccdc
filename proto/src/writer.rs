//! Writes records as Perfetto packets, in memory that does not grow with their number.

use crate::buildprof::{End, Fact, PhaseInfo, Samples, Stamps, fact::Kind};
use crate::chunks::Chunks;
use crate::interning::{Interner, Table};
use crate::lanes::Lanes;
use crate::perfetto::track_event::Type;
use crate::perfetto::{
    DebugAnnotation, ExtensionDescriptor, TracePacket, TrackDescriptor, TrackEvent,
};
use crate::shortcut::RunKind;
use crate::{
    Exec, FORMAT_VERSION, FileEvent, FileOp, Header, Imported, Phase, Record, buildprof, wire,
};
use std::io::{self, Write};

const EXTENSION: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/extension.pb"));
/// Even with the longest paths, so many fit in a packet.
pub const PATHS_IN_PART: usize = 400;
const PROCESS_CATEGORY: &[u8] = b"process";

pub struct Writer<W> {
    chunks: Chunks<W>,
    strings: Interner,
    /// Of the last plain file event. Such events come in long runs.
    last_kind: Option<(FileOp, RunKind)>,
    next_phase_track: u64,
    /// The process and thread that `phase_lanes` belong to.
    phase_owner: (u32, Option<u64>),
    phase_lanes: Lanes,
}

impl<W: Write> Writer<W> {
    /// Starts a recording, and sets the header's format version.
    pub fn new(mut out: W, header: Header) -> io::Result<Self> {
        out.write_all(wire::MAGIC)?;
        let mut writer = Self {
            chunks: Chunks::new(out),
            strings: Interner::default(),
            last_kind: None,
            next_phase_track: wire::FIRST_PHASE_TRACK,
            phase_owner: (0, None),
            phase_lanes: Lanes::default(),
        };
        let extension = ExtensionDescriptor { extension_set: Some(EXTENSION.to_vec()) };
        let header = Header { format_version: FORMAT_VERSION, ..header };
        writer
            .chunks
            .push(&TracePacket { extension_descriptor: Some(extension), ..Default::default() })?;
        writer.instant(0, wire::ROOT_TRACK, b"header", Kind::Header(header))?;
        writer.declare_track(wire::SAMPLES_TRACK, "Samples", false)?;
        writer.flush()?;
        Ok(writer)
    }

    pub fn write(&mut self, time_ns: u64, record: Record<'_>) -> io::Result<()> {
        if self.strings.is_full() {
            (self.strings, self.last_kind) = (Interner::default(), None);
            self.chunks.push(&sequenced(wire::STATE_CLEARED))?;
        }
        match record {
            Record::Header(_) => Ok(()),
            Record::Start(start) => {
                let track = process_track(start.process);
                self.declare_track(track, "Processes", true)?;
                let event = self.named(Type::SliceBegin, track, PROCESS_CATEGORY, b"fork");
                self.event(time_ns, with_fact(event, Kind::Start(start)))
            }
            Record::Exec(exec) => self.exec(time_ns, exec),
            Record::Exit(exit) => {
                let event = slice_end(process_track(exit.process));
                self.event(time_ns, with_fact(event, Kind::Exit(exit)))
            }
            Record::File(event) => self.file(time_ns, event),
            Record::Samples(processes) => {
                let samples = Kind::Samples(Samples { processes });
                self.instant(time_ns, wire::SAMPLES_TRACK, b"samples", samples)
            }
            Record::Connect(connect) => {
                let track = process_track(connect.process);
                self.instant(time_ns, track, b"connect", Kind::Connect(connect))
            }
            Record::Notice(notice) => {
                self.instant(time_ns, wire::ROOT_TRACK, b"notice", Kind::Notice(notice))
            }
            Record::Phase(phase) => self.phase(time_ns, phase),
            Record::Rules(rules) => rules.into_parts().into_iter().try_for_each(|part| {
                self.instant(time_ns, wire::ROOT_TRACK, b"rules", Kind::Rules(part))
            }),
            Record::Stamps(stamps) => stamps.chunks(PATHS_IN_PART).try_for_each(|part| {
                let stamps = Kind::Stamps(Stamps { files: part.to_vec() });
                self.instant(time_ns, wire::ROOT_TRACK, b"stamps", stamps)
            }),
            Record::Watch(watch) => {
                self.instant(time_ns, wire::ROOT_TRACK, b"watch", Kind::Watch(watch))
            }
            Record::Commits(commits) => {
                self.instant(time_ns, wire::ROOT_TRACK, b"commits", Kind::Commits(commits))
            }
            Record::Stage(stage) => {
                self.instant(time_ns, wire::ROOT_TRACK, b"stage", Kind::Stage(stage))
            }
            Record::Daemon(daemon) => {
                self.instant(time_ns, wire::ROOT_TRACK, b"daemon", Kind::Daemon(daemon))
            }
            Record::Imported(imported) => self.imported(time_ns, imported),
            Record::Cost(cost) => {
                self.instant(time_ns, wire::ROOT_TRACK, b"cost", Kind::Cost(cost))
            }
            Record::End => self.instant(time_ns, wire::ROOT_TRACK, b"end", Kind::End(End {})),
        }
    }

    /// Makes all that was written so far readable.
    pub fn flush(&mut self) -> io::Result<()> {
        self.chunks.flush()
    }

    /// Flushes and returns the output. The recording is whole only if `Record::End` was written.
    pub fn finish(self) -> io::Result<W> {
        self.chunks.finish()
    }

    fn exec(&mut self, time_ns: u64, exec: Exec) -> io::Result<()> {
        let track = process_track(exec.process);
        self.event(time_ns, slice_end(track))?;
        let program = exec.argv.first().unwrap_or(&exec.exe);
        let name = program.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        let event = self.named(Type::SliceBegin, track, PROCESS_CATEGORY, name);
        self.event(time_ns, with_fact(event, Kind::Exec(exec)))
    }

    fn imported(&mut self, time_ns: u64, imported: Imported) -> io::Result<()> {
        let event = match &imported {
            Imported::Label(label) => {
                let track = process_track(label.process);
                self.event(time_ns, slice_end(track))?;
                self.named(Type::SliceBegin, track, PROCESS_CATEGORY, &label.text)
            }
            _ => self.named(Type::Instant, wire::ROOT_TRACK, b"build", b"imported"),
        };
        let fact = Kind::Imported(buildprof::Imported { kind: Some(imported) });
        self.event(time_ns, with_fact(event, fact))
    }

    fn file(&mut self, time_ns: u64, file: FileEvent<'_>) -> io::Result<()> {
        let track = process_track(file.process);
        let name = file.op.name().as_bytes();
        if file.to.is_none()
            && file.flags.is_empty()
            && let Some(kind) = self.known_kind(track, file.op)
            && let Some(path_iid) = self.strings.known_id(Table::Values, file.path)
        {
            return self.chunks.push_plain_event(time_ns, kind, path_iid);
        }
        let mut event = self.named(Type::Instant, track, wire::FILE_CATEGORY, name);
        event.debug_annotations.push(self.text(wire::PATH, file.path));
        if let Some(to) = file.to {
            event.debug_annotations.push(self.text(wire::TO, to));
        }
        if !file.flags.is_empty() {
            event.debug_annotations.push(DebugAnnotation {
                name_iid: Some(self.strings.id(Table::AnnotationNames, wire::FLAGS)),
                uint_value: Some(file.flags.bits().into()),
                ..Default::default()
            });
        }
        self.event(time_ns, event)
    }

    fn known_kind(&mut self, track_uuid: u64, op: FileOp) -> Option<RunKind> {
        if let Some((_, kind)) = self.last_kind.filter(|&(last_op, _)| last_op == op) {
            return Some(RunKind { track_uuid, ..kind });
        }
        let kind = RunKind {
            category_iid: self.strings.known_id(Table::Categories, wire::FILE_CATEGORY)?,
            name_iid: self.strings.known_id(Table::Names, op.name().as_bytes())?,
            annotation_name_iid: self.strings.known_id(Table::AnnotationNames, wire::PATH)?,
            track_uuid,
        };
        self.last_kind = Some((op, kind));
        Some(kind)
    }

    fn phase(&mut self, start_ns: u64, phase: Phase<'_>) -> io::Result<()> {
        let Phase { process, thread, duration_ns, total_depth, .. } = phase;
        let end_ns = start_ns.saturating_add(duration_ns);
        let (kind, track) = match total_depth {
            Some(_) => (Type::Instant, process_track(process)),
            None => (Type::SliceBegin, self.phase_track(&phase, start_ns, end_ns)?),
        };
        let mut event = self.named(kind, track, b"phase", phase.name);
        if !phase.detail.is_empty() {
            event.debug_annotations.push(self.text(wire::DETAIL, phase.detail));
        }
        let source = phase.source.to_owned();
        let info = PhaseInfo { process, source, thread, duration_ns, total_depth };
        self.event(start_ns, with_fact(event, Kind::Phase(info)))?;
        if kind == Type::SliceBegin {
            self.event(end_ns, slice_end(track))?;
        }
        Ok(())
    }

    fn phase_track(&mut self, phase: &Phase<'_>, start_ns: u64, end_ns: u64) -> io::Result<u64> {
        if self.phase_owner != (phase.process, phase.thread) {
            self.phase_owner = (phase.process, phase.thread);
            self.phase_lanes = Lanes::default();
        }
        if let Some(track) = self.phase_lanes.place(start_ns, end_ns) {
            return Ok(track);
        }
        let track = self.next_phase_track;
        self.next_phase_track += 1;
        self.phase_lanes.open(track, start_ns, end_ns);
        self.declare_track(track, "Compiler phases", true)?;
        Ok(track)
    }

    /// Merged tracks share rows by name, without which Perfetto cannot show a large build.
    fn declare_track(&mut self, uuid: u64, name: &str, merged: bool) -> io::Result<()> {
        let track = TrackDescriptor {
            uuid: Some(uuid),
            name: Some(name.to_owned()),
            parent_uuid: Some(wire::ROOT_TRACK),
            sibling_merge_behavior: merged.then_some(wire::MERGE_BY_KEY),
            sibling_merge_key: merged.then(|| name.to_owned()),
            ..Default::default()
        };
        let track_descriptor = Some(Box::new(track));
        self.chunks.push(&TracePacket { track_descriptor, ..sequenced(wire::NEEDS_STATE) })
    }

    fn instant(&mut self, time_ns: u64, track: u64, name: &[u8], fact: Kind) -> io::Result<()> {
        let event = self.named(Type::Instant, track, b"build", name);
        self.event(time_ns, with_fact(event, fact))
    }

    fn named(&mut self, kind: Type, track: u64, category: &[u8], name: &[u8]) -> TrackEvent {
        TrackEvent {
            r#type: Some(kind.into()),
            track_uuid: Some(track),
            category_iid: Some(self.strings.id(Table::Categories, category)),
            name_iid: Some(self.strings.id(Table::Names, name)),
            ..Default::default()
        }
    }

    fn text(&mut self, name: &[u8], value: &[u8]) -> DebugAnnotation {
        DebugAnnotation {
            name_iid: Some(self.strings.id(Table::AnnotationNames, name)),
            string_value_iid: Some(self.strings.id(Table::Values, value)),
            ..Default::default()
        }
    }

    fn event(&mut self, time_ns: u64, event: TrackEvent) -> io::Result<()> {
        self.chunks.push(&TracePacket {
            timestamp: Some(time_ns),
            track_event: Some(event),
            interned_data: self.strings.take_unwritten(),
            ..sequenced(wire::NEEDS_STATE)
        })
    }
}

fn process_track(process: u32) -> u64 {
    wire::FIRST_PROCESS_TRACK + u64::from(process)
}

fn sequenced(flags: u32) -> TracePacket {
    TracePacket {
        trusted_packet_sequence_id: Some(wire::SEQUENCE),
        sequence_flags: Some(flags),
        ..Default::default()
    }
}

fn slice_end(track: u64) -> TrackEvent {
    TrackEvent {
        r#type: Some(Type::SliceEnd.into()),
        track_uuid: Some(track),
        ..Default::default()
    }
}

fn with_fact(event: TrackEvent, kind: Kind) -> TrackEvent {
    TrackEvent { fact: Some(Box::new(Fact { kind: Some(kind) })), ..event }
}
