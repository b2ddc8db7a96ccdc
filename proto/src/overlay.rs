//! Tracks for Perfetto's UI that follow a recording in the same file. Our reader passes over them.

use crate::chunks::Chunks;
use crate::perfetto::track_event::Type;
use crate::perfetto::{
    CounterDescriptor, DebugAnnotation, TracePacket, TrackDescriptor, TrackEvent,
};
use crate::wire;
use std::io::{self, Write};

const SEQUENCE: u32 = wire::SEQUENCE + 1;
/// Clear of the recording's own tracks.
const FIRST_TRACK: u64 = 1 << 48;
const ORDER_BY_RANK: u32 = 3;

#[derive(Clone, Copy)]
pub struct Track(u64);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TrackKind {
    /// A stack of slices, shown as one with the other lanes that have its name.
    Lane,
    Counter,
    /// A counter of bytes.
    Size,
}

/// It must nest among the others of its track, and be written after any that start before it.
#[derive(Default)]
pub struct Slice<'a> {
    pub start_ns: u64,
    pub end_ns: u64,
    pub category: &'a str,
    pub name: &'a str,
    pub texts: Vec<(&'a str, String)>,
    pub numbers: Vec<(&'a str, u64)>,
    /// An arrow joins the slices that share one of these, from the earlier to the later.
    pub flows: Vec<u64>,
}

pub struct Overlay<W> {
    chunks: Chunks<W>,
    tracks: u64,
}

impl<W: Write> Overlay<W> {
    /// Starts a group of tracks, which are shown in the order that they are added.
    pub fn new(out: W, name: &str) -> io::Result<Self> {
        let mut overlay = Self { chunks: Chunks::new(out), tracks: 0 };
        overlay.declare(TrackDescriptor {
            uuid: Some(FIRST_TRACK),
            name: Some(name.to_owned()),
            child_ordering: Some(ORDER_BY_RANK),
            ..Default::default()
        })?;
        Ok(overlay)
    }

    pub fn track(&mut self, name: &str, kind: TrackKind) -> io::Result<Track> {
        const BYTES: u32 = 3;
        self.tracks += 1;
        let (uuid, merged) = (FIRST_TRACK + self.tracks, kind == TrackKind::Lane);
        self.declare(TrackDescriptor {
            uuid: Some(uuid),
            name: Some(name.to_owned()),
            parent_uuid: Some(FIRST_TRACK),
            sibling_order_rank: Some(self.tracks as i32),
            sibling_merge_behavior: merged.then_some(wire::MERGE_BY_KEY),
            sibling_merge_key: merged.then(|| name.to_owned()),
            counter: match kind {
                TrackKind::Lane => None,
                TrackKind::Counter => Some(CounterDescriptor { unit: None }),
                TrackKind::Size => Some(CounterDescriptor { unit: Some(BYTES) }),
            },
            child_ordering: None,
        })?;
        Ok(Track(uuid))
    }

    pub fn slice(&mut self, track: Track, slice: Slice<'_>) -> io::Result<()> {
        let named =
            |name: &str| DebugAnnotation { name: Some(name.to_owned()), ..Default::default() };
        let texts = slice
            .texts
            .into_iter()
            .map(|(name, text)| DebugAnnotation { string_value: Some(text), ..named(name) });
        let numbers = slice
            .numbers
            .into_iter()
            .map(|(name, number)| DebugAnnotation { uint_value: Some(number), ..named(name) });
        let begin = TrackEvent {
            name: Some(slice.name.to_owned()),
            category: Some(slice.category.to_owned()),
            debug_annotations: texts.chain(numbers).collect(),
            flow_ids: slice.flows,
            ..event(Type::SliceBegin, track)
        };
        self.event(slice.start_ns, begin)?;
        self.event(slice.end_ns, event(Type::SliceEnd, track))
    }

    pub fn counter(&mut self, track: Track, time_ns: u64, value: f64) -> io::Result<()> {
        self.event(
            time_ns,
            TrackEvent { double_counter_value: Some(value), ..event(Type::Counter, track) },
        )
    }

    pub fn finish(self) -> io::Result<W> {
        self.chunks.finish()
    }

    fn declare(&mut self, track: TrackDescriptor) -> io::Result<()> {
        self.chunks.push(&TracePacket { track_descriptor: Some(Box::new(track)), ..packet() })
    }

    fn event(&mut self, time_ns: u64, event: TrackEvent) -> io::Result<()> {
        self.chunks.push(&TracePacket {
            timestamp: Some(time_ns),
            track_event: Some(event),
            ..packet()
        })
    }
}

fn packet() -> TracePacket {
    TracePacket { trusted_packet_sequence_id: Some(SEQUENCE), ..Default::default() }
}

fn event(kind: Type, track: Track) -> TrackEvent {
    TrackEvent { r#type: Some(kind.into()), track_uuid: Some(track.0), ..Default::default() }
}
