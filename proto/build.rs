//! Generates the message types, and the descriptor that teaches Perfetto our facts.

use prost::Message;
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, FieldDescriptorProto, FileDescriptorSet};
use std::{env, error::Error, fs, path::PathBuf};

/// The number of `TrackEvent.fact` in `perfetto.proto`.
const FACT_FIELD: i32 = 9901;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=schema");
    prost_build::Config::new()
        .boxed(".perfetto.TrackEvent.fact")
        .boxed(".perfetto.TracePacket.interned_data")
        .boxed(".perfetto.TracePacket.track_descriptor")
        .compile_fds(protox::compile(["perfetto.proto"], ["schema"])?)?;

    let out = PathBuf::from(env::var("OUT_DIR")?);
    let facts = protox::compile(["facts.proto"], ["schema"])?;
    fs::write(out.join("extension.pb"), as_extension(facts).encode_to_vec())?;
    Ok(())
}

fn as_extension(mut facts: FileDescriptorSet) -> FileDescriptorSet {
    for file in &mut facts.file {
        file.source_code_info = None;
        // Trace Processor shows bytes in base64. Strings are the same on the wire, and readable.
        for field in file.message_type.iter_mut().flat_map(|message| &mut message.field) {
            field.json_name = None;
            if field.r#type() == Type::Bytes {
                field.set_type(Type::String);
            }
        }
        file.message_type.push(DescriptorProto {
            name: Some("Extension".into()),
            extension: vec![FieldDescriptorProto {
                name: Some("buildprof".into()),
                number: Some(FACT_FIELD),
                label: Some(Label::Optional.into()),
                r#type: Some(Type::Message.into()),
                type_name: Some(".buildprof.Fact".into()),
                extendee: Some(".perfetto.protos.TrackEvent".into()),
                ..Default::default()
            }],
            ..Default::default()
        });
    }
    facts
}
