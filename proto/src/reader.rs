//! Reads a recording back, one chunk at a time, as far as it is intact.

use crate::buildprof::fact::Kind;
use crate::chunks::CHUNK_BYTES;
use crate::interning::{Dictionary, Table};
use crate::perfetto::{TracePacket, TrackEvent};
use crate::run::{PathKey, Piece, Run};
use crate::shortcut::{self, RunKind};
use crate::wire::{self, FrameError, MAX_PACKET_BYTES};
use crate::{FORMAT_VERSION, FileEvent, FileFlags, FileOp, Phase, Record};
use flate2::{Decompress, FlushDecompress, Status};
use prost::Message;
use std::io::{self, Read};

/// Real recordings expand about ten times. Refusing far more keeps the cost linear in the file.
const MAX_EXPANSION: u64 = 200;
const FREE_EXPANSION_BYTES: u64 = 512 << 20;
/// What a packet counts for at least, so that a flood of empty ones is refused as quickly.
const MIN_PACKET_COST: u64 = 64;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ReadError {
    #[error("not a buildprof recording")]
    NotARecording,
    #[error(
        "recorded in format {format}, but this buildprof reads up to format {FORMAT_VERSION}; \
         open it with buildprof {} or later", recorder.escape_debug()
    )]
    NewerFormat { format: u32, recorder: String },
    #[error("expands past the limit of 512 MiB plus {MAX_EXPANSION} times its size")]
    ExpandsTooFar,
    #[error("{0}")]
    Unreadable(String),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}

/// How a recording that could be read came to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Whole,
    /// The recorder was killed, or the file was cut.
    Unfinished,
    /// Nothing could be read past this offset in the file.
    Damaged {
        offset: usize,
    },
}

pub fn is_recording(bytes: &[u8]) -> bool {
    bytes.starts_with(wire::MAGIC)
}

/// Calls `visit` with each record and its time in nanoseconds. An error from it ends the reading.
pub fn read<E: From<ReadError>>(
    mut bytes: &[u8],
    mut visit: impl FnMut(u64, Record<'_>) -> Result<(), E>,
) -> Result<Ending, E> {
    read_with_keys(&mut bytes, |time_ns, record, _| visit(time_ns, record))
}

/// As [`read`], but it holds only one chunk of the file at a time. Most file events come with a key,
/// which spares looking their path up again.
pub fn read_with_keys<E: From<ReadError>>(
    source: &mut dyn Read,
    mut visit: impl FnMut(u64, Record<'_>, Option<PathKey>) -> Result<(), E>,
) -> Result<Ending, E> {
    read_pieces(source, |piece| piece.visit_each(&mut visit))
}

/// As [`read_with_keys`], but quicker still, since most file events come in runs.
pub fn read_pieces<E: From<ReadError>>(
    source: &mut dyn Read,
    mut visit: impl FnMut(Piece<'_>) -> Result<(), E>,
) -> Result<Ending, E> {
    let mut frame = Vec::new();
    wire::read_frame(source, &mut frame).map_err(ReadError::from)?;
    if frame != wire::MAGIC {
        return Err(ReadError::NotARecording.into());
    }
    let mut reader = Reader { visit: &mut visit, state: &mut State::default() };
    let (mut inflated, mut offset) = (Vec::new(), 0);
    loop {
        offset += frame.len();
        wire::read_frame(source, &mut frame).map_err(ReadError::from)?;
        if frame.is_empty() {
            return Ok(if reader.state.ended { Ending::Whole } else { Ending::Unfinished });
        }
        match reader.outer_packet(&frame, &mut inflated) {
            Ok(()) => {}
            Err(Halt::Cut) => return Ok(Ending::Unfinished),
            Err(Halt::Damaged) => return Ok(Ending::Damaged { offset }),
            Err(Halt::Failed(error)) => return Err(error),
        }
    }
}

type Visit<'a, E> = &'a mut dyn FnMut(u64, Record<'_>, Option<PathKey>) -> Result<(), E>;

/// Reads a recording while it is being written.
#[derive(Default)]
pub struct Follower {
    state: State,
    /// The start of a packet whose end has not come yet.
    unread: Vec<u8>,
}

impl Follower {
    /// Visits the records that these next bytes complete.
    pub fn extend<E: From<ReadError>>(&mut self, bytes: &[u8], visit: Visit<E>) -> Result<(), E> {
        let damaged = || ReadError::Unreadable("the recording is damaged".to_owned()).into();
        self.unread.extend_from_slice(bytes);
        let visit = &mut |piece: Piece| piece.visit_each(&mut *visit);
        let mut reader = Reader { visit, state: &mut self.state };
        let (mut rest, mut inflated) = (&self.unread[..], Vec::new());
        while !rest.is_empty() {
            let from_packet = rest;
            match wire::take_frame(&mut rest) {
                Ok(_) => {}
                Err(FrameError::Cut(_)) => break,
                Err(FrameError::Malformed) => return Err(damaged()),
            }
            match reader.outer_packet(from_packet, &mut inflated) {
                Ok(()) => {}
                Err(Halt::Failed(error)) => return Err(error),
                Err(Halt::Cut | Halt::Damaged) => return Err(damaged()),
            }
        }
        self.unread.drain(..self.unread.len() - rest.len());
        Ok(())
    }
}

enum Halt<E> {
    Cut,
    Damaged,
    Failed(E),
}

impl<E: From<ReadError>> From<ReadError> for Halt<E> {
    fn from(error: ReadError) -> Self {
        Self::Failed(error.into())
    }
}

struct State {
    strings: Dictionary,
    /// How many more bytes of packets the file has paid for.
    allowance: u64,
    /// The number of values in all dictionaries before this one.
    first_key: PathKey,
    run: Vec<(u64, usize)>,
    ended: bool,
}

impl Default for State {
    fn default() -> Self {
        let strings = Dictionary::default();
        Self {
            strings,
            allowance: FREE_EXPANSION_BYTES,
            first_key: 0,
            run: Vec::new(),
            ended: false,
        }
    }
}

struct Reader<'a, E> {
    visit: &'a mut dyn FnMut(Piece<'_>) -> Result<(), E>,
    state: &'a mut State,
}

impl<E: From<ReadError>> Reader<'_, E> {
    fn outer_packet(&mut self, mut bytes: &[u8], inflated: &mut Vec<u8>) -> Result<(), Halt<E>> {
        let frame = match wire::take_frame(&mut bytes) {
            Ok(frame) => frame,
            Err(FrameError::Malformed) => return Err(Halt::Damaged),
            Err(FrameError::Cut(remains)) => {
                // What inflates before the cut is as good as the rest.
                inflate(wire::compressed_remains(remains).unwrap_or_default(), inflated);
                return match self.chunk(inflated) {
                    Err(Halt::Failed(error)) => Err(Halt::Failed(error)),
                    _ => Err(Halt::Cut),
                };
            }
        };
        self.state.allowance += MAX_EXPANSION * frame.len() as u64;
        self.charge(1, frame)?;
        let packet = TracePacket::decode(frame).map_err(|_| Halt::Damaged)?;
        match &packet.compressed_packets {
            Some(compressed) if inflate(compressed, inflated) => self.chunk(inflated),
            Some(_) => Err(Halt::Damaged),
            None => self.packet(packet),
        }
    }

    fn chunk(&mut self, mut packets: &[u8]) -> Result<(), Halt<E>> {
        while !packets.is_empty() {
            let (before, known_paths) = (packets, self.state.strings.count(Table::Values));
            match shortcut::take_run(&mut packets, known_paths, &mut self.state.run) {
                Some(kind) => self.run(kind, &before[..before.len() - packets.len()])?,
                None => self.next_packet(&mut packets)?,
            }
        }
        Ok(())
    }

    fn run(&mut self, kind: RunKind, mut packets: &[u8]) -> Result<(), Halt<E>> {
        let (Some(process), Some(op)) =
            (process_of(kind.track_uuid), op_of(&self.state.strings, kind))
        else {
            // They only look like file events.
            while !packets.is_empty() {
                self.next_packet(&mut packets)?;
            }
            return Ok(());
        };
        self.charge(self.state.run.len(), packets)?;
        let State { run: events, strings, first_key, .. } = &*self.state;
        let run = Run { process, op, events, strings, first_key: *first_key };
        (self.visit)(Piece::Run(run)).map_err(Halt::Failed)
    }

    fn next_packet(&mut self, packets: &mut &[u8]) -> Result<(), Halt<E>> {
        let frame = wire::take_frame(packets).map_err(|_| Halt::Damaged)?;
        self.charge(1, frame)?;
        if shortcut::is_only_for_perfetto(frame) {
            return Ok(());
        }
        self.packet(TracePacket::decode(frame).map_err(|_| Halt::Damaged)?)
    }

    fn charge(&mut self, packets: usize, bytes: &[u8]) -> Result<(), Halt<E>> {
        let cost = (MIN_PACKET_COST * packets as u64).max(bytes.len() as u64);
        self.state.allowance =
            self.state.allowance.checked_sub(cost).ok_or(ReadError::ExpandsTooFar)?;
        Ok(())
    }

    fn packet(&mut self, packet: TracePacket) -> Result<(), Halt<E>> {
        if packet.compressed_packets.is_some() {
            return Err(Halt::Damaged);
        }
        // Other sequences hold tracks that an export added for Perfetto's UI.
        if packet.trusted_packet_sequence_id != Some(wire::SEQUENCE) {
            return Ok(());
        }
        if packet.sequence_flags() & wire::STATE_CLEARED != 0 {
            self.state.first_key += std::mem::take(&mut self.state.strings).count(Table::Values);
        }
        if let Some(data) = packet.interned_data {
            self.state.strings.learn(*data).ok_or(Halt::Damaged)?;
        }
        match packet.track_event {
            Some(event) => self.event(packet.timestamp.ok_or(Halt::Damaged)?, event),
            None => Ok(()),
        }
    }

    fn event(&mut self, time_ns: u64, mut event: TrackEvent) -> Result<(), Halt<E>> {
        let strings = &self.state.strings;
        let fact = event.fact.take().and_then(|fact| fact.kind);
        let record = match fact {
            None if strings.get(Table::Categories, event.category_iid)
                == Some(wire::FILE_CATEGORY) =>
            {
                Record::File(file_event(strings, &event).ok_or(Halt::Damaged)?)
            }
            None => return Ok(()),
            Some(Kind::Header(header)) if header.format_version > FORMAT_VERSION => {
                let (format, recorder) = (header.format_version, header.recorder_version);
                return Err(ReadError::NewerFormat { format, recorder }.into());
            }
            Some(Kind::Header(header)) => Record::Header(header),
            Some(Kind::Start(start)) => Record::Start(start),
            Some(Kind::Exec(exec)) => Record::Exec(exec),
            Some(Kind::Exit(exit)) => Record::Exit(exit),
            Some(Kind::Samples(samples)) => Record::Samples(samples.processes),
            Some(Kind::Connect(connect)) => Record::Connect(connect),
            Some(Kind::Notice(notice)) => Record::Notice(notice),
            Some(Kind::Phase(ref info)) => Record::Phase(Phase {
                process: info.process,
                source: &info.source,
                name: strings.get(Table::Names, event.name_iid).ok_or(Halt::Damaged)?,
                detail: annotation(strings, &event, wire::DETAIL).unwrap_or_default(),
                thread: info.thread,
                duration_ns: info.duration_ns,
                total_depth: info.total_depth,
            }),
            Some(Kind::Imported(imported)) => match imported.kind {
                Some(imported) => Record::Imported(imported),
                None => return Ok(()),
            },
            Some(Kind::Rules(rules)) => Record::Rules(rules),
            Some(Kind::Stamps(stamps)) => Record::Stamps(stamps.files),
            Some(Kind::Watch(watch)) => Record::Watch(watch),
            Some(Kind::Commits(commits)) => Record::Commits(commits),
            Some(Kind::Stage(stage)) => Record::Stage(stage),
            Some(Kind::Daemon(daemon)) => Record::Daemon(daemon),
            Some(Kind::Cost(cost)) => Record::Cost(cost),
            Some(Kind::End(_)) => {
                self.state.ended = true;
                Record::End
            }
        };
        (self.visit)(Piece::One(time_ns, record)).map_err(Halt::Failed)
    }
}

/// Fills `out` with as much as inflates, and tells whether that was all of it.
fn inflate(compressed: &[u8], out: &mut Vec<u8>) -> bool {
    out.clear();
    let mut inflater = Decompress::new(true);
    while out.len() < MAX_PACKET_BYTES {
        // With room for all of a chunk, it never has to stop and save its window.
        out.reserve(CHUNK_BYTES);
        let rest = &compressed[inflater.total_in() as usize..];
        match inflater.decompress_vec(rest, out, FlushDecompress::None) {
            Ok(Status::StreamEnd) => return out.len() < MAX_PACKET_BYTES,
            Ok(_) if out.len() == out.capacity() => {}
            _ => break,
        }
    }
    false
}

fn file_event<'a>(strings: &'a Dictionary, event: &TrackEvent) -> Option<FileEvent<'a>> {
    let name = strings.get(Table::Names, event.name_iid)?;
    let flags = event.debug_annotations.iter().find_map(|annotation| annotation.uint_value);
    Some(FileEvent {
        process: process_of(event.track_uuid?)?,
        op: op_named(name)?,
        flags: FileFlags::from_bits_truncate(flags.unwrap_or(0) as u8),
        path: annotation(strings, event, wire::PATH)?,
        to: annotation(strings, event, wire::TO),
    })
}

fn op_of(strings: &Dictionary, kind: RunKind) -> Option<FileOp> {
    let text = |table, iid| strings.get(table, Some(iid));
    let is_file = text(Table::Categories, kind.category_iid)? == wire::FILE_CATEGORY
        && text(Table::AnnotationNames, kind.annotation_name_iid)? == wire::PATH;
    op_named(text(Table::Names, kind.name_iid)?).filter(|_| is_file)
}

fn process_of(track: u64) -> Option<u32> {
    track.checked_sub(wire::FIRST_PROCESS_TRACK)?.try_into().ok()
}

fn op_named(name: &[u8]) -> Option<FileOp> {
    FileOp::ALL.into_iter().find(|op| op.name().as_bytes() == name)
}

fn annotation<'a>(strings: &'a Dictionary, event: &TrackEvent, name: &[u8]) -> Option<&'a [u8]> {
    let mut annotations = event.debug_annotations.iter();
    let found = annotations.find(|a| strings.get(Table::AnnotationNames, a.name_iid) == Some(name));
    strings.get(Table::Values, found?.string_value_iid)
}
