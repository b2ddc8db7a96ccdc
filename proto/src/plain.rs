//! Encodes the commonest packet, a file event with nothing but a known path, without allocating.
//! The bytes are those that prost gives it.

use crate::perfetto::track_event::Type;
use crate::shortcut::RunKind;
use crate::wire;
use prost::encoding::{WireType, encode_key, encode_varint};

/// With its frame, and every number at its longest. So each length takes one byte.
pub const MOST_BYTES: usize = 96;

/// The field numbers are those of `perfetto.proto`.
pub fn encode(time_ns: u64, kind: RunKind, path_iid: u64, out: &mut Vec<u8>) {
    message(1, out, |packet| {
        number(8, time_ns, packet);
        number(10, wire::SEQUENCE.into(), packet);
        message(11, packet, |event| {
            number(3, kind.category_iid, event);
            message(4, event, |annotation| {
                number(1, kind.annotation_name_iid, annotation);
                number(17, path_iid, annotation);
            });
            number(9, Type::Instant as u64, event);
            number(10, kind.name_iid, event);
            number(11, kind.track_uuid, event);
        });
        number(13, wire::NEEDS_STATE.into(), packet);
    });
}

fn number(field: u32, value: u64, out: &mut Vec<u8>) {
    encode_key(field, WireType::Varint, out);
    encode_varint(value, out);
}

fn message(field: u32, out: &mut Vec<u8>, fill: impl FnOnce(&mut Vec<u8>)) {
    encode_key(field, WireType::LengthDelimited, out);
    out.push(0);
    let start = out.len();
    fill(out);
    out[start - 1] = (out.len() - start) as u8;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::perfetto::{DebugAnnotation, TracePacket, TrackEvent};
    use prost::Message;

    #[test]
    fn it_gives_the_bytes_that_prost_gives() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut cases = vec![[0; 6], [u64::MAX; 6]];
        cases.resize_with(2000, || [(); 6].map(|()| random.u64(..) >> random.u32(0..64)));
        for [time_ns, category_iid, name_iid, annotation_name_iid, track_uuid, path_iid] in cases {
            let annotation = DebugAnnotation {
                name_iid: Some(annotation_name_iid),
                string_value_iid: Some(path_iid),
                ..Default::default()
            };
            let event = TrackEvent {
                r#type: Some(Type::Instant.into()),
                track_uuid: Some(track_uuid),
                category_iid: Some(category_iid),
                name_iid: Some(name_iid),
                debug_annotations: vec![annotation],
                ..Default::default()
            };
            let packet = TracePacket {
                timestamp: Some(time_ns),
                trusted_packet_sequence_id: Some(wire::SEQUENCE),
                track_event: Some(event),
                sequence_flags: Some(wire::NEEDS_STATE),
                ..Default::default()
            };
            let mut expected = Vec::new();
            wire::begin_frame(packet.encoded_len(), &mut expected);
            packet.encode_raw(&mut expected);

            let kind = RunKind { category_iid, name_iid, annotation_name_iid, track_uuid };
            let mut bytes = Vec::new();
            encode(time_ns, kind, path_iid, &mut bytes);
            assert_eq!(bytes, expected);
            assert!(bytes.len() <= MOST_BYTES);
        }
    }
}
