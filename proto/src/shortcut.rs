//! Decodes the commonest packet, a file event with nothing but a path, without allocating.
//!
//! Only the exact bytes that the writer gives such an event match. All else goes to prost, which
//! reads these packets too, at several times the cost.

use crate::wire;
use prost::encoding::WireType;

#[derive(Debug, PartialEq)]
pub struct PlainEvent {
    pub time_ns: u64,
    pub kind: PlainKind,
    pub annotation_value_iid: u64,
    pub track_uuid: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlainKind {
    pub category_iid: u64,
    pub name_iid: u64,
    pub annotation_name_iid: u64,
}

/// The field numbers are those of `perfetto.proto`.
#[inline(always)]
pub fn plain_event(packet: &[u8]) -> Option<PlainEvent> {
    let mut packet = Fields(packet);
    let time_ns = packet.number(8)?;
    let is_ours = packet.number(10)? == wire::SEQUENCE.into();
    let mut event = packet.message(11)?;
    let keeps_state = packet.number(13)? == wire::NEEDS_STATE.into();
    let category_iid = event.number(3)?;
    let mut annotation = event.message(4)?;
    let (annotation_name_iid, annotation_value_iid) =
        (annotation.number(1)?, annotation.number(17)?);
    let (_type, name_iid, track_uuid) = (event.number(9)?, event.number(10)?, event.number(11)?);
    let is_all = packet.0.is_empty() && event.0.is_empty() && annotation.0.is_empty();
    let kind = PlainKind { category_iid, name_iid, annotation_name_iid };
    let event = PlainEvent { time_ns, kind, annotation_value_iid, track_uuid };
    (is_ours && keeps_state && is_all).then_some(event)
}

struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    #[inline(always)]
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
    use crate::perfetto::{DebugAnnotation, TracePacket, TrackEvent};
    use prost::Message;

    #[test]
    fn it_reads_a_plain_event_and_declines_any_other() {
        let annotation = DebugAnnotation {
            name_iid: Some(2),
            string_value_iid: Some(300),
            ..Default::default()
        };
        let packet = |debug_annotations| {
            let event = TrackEvent {
                category_iid: Some(1),
                debug_annotations,
                r#type: Some(3),
                name_iid: Some(4),
                track_uuid: Some(70_000),
                ..Default::default()
            };
            let packet = TracePacket {
                timestamp: Some(1 << 40),
                trusted_packet_sequence_id: Some(wire::SEQUENCE),
                track_event: Some(event),
                sequence_flags: Some(wire::NEEDS_STATE),
                ..Default::default()
            };
            packet.encode_to_vec()
        };
        let plain = packet(vec![annotation.clone()]);
        let expected = PlainEvent {
            time_ns: 1 << 40,
            kind: PlainKind { category_iid: 1, name_iid: 4, annotation_name_iid: 2 },
            annotation_value_iid: 300,
            track_uuid: 70_000,
        };
        assert_eq!(plain_event(&plain), Some(expected));
        assert_eq!(plain_event(&packet(vec![annotation; 2])), None);
        assert!((0..plain.len()).all(|cut| plain_event(&plain[..cut]).is_none()));
    }
}
