//! Decodes the commonest packets without allocating, above all a file event with nothing but a path.
//!
//! Only the exact bytes that the writer gives such a packet match. All else goes to prost, which
//! reads these packets too, at several times the cost.

use crate::pattern::Pattern;
use crate::wire;
use prost::encoding::WireType;

/// A short frame's tag and length.
const FRAME_BYTES: usize = 2;
const TIME_KEY_BYTES: usize = 1;
const VALUE_KEY_BYTES: usize = 2;

/// What the events of a run have in common.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RunKind {
    pub category_iid: u64,
    pub name_iid: u64,
    pub annotation_name_iid: u64,
    pub track_uuid: u64,
}

#[derive(Debug, PartialEq)]
struct PlainEvent {
    time_ns: u64,
    kind: RunKind,
    annotation_value_iid: u64,
    /// Where that number starts in the packet.
    value_offset: usize,
}

/// Takes plain events off the front while they are of one kind and name a known path. Fills
/// `events` with each one's time and path.
pub fn take_run(
    packets: &mut &[u8],
    known_paths: usize,
    events: &mut Vec<(u64, usize)>,
) -> Option<RunKind> {
    events.clear();
    let mut kind = None;
    while let Some((packet, after)) = wire::split_short_frame(packets)
        && let Some(event) = plain_event(packet)
        && is_known(event.annotation_value_iid, known_paths)
        && *kind.get_or_insert(event.kind) == event.kind
    {
        events.push((event.time_ns, event.annotation_value_iid as usize));
        let frame = &packets[..FRAME_BYTES + packet.len()];
        let offsets = [FRAME_BYTES + TIME_KEY_BYTES, FRAME_BYTES + event.value_offset];
        *packets = match Pattern::new(frame, offsets) {
            Some(pattern) => take_alike(&pattern, after, known_paths, events),
            None => after,
        };
    }
    kind
}

/// Returns the rest. It is kept apart, so a browser optimises it in a moment.
#[inline(never)]
fn take_alike<'a>(
    pattern: &Pattern,
    mut packets: &'a [u8],
    known_paths: usize,
    events: &mut Vec<(u64, usize)>,
) -> &'a [u8] {
    while let Some([time_ns, path]) = pattern.numbers_of(packets)
        && is_known(path, known_paths)
    {
        events.push((time_ns, path as usize));
        packets = &packets[pattern.length..];
    }
    packets
}

#[inline(always)]
fn is_known(path: u64, known_paths: usize) -> bool {
    (1..=known_paths as u64).contains(&path)
}

/// The field numbers are those of `perfetto.proto`.
#[inline(always)]
fn plain_event(bytes: &[u8]) -> Option<PlainEvent> {
    let mut packet = Fields(bytes);
    let time_ns = packet.number(8)?;
    let is_ours = packet.number(10)? == wire::SEQUENCE.into();
    let mut event = packet.message(11)?;
    let keeps_state = packet.number(13)? == wire::NEEDS_STATE.into();
    let category_iid = event.number(3)?;
    let mut annotation = event.message(4)?;
    let annotation_name_iid = annotation.number(1)?;
    let value_offset = annotation.0.as_ptr().addr() - bytes.as_ptr().addr() + VALUE_KEY_BYTES;
    let annotation_value_iid = annotation.number(17)?;
    let (_type, name_iid, track_uuid) = (event.number(9)?, event.number(10)?, event.number(11)?);
    let is_all = packet.0.is_empty() && event.0.is_empty() && annotation.0.is_empty();
    let kind = RunKind { category_iid, name_iid, annotation_name_iid, track_uuid };
    (is_ours && keeps_state && is_all).then_some(PlainEvent {
        time_ns,
        kind,
        annotation_value_iid,
        value_offset,
    })
}

/// A track's descriptor, or a slice's end with no fact. Each process has one of each.
pub fn is_only_for_perfetto(packet: &[u8]) -> bool {
    let after = after_bare_event(Fields(packet)).or_else(|| after_descriptor(Fields(packet)));
    after.is_some_and(|rest| rest.0.is_empty())
}

fn after_bare_event(mut packet: Fields) -> Option<Fields> {
    let (_time, _sequence, mut event) =
        (packet.number(8)?, packet.number(10)?, packet.message(11)?);
    let (_type, _track_uuid) = (event.number(9)?, event.number(11)?);
    (event.0.is_empty() && packet.number(13)? == wire::NEEDS_STATE.into()).then_some(packet)
}

fn after_descriptor(mut packet: Fields) -> Option<Fields> {
    let (_sequence, flags, _track) = (packet.number(10)?, packet.number(13)?, packet.message(60)?);
    (flags == wire::NEEDS_STATE.into()).then_some(packet)
}

struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    fn varint(&mut self) -> Option<u64> {
        if let [only @ ..0x80, rest @ ..] = self.0 {
            self.0 = rest;
            return Some(u64::from(*only));
        }
        let (mut value, mut shift) = (0, 0);
        // The few numbers that need a tenth byte are left to prost.
        while let [byte, rest @ ..] = self.0
            && shift < 63
        {
            self.0 = rest;
            value |= u64::from(byte & 0x7f) << shift;
            if *byte < 0x80 {
                return Some(value);
            }
            shift += 7;
        }
        None
    }

    /// The varint after the key of `field`, if that comes next.
    #[inline(always)]
    fn after_key(&mut self, field: u64, wire_type: WireType) -> Option<u64> {
        let key = field << 3 | wire_type as u64;
        self.0 = match self.0 {
            [only, rest @ ..] if key < 0x80 && *only == key as u8 => rest,
            [low, high, rest @ ..] if key >= 0x80 && [*low, *high] == two_bytes(key) => rest,
            _ => return None,
        };
        self.varint()
    }

    #[inline(always)]
    fn number(&mut self, field: u64) -> Option<u64> {
        self.after_key(field, WireType::Varint)
    }

    #[inline(always)]
    fn message(&mut self, field: u64) -> Option<Self> {
        let length = self.after_key(field, WireType::LengthDelimited)?;
        let (message, rest) = self.0.split_at_checked(usize::try_from(length).ok()?)?;
        self.0 = rest;
        Some(Self(message))
    }
}

/// As a varint.
#[inline(always)]
fn two_bytes(key: u64) -> [u8; 2] {
    [key as u8 | 0x80, (key >> 7) as u8]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::buildprof::Fact;
    use crate::perfetto::{DebugAnnotation, TracePacket, TrackEvent};
    use prost::Message;

    const KIND: RunKind =
        RunKind { category_iid: 1, name_iid: 4, annotation_name_iid: 2, track_uuid: 70_000 };

    fn packet(event: TrackEvent) -> TracePacket {
        TracePacket {
            timestamp: Some(1 << 40),
            trusted_packet_sequence_id: Some(wire::SEQUENCE),
            track_event: Some(event),
            sequence_flags: Some(wire::NEEDS_STATE),
            ..Default::default()
        }
    }

    fn file_packet(track: u64, paths: &[u64]) -> Vec<u8> {
        let annotation = |&path| DebugAnnotation {
            name_iid: Some(KIND.annotation_name_iid),
            string_value_iid: Some(path),
            ..Default::default()
        };
        let event = TrackEvent {
            category_iid: Some(KIND.category_iid),
            debug_annotations: paths.iter().map(annotation).collect(),
            r#type: Some(3),
            name_iid: Some(KIND.name_iid),
            track_uuid: Some(track),
            ..Default::default()
        };
        packet(event).encode_to_vec()
    }

    fn framed(packet: Vec<u8>) -> Vec<u8> {
        let mut bytes = Vec::new();
        wire::begin_frame(packet.len(), &mut bytes);
        [bytes, packet].concat()
    }

    #[test]
    fn it_reads_a_plain_event_and_declines_any_other() {
        let plain = file_packet(KIND.track_uuid, &[300]);
        let event = plain_event(&plain).unwrap();
        assert_eq!((event.time_ns, event.kind, event.annotation_value_iid), (1 << 40, KIND, 300));
        assert_eq!(plain_event(&file_packet(KIND.track_uuid, &[300, 300])), None);
        assert!((0..plain.len()).all(|cut| plain_event(&plain[..cut]).is_none()));
    }

    #[test]
    fn a_run_ends_before_another_process_or_an_unknown_path() {
        let framed = |track, path| framed(file_packet(track, &[path]));
        let track = KIND.track_uuid;
        for other in [framed(track + 1, 1), framed(track, 0), framed(track, 301)] {
            let bytes = [framed(track, 300), framed(track, 7), other.clone()].concat();
            let (mut rest, mut events) = (&bytes[..], Vec::new());
            assert_eq!(take_run(&mut rest, 300, &mut events), Some(KIND));
            assert_eq!((events, rest), (vec![(1 << 40, 300), (1 << 40, 7)], &other[..]));
        }
    }

    #[test]
    fn a_run_has_what_decoding_each_packet_gives_even_if_one_is_damaged() {
        const KNOWN_PATHS: usize = 40_000;
        for seed in 0..2000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (latest, last_path) = (u64::MAX >> random.u32(1..64), 1 << random.u32(1..16));
            let mut bytes = Vec::new();
            for _ in 0..20 {
                let plain = file_packet(KIND.track_uuid, &[random.u64(1..last_path)]);
                let mut packet = TracePacket::decode(&plain[..]).unwrap();
                packet.timestamp = Some(random.u64(latest / 2..=latest));
                bytes.extend(framed(packet.encode_to_vec()));
            }
            let damaged = random.usize(..bytes.len());
            bytes[damaged] ^= 1 << random.u32(0..8);

            let (mut unread, mut expected, mut kind) = (&bytes[..], Vec::new(), None);
            while let Some((packet, after)) = wire::split_short_frame(unread)
                && let Some(event) = plain_event(packet)
                && is_known(event.annotation_value_iid, KNOWN_PATHS)
                && *kind.get_or_insert(event.kind) == event.kind
            {
                expected.push((event.time_ns, event.annotation_value_iid as usize));
                unread = after;
            }
            let (mut rest, mut events) = (&bytes[..], Vec::new());
            assert_eq!(take_run(&mut rest, KNOWN_PATHS, &mut events), kind, "seed {seed}");
            assert_eq!((events, rest), (expected, unread), "seed {seed}");
        }
    }

    #[test]
    fn only_packets_with_nothing_of_ours_are_passed_over() {
        let end = TrackEvent { r#type: Some(2), track_uuid: Some(20), ..Default::default() };
        let is_passed_over = |packet: TracePacket| is_only_for_perfetto(&packet.encode_to_vec());
        assert!(is_passed_over(packet(end.clone())));
        let fact = Some(Box::new(Fact::default()));
        assert!(!is_passed_over(packet(TrackEvent { fact, ..end.clone() })));
        let interned_data = Some(Box::default());
        assert!(!is_passed_over(TracePacket { interned_data, ..packet(end.clone()) }));
        let sequence_flags = Some(wire::STATE_CLEARED);
        assert!(!is_passed_over(TracePacket { sequence_flags, ..packet(end) }));
    }
}
