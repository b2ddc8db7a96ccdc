//! Decodes the commonest packet, a file event with nothing but a path, without allocating.
//!
//! Only the exact bytes that the writer gives such an event match. All else goes to prost, which
//! reads these packets too, at several times the cost.

use crate::wire;
use prost::encoding::{WireType, decode_varint};

#[derive(Debug, PartialEq)]
pub struct PlainEvent {
    pub time_ns: u64,
    pub category_iid: u64,
    pub annotation_name_iid: u64,
    pub annotation_value_iid: u64,
    pub name_iid: u64,
    pub track_uuid: u64,
}

/// The field numbers are those of `perfetto.proto`.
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
    let is_all = [packet, event, annotation].iter().all(|rest| rest.0.is_empty());
    (is_ours && keeps_state && is_all).then_some(PlainEvent {
        time_ns,
        category_iid,
        annotation_name_iid,
        annotation_value_iid,
        name_iid,
        track_uuid,
    })
}

struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    #[inline(always)]
    fn varint(&mut self) -> Option<u64> {
        match *self.0 {
            [small @ ..0x80, ref rest @ ..] => {
                self.0 = rest;
                Some(small.into())
            }
            [low, high @ ..0x80, ref rest @ ..] => {
                self.0 = rest;
                Some(u64::from(low & 0x7f) | u64::from(high) << 7)
            }
            _ => decode_varint(&mut self.0).ok(),
        }
    }

    /// The varint after the key of `field`, if that comes next.
    #[inline(always)]
    fn after_key(&mut self, field: u64, wire_type: WireType) -> Option<u64> {
        (self.varint()? == field << 3 | wire_type as u64).then(|| self.varint())?
    }

    #[inline(always)]
    fn number(&mut self, field: u64) -> Option<u64> {
        self.after_key(field, WireType::Varint)
    }

    #[inline(always)]
    fn message(&mut self, field: u64) -> Option<Self> {
        let length = self.after_key(field, WireType::LengthDelimited)?;
        self.0.split_off(..usize::try_from(length).ok()?).map(Self)
    }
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
            category_iid: 1,
            annotation_name_iid: 2,
            annotation_value_iid: 300,
            name_iid: 4,
            track_uuid: 70_000,
        };
        assert_eq!(plain_event(&plain), Some(expected));
        assert_eq!(plain_event(&packet(vec![annotation; 2])), None);
        assert!((0..plain.len()).all(|cut| plain_event(&plain[..cut]).is_none()));
    }
}
